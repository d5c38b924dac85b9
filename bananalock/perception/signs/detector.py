"""Every sign of life on one track."""

import math
from collections import deque

from bananalock.perception.signs import pixel_checks
from bananalock.perception.signs.blink_timing import BlinkTiming
from bananalock.perception.signs.holds import (
    EDGE_S,
    LONGEST_HOLD_S,
    SHORTEST_HOLD_S,
    Held,
    HoldFinder,
    enough,
)
from bananalock.perception.signs.signals import Sample
from bananalock.perception.steps import Calibration, Miss, Signs, Step

UNBROKEN_WITHIN_S = 0.36
"""One dropped frame at 6 a second. Anything may have happened in a longer gap."""
HISTORY_S = max(LONGEST_HOLD_S.values()) + 2 * EDGE_S
LIP_WITHIN_S = 0.5
LIP_TRAVEL_WIDTHS = 0.028
LIP_PROOF_EVERY_S = 0.1
LIP_REST_S = 1.0
"""Once the lips have been seen to move, seeing it again at once would only cost time."""
TOGETHER_SHARE = 0.5
FACING_YAW = 0.25
TURN_SETTLES_S = 0.2
TURNS = (Step.TURN_LEFT, Step.TURN_RIGHT)


class SignDetector:
    def __init__(self, blink_sensitivity: float = 1.0, lip_sensitivity: float = 1.0) -> None:
        self._sensitivity = {Step.EYES_SHUT: blink_sensitivity, Step.MOUTH_OPEN: lip_sensitivity}
        self._history: deque[Sample] = deque()
        self._restart()

    def _restart(self) -> None:
        self._history.clear()
        self._blinks = BlinkTiming(self._sensitivity[Step.EYES_SHUT])
        self._finders = [HoldFinder(step) for step in reversed(Step)]
        self._last_held: Held | None = None
        self._lips_due = -math.inf

    def feed(self, sample: Sample, calibration: Calibration | None = None, *, life: bool = True) -> Signs:
        """Without `life`, only steps are reported."""
        unbroken = bool(self._history) and 0 < sample.t - self._history[-1].t <= UNBROKEN_WITHIN_S
        if not unbroken:
            self._restart()
        self._history.append(sample)
        while self._history[0].t < sample.t - HISTORY_S:
            self._history.popleft()

        outcomes, meters = self._feed_finders(calibration)
        finished = [outcome for outcome in outcomes.values() if isinstance(outcome, Held)]
        held = next((held for held in finished if self._alone(held)), None)
        self._last_held = finished[-1] if finished else self._last_held
        missed = (
            (step, outcome if isinstance(outcome, Miss) else Miss.WITH_ANOTHER)
            for step, outcome in outcomes.items()
            if outcome and outcome is not held
        )
        held_s = {
            finder.step: sample.t - finder.since for finder in self._finders if finder.since is not None
        }
        return Signs(
            unbroken=unbroken,
            blinked=self._blinked(sample, wanted=life),
            lips_moved=life and self._lips_moved(sample),
            holding=frozenset(held_s),
            held=frozenset(step for step, seconds in held_s.items() if seconds >= SHORTEST_HOLD_S),
            step=held.step if held else None,
            step_reach=held.reach if held else 0.0,
            too_few_frames=bool(held and held.too_few_frames),
            pending=any(finder.pending for finder in self._finders),
            missed=tuple(missed),
            meters=meters,
        )

    def _feed_finders(
        self, calibration: Calibration | None
    ) -> tuple[dict[Step, Held | Miss | None], dict[Step, float]]:
        """The turns come first, because landmarks on a turned head misjudge the eyes and lips."""
        outcomes: dict[Step, Held | Miss | None] = {}
        meters = {}
        for finder in self._finders:
            needed = enough(finder.step, self._sensitivity.get(finder.step, 1.0), calibration)
            if self._turned_for(finder):
                outcomes[finder.step] = finder.suspend()
            else:
                outcomes[finder.step] = finder.feed(self._history, needed)
            meters[finder.step] = finder.reach / needed
        return outcomes, meters

    def _turned_for(self, finder: HoldFinder) -> bool:
        """A turn towards the camera is none: someone who came in from the side reads as holding one."""
        turns = (other for other in self._finders if other.step in TURNS and other is not finder)
        away = abs(self._history[-1].yaw) > FACING_YAW
        return away and any(other.since is not None for other in turns)

    def _alone(self, held: Held) -> bool:
        """Shut eyes with an open mouth are a yawn or a laugh. A turn distorts both, and outranks them."""
        if held.step in TURNS:
            return True
        others = [(f.step, f.since, math.inf) for f in self._finders if f.since is not None]
        if last := self._last_held:
            others.append((last.step, last.start, last.end))
        for step, start, end in others:
            # Someone who came in from the side and now faces the camera reads as holding a turn.
            settled = step in TURNS and start < held.start - TURN_SETTLES_S
            together_s = min(end, held.end) - max(start, held.start)
            if not settled and together_s >= TOGETHER_SHARE * min(held.end - held.start, end - start):
                return False
        return True

    def _blinked(self, sample: Sample, *, wanted: bool) -> bool:
        dip = self._blinks.feed(sample.t, sample.eyes)
        if dip is None or not wanted:
            return False
        at = {other.t: other for other in self._history}
        return pixel_checks.eyes_shut(at[dip.lowest], [at[dip.before], at[dip.after]])

    def _lips_moved(self, sample: Sample) -> bool:
        if sample.t < self._lips_due:
            return False
        recent = (other for other in self._history if sample.t - other.t < LIP_WITHIN_S)
        furthest = max(recent, key=lambda other: abs(other.mouth - sample.mouth))
        if abs(furthest.mouth - sample.mouth) < LIP_TRAVEL_WIDTHS / self._sensitivity[Step.MOUTH_OPEN]:
            return False
        moved = pixel_checks.lips_moved(furthest, sample)
        self._lips_due = sample.t + (LIP_REST_S if moved else LIP_PROOF_EVERY_S)
        return moved
