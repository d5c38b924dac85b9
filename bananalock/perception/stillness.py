"""Measures how far something has moved between two pictures, whatever the light did in between."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from bananalock.camera.frames import Pixels
from bananalock.models.box import Box

FACE_PX = 32
OVERSAMPLING = 4
SEARCH_PX = 5
FINE_BLUR_PX = 0.8
COARSE_BLUR_PX = 2.5
BLACK_OFFSET_LEVELS = 16
"""Added before taking logarithms, which would otherwise magnify the noise in dark parts."""


@dataclass(frozen=True)
class Shift:
    widths: float
    """In face widths. Noise and flicker on a fixed picture measure up to 0.003."""
    likeness: float
    """The correlation after shifting. When it is low, `widths` means nothing."""
    explained: float
    """The share of the mismatch that shifting removes. It stays low for a passing shadow."""


class Snapshot:
    """The fine detail in one part of the frame, to compare later pictures with."""

    def __init__(self, grey: Pixels, face: Box, side_widths: float) -> None:
        self.box = Box(face.centre, face.size)
        self._side_px = round(side_widths * FACE_PX)
        detail = self._detail(grey)
        self._template = detail[SEARCH_PX:-SEARCH_PX, SEARCH_PX:-SEARCH_PX]
        self._origin, *_ = self._locate(detail)

    def shift_in(self, grey: Pixels) -> Shift:
        """About 0.2 ms."""
        found, likeness, unshifted = self._locate(self._detail(grey))
        return Shift(
            abs(found - self._origin) / FACE_PX, likeness, (likeness - unshifted) / max(1 - unshifted, 1e-6)
        )

    def _detail(self, grey: Pixels) -> NDArray[np.float32]:
        """Light multiplies, so logarithms turn it into a smooth offset that the filter removes."""
        side = self._side_px
        large = self.box.cut(grey, FACE_PX * OVERSAMPLING, side * OVERSAMPLING)
        small = cv2.resize(large, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
        levels = np.log(small + BLACK_OFFSET_LEVELS)
        fine, coarse = (cv2.GaussianBlur(levels, (0, 0), blur) for blur in (FINE_BLUR_PX, COARSE_BLUR_PX))
        detail = np.asarray(cv2.subtract(fine, coarse), np.float32)
        # A flickering lamp draws bands along the rows of a rolling shutter.
        return np.asarray(detail - detail.mean(axis=1, keepdims=True), np.float32)

    def _locate(self, detail: NDArray[np.float32]) -> tuple[complex, float, float]:
        scores = cv2.matchTemplate(detail, self._template, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(scores)
        return (
            complex(_peak(scores[y].tolist(), x), _peak(scores[:, x].tolist(), y)),
            best,
            float(scores[SEARCH_PX, SEARCH_PX]),
        )


def _peak(scores: list[float], index: int) -> float:
    """The top of the parabola through the best score and its neighbours."""
    if not 0 < index < len(scores) - 1:
        return index
    before, best, after = scores[index - 1 : index + 2]
    curvature = 2 * best - before - after
    return index + (after - before) / (2 * curvature) if curvature > 0 else index
