"""What liveness reads from one picture of a face, and how two pictures are compared."""

import cmath
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from bananalock.models.box import Box
from bananalock.models.landmarks import PATCH_FACE_PX, PATCH_SIDE_PX, Shape
from bananalock.models.predictor import Points

Floats = NDArray[np.float32]

SEARCH_PX = 3
MAX_STRETCH = 0.2
"""Of a part against the rest of the face. Paper does not stretch more; an opening mouth does."""
SAME_STRETCH = 0.1
ALIGN_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-3)


@dataclass(frozen=True, eq=False)
class Sample:
    t: float
    eyes: float
    """The eye aspect ratio: height over width, about 0.22 to 0.42 when open."""
    mouth: float
    """The gap between the lips, in face widths."""
    yaw: float
    box: Box
    points: Points
    """In face widths from the box's centre."""
    patch: Floats

    @classmethod
    def of(cls, t: float, shape: Shape, yaw: float | None = None) -> Self:
        """`yaw` is in place of the landmarks' own."""
        p: list[complex] = shape.upright.tolist()
        eyes = sum(
            (abs(p[i + 1] - p[i + 5]) + abs(p[i + 2] - p[i + 4])) / max(abs(p[i] - p[i + 3]), 0.01)
            for i in (36, 42)
        )
        mouth = (p[65] + p[66] + p[67] - p[61] - p[62] - p[63]).imag
        return cls(
            t, eyes / 4, mouth / 3, shape.yaw if yaw is None else yaw, shape.box, shape.upright, shape.patch
        )


@dataclass(frozen=True)
class Part:
    """A rectangle about some landmarks. Lengths are in face widths."""

    landmarks: slice
    half_width: float
    half_height: float
    surround: float = 0.1
    """Aligned along with the part, so that the part's own change cannot be aligned away."""


EYES = (Part(slice(36, 42), 0.1, 0.06), Part(slice(42, 48), 0.1, 0.06))
NOSE = Part(slice(30, 36), 0.14, 0.08)
MOUTH = Part(slice(48, 60), 0.18, 0.1, surround=0.08)
MID_FACE = Part(slice(27, 36), 0.34, 0.3, surround=0.03)


def travel(first: Sample, second: Sample) -> float:
    """How far the head moved: face widths, plus radians of roll and the share of growth."""
    return first.box.apart(second.box) + abs(cmath.log(first.box.axis / second.box.axis))


def unexplained(first: Sample, second: Sample, part: Part) -> float:
    """The change in a part's pixels that moving a flat picture cannot explain: 0 for none, about 1 for all.

    Each part is aligned on its own, which follows a bent picture too. About 0.3 ms.
    """
    template, shift, affine = _aligned(first, second, part)
    warps = [shift]
    if affine is not None and (
        _stretch(affine, shift) <= MAX_STRETCH or _stretches_with_nose(first, second, affine)
    ):
        warps.append(affine)
    edge = round(part.surround * PATCH_FACE_PX)
    inner = np.s_[edge:-edge, edge:-edge]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    moved = (
        cv2.warpAffine(second.patch, w, template.shape[::-1], None, flags, cv2.BORDER_REPLICATE)
        for w in warps
    )
    return 1 - max(cv2.matchTemplate(m[inner], template[inner], cv2.TM_CCOEFF_NORMED).item() for m in moved)


def _stretch(warp: Floats, against: Floats) -> float:
    return float(abs(warp[:, :2] - against[:, :2]).max())


def _stretches_with_nose(first: Sample, second: Sample, warp: Floats) -> bool:
    """A photo that is tilted far narrows by more than MAX_STRETCH, but alike in every part."""
    *_, nose = _aligned(first, second, NOSE)
    return nose is not None and _stretch(warp, nose) <= SAME_STRETCH


def _aligned(first: Sample, second: Sample, part: Part) -> tuple[Floats, Floats, Floats | None]:
    """The part in `first`, and two warps that find it in `second`: a shift, and an affine one if any fits."""
    centre = complex(first.points[part.landmarks].mean()) * PATCH_FACE_PX
    edge = round(part.surround * PATCH_FACE_PX)
    width = 2 * (round(part.half_width * PATCH_FACE_PX) + edge)
    height = 2 * (round(part.half_height * PATCH_FACE_PX) + edge)
    left, top = (
        min(max(round(middle + (PATCH_SIDE_PX - length) / 2), SEARCH_PX), PATCH_SIDE_PX - length - SEARCH_PX)
        for middle, length in ((centre.real, width), (centre.imag, height))
    )
    template = first.patch[top : top + height, left : left + width].copy()
    left, top = left - SEARCH_PX, top - SEARCH_PX
    window = second.patch[top : top + height + 2 * SEARCH_PX, left : left + width + 2 * SEARCH_PX]
    x, y = cv2.minMaxLoc(cv2.matchTemplate(window, template, cv2.TM_CCOEFF_NORMED))[3]
    shift = np.array([[1, 0, left + x], [0, 1, top + y]], np.float32)
    try:
        _, affine = cv2.findTransformECC(template, second.patch, shift.copy(), cv2.MOTION_AFFINE, ALIGN_UNTIL)
    except cv2.error:  # how OpenCV reports that the alignment did not converge
        return template, shift, None
    return template, shift, np.asarray(affine, np.float32)
