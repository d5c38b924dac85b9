"""The frame type, the interface of a frame source, and its errors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from bananalock.errors import UserError

Pixels = NDArray[np.uint8]

MONOCHROME_LEVELS = 3
"""Compression leaves this much colour in a grey picture."""
MONOCHROME_STRIDE_PX = 16


def is_monochrome(bgr: Pixels) -> bool:
    sample = bgr[::MONOCHROME_STRIDE_PX, ::MONOCHROME_STRIDE_PX]
    return bool(np.ptp(sample, axis=2).mean() <= MONOCHROME_LEVELS)


class GreyFirst:
    """A picture whose colours are decoded only if they are asked for. Most of perception needs none."""

    def __init__(self, grey: Pixels, decode_bgr: Callable[[], Pixels]) -> None:
        self.grey = grey
        self.bgr = cache(decode_bgr)


@dataclass(frozen=True, eq=False)
class Frame:
    t: float
    """Seconds: `clock.now()` at capture for a live source, the position for a recording."""
    pixels: Pixels | GreyFirst
    infrared: bool = False
    """The source is an infrared camera."""
    rotation: int = 0
    """The degrees by which it has been turned clockwise, to make up for a camera that is mounted askew."""

    @property
    def bgr(self) -> Pixels:
        """8 bits, height x width x 3, whatever the source's own format."""
        return self.pixels.bgr() if isinstance(self.pixels, GreyFirst) else self.pixels


class Source(Protocol):
    def read(self, not_before: float = 0.0) -> Frame | None:
        """The next frame taken at or after `not_before`, or None at the end of a recording.

        Earlier frames are dropped as cheaply as the source allows. Raises CameraError.
        """

    def close(self) -> None: ...


class CameraError(UserError):
    """The camera gives no picture."""


class CameraMissing(CameraError):
    """There is no camera, or not the one asked for."""


class CameraBusy(CameraError):
    """Another program is streaming from the camera."""


class CameraForbidden(CameraError):
    """This user may not open the camera."""
