"""The 68 landmarks, and what follows from them alone."""

import cmath
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from bananalock.camera.frames import Pixels
from bananalock.models.box import Box
from bananalock.models.loading import converted
from bananalock.models.predictor import Points, Predictor

# The predictor reads single pixels, so it is given an enlarged face.
FIT_FACE_PX = 224
FIT_SIDE_PX = 320
FIT_MEAN_GREY = 130.0
"""The predictor compares raw grey levels, and misses shut eyes on a dim face."""
MAX_GAIN = 8.0

PATCH_FACE_PX = 80
PATCH_SIDE_PX = 112

# Landmarks that no expression moves, and where they lie in a frontal face's box.
_RIGID = {
    0: -0.46 - 0.195j,
    16: 0.46 - 0.195j,
    27: -0.226j,
    31: -0.09 + 0.058j,
    33: 0.088j,
    35: 0.09 + 0.058j,
    36: -0.27 - 0.207j,
    39: -0.118 - 0.2j,
    42: 0.118 - 0.2j,
    45: 0.27 - 0.207j,
}
_RIGID_INDEX = np.array(list(_RIGID))
_RIGID_FIT = np.linalg.pinv(np.array([[place, 1] for place in _RIGID.values()]))


@dataclass(frozen=True, eq=False)
class Shape:
    """One face in one picture."""

    grey: Pixels
    """The whole picture."""
    points: Points
    box: Box
    """Fitted to `points`, which makes it much steadier than a detector's."""
    light: float
    """The face's mean grey level."""

    @cached_property
    def patch(self) -> NDArray[np.float32]:
        """The face upright at a fixed size, with a mean of about 1 whatever the light."""
        doubled = self.box.cut(self.grey, 2 * PATCH_FACE_PX, 2 * PATCH_SIDE_PX)
        return cv2.pyrDown(doubled).astype(np.float32) / np.float32(max(self.light, 1.0))

    @cached_property
    def thumbnail(self) -> NDArray[np.float32]:
        """The face's box alone at half the patch's size: enough to tell whether it is the same picture."""
        margin = (PATCH_SIDE_PX - PATCH_FACE_PX) // 2
        return np.asarray(cv2.pyrDown(self.patch[margin:-margin, margin:-margin]), np.float32)

    @cached_property
    def upright(self) -> Points:
        """The landmarks in face widths from the box's centre."""
        return (self.points - self.box.centre) / self.box.axis

    @cached_property
    def yaw(self) -> float:
        """The nose's place between the cheeks: 0 facing us, about 1 at 45 degrees to the picture's right."""
        x = self.upright.real
        left, right = (x[1] + x[2]) / 2, (x[14] + x[15]) / 2
        return float((2 * x[30] - left - right) / max(right - left, 0.1))

    @property
    def pitch(self) -> float:
        """The nose's height against the ears', in face widths. It grows as the head bows."""
        y = self.upright.imag
        return float(y[30] - (y[0] + y[16]) / 2)


@cache
def shape_predictor() -> Predictor:
    return Predictor(converted("landmarks"))


def fit_shape(grey: Pixels, near: Box) -> Shape:
    """Fit landmarks to the face at `near`. Whether there is a face is the caller's concern."""
    face = near.cut(grey, FIT_FACE_PX, FIT_SIDE_PX)
    margin = (FIT_SIDE_PX - FIT_FACE_PX) // 2
    core = slice(margin + FIT_FACE_PX // 6, -margin - FIT_FACE_PX // 6)
    light = cv2.mean(face[core, core])[0]
    lit = np.asarray(
        cv2.convertScaleAbs(face, alpha=min(FIT_MEAN_GREY / max(light, 1.0), MAX_GAIN)), np.uint8
    )
    found = shape_predictor()(lit, complex(margin, margin), FIT_FACE_PX)
    points = near.uncut(found, FIT_FACE_PX, FIT_SIDE_PX)
    axis, centre = _RIGID_FIT @ points[_RIGID_INDEX]
    return Shape(grey, points, Box(complex(centre), abs(axis), cmath.phase(axis)), light)


def settle_shape(grey: Pixels, near: Box) -> Shape:
    """Fit twice, for when `near` is a detector's rough box."""
    return fit_shape(grey, fit_shape(grey, near).box)
