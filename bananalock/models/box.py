"""Where a face is."""

import cmath
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from bananalock.camera.frames import Pixels


@dataclass(frozen=True)
class Box:
    """A square the size that dlib's HOG detector would draw: brows to chin."""

    centre: complex
    """x + yj in pixels. Points are complex throughout, so that a turn and a scaling are one product."""
    size: float
    roll: float = 0.0
    """Radians, clockwise on the screen."""

    @property
    def axis(self) -> complex:
        """The box's top edge, left to right."""
        return cmath.rect(self.size, self.roll)

    def apart(self, other: "Box") -> float:
        """The distance between the centres, in face widths."""
        return abs(self.centre - other.centre) / max(self.size, other.size)

    def cut(self, picture: Pixels, face_px: float, side_px: int) -> Pixels:
        """An upright square of `side_px` around the face, scaled so that the box is `face_px` wide."""
        step = self.axis / face_px
        corner = self.centre - step * (side_px / 2) * (1 + 1j)
        matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(picture, matrix, (side_px, side_px), None, flags, cv2.BORDER_REPLICATE)
        return np.asarray(cut, np.uint8)

    def uncut(self, points: NDArray[np.complex128], face_px: float, side_px: int) -> NDArray[np.complex128]:
        """Points of such a square, back in the picture."""
        return self.centre + (points - side_px / 2 * (1 + 1j)) * (self.axis / face_px)
