"""Aligned chips, and the 128 numbers that dlib's network makes of them."""

from collections.abc import Iterable
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from bananalock.camera.frames import Pixels
from bananalock.models.checked_dlib import dlib
from bananalock.models.dlib_file import CHIP_PX
from bananalock.models.landmarks import Shape
from bananalock.models.loading import Network, converted, network
from bananalock.models.predictor import Points

TRAINED_PADDING = 0.25
VIEWS = ((TRAINED_PADDING, 1), (TRAINED_PADDING, -1), (0.18, 1), (0.32, -1), (0.32, 1), (0.18, -1))
"""Paddings, and -1 for mirrored. Averaging views cancels noise; video gets that free by taking turns."""
DIM_LEVEL = 50.0
USUAL_LEVEL = 140.0
BRIGHTEST_LEVEL = 235.0
UPPER_FACE_ROWS = 68
"""Of the chip: down to just below the eyes, where a mask begins."""
BLANK_LEVEL = 128
SAME_UPPER_FACE_DISTANCES = (0.27, 0.36)
"""Strict and lenient: about 1% of other people are within the first, and 98% of masked owners the second."""


@cache
def resnet() -> Network:
    return network(converted("resnet"))


def chip(bgr: Pixels, points: Points, padding: float = TRAINED_PADDING) -> Pixels:
    """The face cut out and aligned as the network expects, in RGB."""
    corners = dlib.points([dlib.point(round(point.real), round(point.imag)) for point in points.tolist()])
    face = dlib.full_object_detection(dlib.rectangle(), corners)
    return np.asarray(cv2.cvtColor(dlib.get_face_chip(bgr, face, CHIP_PX, padding), cv2.COLOR_BGR2RGB))


def descriptors(chips: Iterable[Pixels]) -> NDArray[np.float32]:
    """A row for each chip, equal to dlib's own output. About 2.5 ms each."""
    return resnet()(np.stack(list(chips)))[0]


def _exposure_curve(light: float) -> Pixels:
    """Brings a face to the usual level by a gamma, which clips nothing. A dim one is multiplied first."""
    gain = max(1.0, DIM_LEVEL / max(light, 1.0))
    gamma = np.log(USUAL_LEVEL / 255) / np.log(np.clip(light, DIM_LEVEL, BRIGHTEST_LEVEL) / 255)
    return np.asarray(np.rint(255 * np.minimum(np.linspace(0, gain, 256), 1) ** gamma), np.uint8)


def embeddings(bgr: Pixels, shape: Shape, views: Iterable[int] | None = None) -> NDArray[np.float32]:
    """A row of unit length for each of `views`, which count round `VIEWS`; by default for all of those."""
    curve = _exposure_curve(shape.light)
    rows = descriptors(
        np.asarray(cv2.LUT(chip(bgr, shape.points, padding)[:, ::direction], curve), np.uint8)
        for padding, direction in (VIEWS[view % len(VIEWS)] for view in views or range(len(VIEWS)))
    )
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)


def upper_face(bgr: Pixels, shape: Shape, *, mirrored: bool) -> NDArray[np.float32]:
    """An embedding with the nose and mouth blanked out. It compares only with others of its kind."""
    face = cv2.LUT(chip(bgr, shape.points)[:, :: -1 if mirrored else 1], _exposure_curve(shape.light))
    face[UPPER_FACE_ROWS:] = BLANK_LEVEL
    return np.asarray(descriptors([np.asarray(face, np.uint8)])[0])


def same_upper_face(
    some: Iterable[NDArray[np.float32]], others: Iterable[NDArray[np.float32]], *, leniently: bool
) -> bool:
    first, second = (np.sum(list(rows), axis=0) for rows in (some, others))
    apart = np.linalg.norm(first / np.linalg.norm(first) - second / np.linalg.norm(second))
    return bool(apart <= SAME_UPPER_FACE_DISTANCES[leniently])
