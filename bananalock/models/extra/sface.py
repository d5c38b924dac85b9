"""SFace's embedding of a face. Two are compared by their dot product, and higher is more alike."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from bananalock.camera.frames import Pixels
from bananalock.models.loading import Network
from bananalock.models.predictor import Points

CHIP_PX = 112
CHIP_POINTS_PX = np.array([38.29 + 51.70j, 73.53 + 51.50j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.20j])
"""The eyes, the tip of the nose and the corners of the mouth, each pair from the picture's left."""
LONGEST_STEP_PX = 1.25
"""Between samples of the picture. Longer steps skip pixels, and so keep noise and make false patterns."""
MOST_SAMPLES_PER_PX = 16
"""Along each side of a chip's pixel. It bounds the cost of a huge or wild set of points."""


def five_points(points: Points) -> Points:
    """From dlib's 68 landmarks."""
    return np.array([points[36:42].mean(), points[42:48].mean(), points[30], points[48], points[54]])


def chip(bgr: Pixels, five: Points) -> Pixels:
    """The face, moved, turned and scaled so that its points lie nearest to `CHIP_POINTS_PX`."""
    centred = five - five.mean()
    fit = np.vdot(centred, CHIP_POINTS_PX - CHIP_POINTS_PX.mean())
    step = complex(np.vdot(centred, centred) / fit) if fit else 0j
    samples = min(max(1, math.ceil(abs(step) / LONGEST_STEP_PX)), MOST_SAMPLES_PER_PX)
    first_sample = (1 / samples - 1) / 2 * (1 + 1j)
    corner = five.mean() + (first_sample - CHIP_POINTS_PX.mean()) * step
    step /= samples
    matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    sampled = cv2.warpAffine(bgr, matrix, (CHIP_PX * samples,) * 2, None, flags)
    return np.asarray(cv2.resize(sampled, (CHIP_PX, CHIP_PX), interpolation=cv2.INTER_AREA), np.uint8)


def embedding(network: Network, bgr: Pixels, five: Points, mirrored: bool) -> NDArray[np.float32]:
    face = chip(bgr, five)
    numbers = network(np.ascontiguousarray(face[:, ::-1] if mirrored else face)[np.newaxis])[0][0]
    return np.asarray(numbers / np.linalg.norm(numbers), np.float32)
