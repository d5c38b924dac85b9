"""What all live cameras have in common: frames that are properly exposed, and waits that can be ended."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import pairwise
from typing import Self

from bananalock import clock
from bananalock.camera.device import Device
from bananalock.camera.frames import Frame, GreyFirst
from bananalock.camera.opencv import FIRST_FRAME_S, READ_TIMEOUT_S

FRESH_S = 0.1
ASK_EVERY_S = 0.05
"""How often a camera that waits for a frame asks whether it is still wanted."""

STEADY_S = 0.2
STEADY_FRAMES = 4
STEADY_RATIO = 1.05
LONGEST_SETTLING_S = 1.5
DARK_LEVEL = 20
"""Of 255. Video black is 16."""
UNLIT_RATIO = 0.5
SAMPLE_STRIDE_PX = 16

_settled_levels: dict[str, float] = {}
"""The brightness at which each camera last settled, by its id."""


class Interrupted(Exception):
    """The camera has been given up on purpose. It is no fault."""


class LiveCamera(ABC):
    def __init__(self, device: Device, wanted: Callable[[], bool]) -> None:
        """Once `wanted` is false, opening and reading raise Interrupted. It may be called on any thread."""
        self.device = device
        self._wanted = wanted
        self._streaming = False
        self._level = 0.0

    def read(self, not_before: float = 0.0) -> Frame:
        time.sleep(max(0.0, not_before - clock.now()))
        frame = self._next(not_before)
        level = _level(frame)
        # Infrared cameras light every other frame, and a slow reader could get the unlit one every time.
        if level < self._level * UNLIT_RATIO or (self.device.infrared and level < DARK_LEVEL):
            frame = self._next()
            level = _level(frame)
        self._level = level
        return frame

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _next(self, not_before: float = 0.0) -> Frame:
        """A fresh frame. Sets `_streaming`."""

    def _frame_deadline(self) -> float:
        return clock.now() + (READ_TIMEOUT_S if self._streaming else FIRST_FRAME_S)

    def _check_wanted(self) -> None:
        if not self._wanted():
            raise Interrupted

    def _wait_for_exposure(self) -> None:
        """Wait until the picture is neither black nor changing, but not for ever: the room may be dark.

        A camera that is as bright as last time needs less proof, which shortens each presence check.
        """
        seen: list[tuple[float, float]] = []
        usual = _settled_levels.get(self.device.id, 0.0)
        while True:
            frame = self._next()
            seen.append((frame.t, _level(frame)))
            lit = [max(one, other) for (_, one), (_, other) in pairwise(seen)]
            pairs = max(STEADY_FRAMES - 1, sum(t >= frame.t - STEADY_S for t, _ in seen))
            self._level = max(lit[-pairs:], default=0.0)
            if len(lit) >= pairs and _steady(lit[-pairs:]):
                _settled_levels[self.device.id] = self._level
                return
            if len(seen) >= STEADY_FRAMES and _steady([usual, *lit[1 - STEADY_FRAMES :]]):
                return
            if frame.t - seen[0][0] >= LONGEST_SETTLING_S:
                return


def _steady(levels: list[float]) -> bool:
    return min(levels) > DARK_LEVEL and max(levels) <= min(levels) * STEADY_RATIO


def _level(frame: Frame) -> float:
    pixels = frame.pixels.grey if isinstance(frame.pixels, GreyFirst) else frame.pixels
    return float(pixels[::SAMPLE_STRIDE_PX, ::SAMPLE_STRIDE_PX].mean())
