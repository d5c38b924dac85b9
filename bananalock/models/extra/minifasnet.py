"""The MiniFASNet pair's opinion of whether a face is real, rather than on paper or a screen."""

import cv2
import numpy as np

from bananalock.camera.frames import Pixels
from bananalock.models.box import Box
from bananalock.models.loading import Network

CROP_PX = 80
CROP_SCALES = (2.7, 4.0)
"""For V2 and V1SE, in sides of the detector's square."""
REAL_CLASS = 1
SQUARE_WIDTHS = 1.1
"""The side of the square that the publisher's detector draws, in boxes. Scores are the same from 1 to 1.2."""


def crop(bgr: Pixels, box: Box, scale: float) -> Pixels:
    """An upright square around the face, shrunk and then shifted to stay inside the picture."""
    height, width = bgr.shape[:2]
    side = min(max(1, round(box.size * SQUARE_WIDTHS * scale)), height, width)
    corner = box.centre - side / 2 * (1 + 1j)
    left = min(max(0, round(corner.real)), width - side)
    top = min(max(0, round(corner.imag)), height - side)
    # Not INTER_AREA: the networks were trained on crops shrunk in this way, which keeps fine texture.
    square = bgr[top : top + side, left : left + side]
    return np.asarray(cv2.resize(square, (CROP_PX, CROP_PX), interpolation=cv2.INTER_LINEAR), np.uint8)


def live_score(network: Network, bgr: Pixels, box: Box) -> float:
    logits = network(np.stack([crop(bgr, box, scale) for scale in CROP_SCALES]))[0]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return float(np.mean(odds[:, REAL_CLASS] / odds.sum(axis=1)))
