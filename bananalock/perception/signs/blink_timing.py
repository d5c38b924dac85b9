"""Finds blinks in a series of eye openings, by timing alone."""

from collections import deque
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median

SMOOTHING_S = 0.04
"""Either side: three frames at 30 fps, one at 15."""
LOWEST_WITHIN_S = 0.14
BEFORE_S = (0.12, 0.41)
AFTER_S = (0.12, 0.31)
FRAMES_EACH_SIDE = 2.05
SLOWEST_FRAME_S = 0.2
DEPTH = 0.18
"""The fall, as a share of the level both before and after. Looking down falls too, but stays down."""


@dataclass(frozen=True)
class Dip:
    """The times of the widest opening before, the narrowest, and the widest after."""

    before: float
    lowest: float
    after: float


class BlinkTiming:
    def __init__(self, sensitivity: float = 1.0) -> None:
        self._ratio = 1 - DEPTH / sensitivity
        self._raw: deque[tuple[float, float]] = deque(maxlen=16)
        self._smooth: deque[tuple[float, float]] = deque()
        self._smoothed_to = self._judged_to = float("-inf")
        self._before_s, self._after_s, self._lowest_within_s = BEFORE_S[1], AFTER_S[1], LOWEST_WITHIN_S

    def feed(self, t: float, opening: float) -> Dip | None:
        """A blink is reported about a third of a second after the eyes were shut."""
        self._raw.append((t, opening))
        for at, _ in self._raw:
            if self._smoothed_to < at < t - SMOOTHING_S:
                near = [value for other, value in self._raw if abs(other - at) <= SMOOTHING_S]
                self._smooth.append((at, fmean(near)))
                self._smoothed_to = at
        # However slow the camera, each side of a blink must hold two pictures.
        intervals = [later - earlier for (earlier, _), (later, _) in pairwise(self._raw)]
        side_s = FRAMES_EACH_SIDE * min(median(intervals or [0]), SLOWEST_FRAME_S)
        self._lowest_within_s = max(LOWEST_WITHIN_S, side_s / 2)
        self._before_s = max(BEFORE_S[1], BEFORE_S[0] + side_s)
        self._after_s = max(AFTER_S[1], AFTER_S[0] + side_s)
        dip = None
        for at, value in self._smooth:
            if self._judged_to < at <= self._smoothed_to - self._after_s:
                self._judged_to = at
                dip = self._dip_at(at, value) or dip
        while self._smooth and self._smooth[0][0] < self._judged_to - self._before_s:
            self._smooth.popleft()
        return dip

    def _dip_at(self, at: float, value: float) -> Dip | None:
        before = self._between(at - self._before_s, at - BEFORE_S[0])
        after = self._between(at + AFTER_S[0], at + self._after_s)
        if len(before) < 2 or len(after) < 2:
            return None
        if value >= self._ratio * min(median(v for v, _ in side) for side in (before, after)):
            return None
        if min(self._between(at - self._lowest_within_s, at + self._lowest_within_s)) < (value, at):
            return None
        return Dip(max(before)[1], at, max(after)[1])

    def _between(self, start: float, end: float) -> list[tuple[float, float]]:
        return [(value, at) for at, value in self._smooth if start <= at <= end]
