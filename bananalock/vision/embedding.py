"""Aligned chips, and the 128 numbers that dlib's network makes of them."""

from collections.abc import Iterable

import cv2
import dlib
import numpy as np
from numpy.typing import NDArray

from bananalock.camera.frames import Pixels
from bananalock.vision import models
from bananalock.vision.landmarks import Points, Shape

CHIP_PX = 150
TRAINED_PADDING = 0.25
VIEWS = ((TRAINED_PADDING, 1), (TRAINED_PADDING, -1), (0.18, 1), (0.32, -1), (0.32, 1), (0.18, -1))
"""Paddings, and -1 for mirrored. Averaging views cancels noise; video gets that free by taking turns."""
DIM_LEVEL = 100.0
"""Dimmer faces are brightened to this. Doing the same to well-lit ones costs accuracy."""


def chip(bgr: Pixels, points: Points, padding: float = TRAINED_PADDING) -> Pixels:
    """The face cut out and aligned as the network expects, in RGB."""
    corners = dlib.points([dlib.point(round(point.real), round(point.imag)) for point in points.tolist()])
    face = dlib.full_object_detection(dlib.rectangle(), corners)
    return np.asarray(cv2.cvtColor(dlib.get_face_chip(bgr, face, CHIP_PX, padding), cv2.COLOR_BGR2RGB))


def descriptors(chips: Iterable[Pixels]) -> NDArray[np.float32]:
    """A row for each chip, equal to dlib's own output. About 2.5 ms each."""
    return models.network("resnet")(np.stack(list(chips)))


def embeddings(bgr: Pixels, shape: Shape, views: Iterable[int] | None = None) -> NDArray[np.float32]:
    """A row of unit length for each of `views`, which count round `VIEWS`; by default for all of those."""
    gain = max(1.0, DIM_LEVEL / max(shape.light, 1.0))
    rows = descriptors(
        np.asarray(cv2.convertScaleAbs(chip(bgr, shape.points, padding)[:, ::direction], alpha=gain))
        for padding, direction in (VIEWS[view % len(VIEWS)] for view in views or range(len(VIEWS)))
    )
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)
