"""Recognises the user behind a mask or a hand, by comparing with how they looked a moment ago."""

from collections import deque
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from bananalock.camera.frames import Pixels
from bananalock.models.embedding import same_upper_face, upper_face
from bananalock.models.landmarks import PATCH_FACE_PX, PATCH_SIDE_PX, Shape
from bananalock.perception.measurements import Embedding
from bananalock.perception.picture import Picture
from bananalock.perception.stillness import BLACK_OFFSET_LEVELS

LOWER_FACE = np.s_[52:92, 34:78]
"""The nose and mouth, in `Shape.patch`."""
UPPER_FACE = np.s_[20:46, 34:78]
SEARCH_PX = 4
BLUR_PX = (1.5, 6.0)
BLACK_OFFSET = 0.1
COVERED_LIKENESS = 0.6
"""With a mask on, 95% of pictures correlate less than this with the same face bare."""
COLOUR_CHANGE = 0.35
"""In the logarithm of the lower face's colour over the upper's. A mask changes it; a hand does not."""
PICTURES = 4


def _lower_face(shape: Shape) -> NDArray[np.float32]:
    levels = np.log(shape.patch + BLACK_OFFSET)
    fine, coarse = (cv2.GaussianBlur(levels, (0, 0), blur) for blur in BLUR_PX)
    return np.asarray(cv2.subtract(fine, coarse)[LOWER_FACE], np.float32)


def _lower_colour(bgr: Pixels, shape: Shape) -> NDArray[np.float64]:
    """Relative to the brows and eyes, so that the light cancels."""
    face = shape.box.cut(bgr, PATCH_FACE_PX, PATCH_SIDE_PX)
    lower, upper = (
        np.array(cv2.mean(face[part])[:3]) + BLACK_OFFSET_LEVELS for part in (LOWER_FACE, UPPER_FACE)
    )
    return np.asarray(np.log(lower / upper))


class BareFace:
    """One recent picture of the user, held in memory. It costs nothing until it is compared."""

    def __init__(self, picture: Picture, shape: Shape, person: str | None, distance: float) -> None:
        self.t, self.person, self.distance = picture.t, person, distance
        self._bgr, self._shape = picture.bgr, shape

    def has_upper_face_of(self, picture: Picture, shape: Shape) -> bool:
        return same_upper_face([upper_face(picture.bgr, shape, mirrored=False)], self.upper, leniently=True)

    @cached_property
    def upper(self) -> list[Embedding]:
        return [upper_face(self._bgr, self._shape, mirrored=mirrored) for mirrored in (False, True)]

    @cached_property
    def lower(self) -> NDArray[np.float32]:
        return _lower_face(self._shape)[SEARCH_PX:-SEARCH_PX, SEARCH_PX:-SEARCH_PX]

    @cached_property
    def lower_colour(self) -> NDArray[np.float64]:
        return _lower_colour(self._bgr, self._shape)


class CoveredFace:
    """Whether one track is the user with the lower half of their face covered."""

    def __init__(self) -> None:
        self.matches = False
        self._uppers: deque[Embedding] = deque(maxlen=PICTURES)
        self._likenesses: deque[float] = deque(maxlen=PICTURES)
        self._mirrored = False

    @property
    def compared(self) -> bool:
        return bool(self._uppers)

    def add(self, picture: Picture, shape: Shape, bare: BareFace) -> None:
        scores = cv2.matchTemplate(_lower_face(shape), bare.lower, cv2.TM_CCOEFF_NORMED)
        self._likenesses.append(float(scores.max()))
        self._uppers.append(upper_face(picture.bgr, shape, mirrored=self._mirrored))
        self._mirrored = not self._mirrored
        covered = float(np.median(self._likenesses)) < COVERED_LIKENESS
        recoloured = abs(_lower_colour(picture.bgr, shape) - bare.lower_colour).max() > COLOUR_CHANGE
        self.matches = covered and same_upper_face(self._uppers, bare.upper, leniently=bool(recoloured))
