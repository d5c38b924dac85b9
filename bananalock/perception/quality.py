"""How far a picture of a face can be trusted."""

from dataclasses import dataclass

import cv2
import numpy as np

from bananalock.perception.tracking import Face

# Each pair is where the rating is 0 and where it reaches 1.
SIZE_PX = (28, 72)
SHARPNESS = (0.02, 0.05)
DARK_LEVEL = (8, 32)
GLARE_LEVEL = (252, 225)
YAW = (0.9, 0.35)
NOT_FRONTAL = 0.3
EYES_INSIDE_WIDTHS = (0.03, 0.08)
"""From the top of the picture. A face cut off there is matched by its mouth and nose alone."""


@dataclass(frozen=True)
class Quality:
    """Each from 0, useless, to 1, as good as it needs to be."""

    size: float
    sharpness: float
    light: float
    pose: float

    @property
    def overall(self) -> float:
        return self.size * self.sharpness * self.light * self.pose


def _ramp(value: float, ends: tuple[float, float]) -> float:
    return min(1.0, max(0.0, (value - ends[0]) / (ends[1] - ends[0])))


def quality_of(face: Face) -> Quality:
    shape = face.shape
    margin = len(shape.patch) // 4
    detail = float(np.std(cv2.Laplacian(shape.patch[margin:-margin, margin:-margin], cv2.CV_32F)))
    inside = _ramp(float(shape.points[36:48].imag.mean()) / shape.box.size, EYES_INSIDE_WIDTHS)
    return Quality(
        size=_ramp(shape.box.size, SIZE_PX),
        sharpness=_ramp(detail, SHARPNESS),
        light=_ramp(shape.light, DARK_LEVEL) * _ramp(shape.light, GLARE_LEVEL),
        pose=_ramp(abs(face.yaw), YAW) * (1.0 if face.frontal else NOT_FRONTAL) * inside,
    )


def faces_camera(face: Face) -> bool:
    return face.frontal and abs(face.yaw) < YAW[1]
