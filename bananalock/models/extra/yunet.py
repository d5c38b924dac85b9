"""YuNet's detections, which include profiles and small, backlit or masked faces."""

import cmath
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from bananalock.camera.frames import Pixels
from bananalock.models.box import Box
from bananalock.models.loading import Network
from bananalock.models.predictor import Points

STRIDES_PX = (8, 16, 32)
SAME_FACE_OVERLAP = 0.3
"""Intersection over union."""
BOX_HEIGHTS = 0.85
"""A box's size, in heights of the rectangle, give or take 7%. A turn changes only the width."""
YAW_PER_HEIGHT = 7.0
FRONTAL_EYE_GAP_HEIGHTS = 0.3
"""The eyes of a frontal face are 0.35 heights apart, and rarely less than this."""


class Rectangle(NamedTuple):
    """In pixels. It may reach outside the picture."""

    left: float
    top: float
    width: float
    height: float

    @property
    def centre(self) -> complex:
        return complex(self.left + self.width / 2, self.top + self.height / 2)


@dataclass(frozen=True, eq=False)
class YuNetFace:
    score: float
    """From 0 to 1."""
    rectangle: Rectangle
    """Upright, from hairline to chin."""
    five_points: Points
    """The eyes, the tip of the nose and the corners of the mouth, each pair from the picture's left.

    They stay nearly level on a tilted head: the eyes show about a sixth of its roll.
    """

    @property
    def yaw(self) -> float:
        """The nose's offset from between the eyes and the mouth's corners, on the scale of `Shape.yaw`."""
        offset = self.five_points[2] - self.five_points[[0, 1, 3, 4]].mean()
        return float(YAW_PER_HEIGHT * offset.real / self.rectangle.height)

    @property
    def box(self) -> Box:
        """Near where `settle_shape` puts a frontal face. From here, that finds rolls up to 30 degrees."""
        height = self.rectangle.height
        eyes = complex(self.five_points[1] - self.five_points[0])
        # As the head turns, the eyes close up and their line tells nothing. A level line makes up the gap.
        level = max(0.0, FRONTAL_EYE_GAP_HEIGHTS * height - abs(eyes))
        return Box(complex(self.five_points.mean()), BOX_HEIGHTS * height, cmath.phase(eyes + level))


def faces(network: Network, bgr: Pixels, min_score: float) -> list[YuNetFace]:
    below, right = (-side % STRIDES_PX[-1] for side in bgr.shape[:2])
    padded = np.asarray(cv2.copyMakeBorder(bgr, 0, below, 0, right, cv2.BORDER_CONSTANT), np.uint8)
    found = []
    for stride, (grid,) in zip(STRIDES_PX, network(padded[np.newaxis]), strict=True):
        found += _candidates(grid, stride, min_score)
    rectangles, scores = [face.rectangle for face in found], [face.score for face in found]
    return [found[index] for index in cv2.dnn.NMSBoxes(rectangles, scores, 0.0, SAME_FACE_OVERLAP)]


def _candidates(grid: NDArray[np.float32], stride: int, min_score: float) -> list[YuNetFace]:
    """A cell holds two logits, then in strides: the centre, the logarithms of the sides, and the points."""
    chances = (1 + np.tanh(grid[:, :, :2] / 2)) / 2  # the sigmoid, in a form that cannot overflow
    scores = np.sqrt(chances[:, :, 0] * chances[:, :, 1])
    rows, columns = np.nonzero(scores >= min_score)
    if not len(rows):
        return []
    cells = grid[rows, columns].astype(np.float64)
    places = (cells.view(np.complex128) + (columns + 1j * rows)[:, np.newaxis]) * stride
    sides = np.exp(cells[:, 4:6]) * stride
    return [
        YuNetFace(score, Rectangle(centre.real - width / 2, centre.imag - height / 2, width, height), points)
        for score, centre, (width, height), points in zip(
            scores[rows, columns].tolist(), places[:, 1].tolist(), sides.tolist(), places[:, 3:], strict=True
        )
    ]
