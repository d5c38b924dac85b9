"""How near one track is to making a gesture. Its frames and its identity checks are paced by that."""

import math
from collections.abc import Sequence

from bananalock.perception.steps import BETWEEN_STEPS_S, DEFAULT_GESTURE, Signs, Step
from bananalock.settings.schema import UnlockMode

BLINK_OR_SYLLABLE_S = 0.19
LIFE_REST_S = 3.0
"""A gesture needs no blink, so after one sign of life the next is not sought for this long."""
WAITING_AFTER_S = 15.0
WAITING_AFTER_CHECKS = 6
"""One for each of the embedder's views."""


class GestureWatch:
    def __init__(self, t: float, mode: UnlockMode) -> None:
        self.mode = mode
        self.mid_gesture = False
        """A step has been made, and the next may follow."""
        self.shown_life = False
        """While it was a strong match."""
        self.next_step_by = -math.inf
        self._began = t
        self._checks = 0
        self._alive_at = -math.inf
        self._gesture: Sequence[Step] = DEFAULT_GESTURE
        self._posed_at: dict[Step, float] = {}

    def note(self, t: float, gesture: Sequence[Step], signs: Signs) -> None:
        self._gesture = gesture
        self._posed_at = {pose: self._posed_at.get(pose, t) for pose in signs.holding}
        if signs.alive and self.shown_life:
            self._alive_at = t
        if signs.step in gesture[:-1]:
            self.next_step_by = t + BETWEEN_STEPS_S
        posing = bool(signs.holding or signs.pending)
        self.mid_gesture = t <= self.next_step_by or (self.mid_gesture and posing)

    def note_check(self, checks: int, *, alive_and_strong: bool) -> None:
        self._checks = checks
        self.shown_life |= alive_and_strong

    def held_s(self, t: float, pose: Step) -> float:
        return t - self._posed_at.get(pose, t)

    def waiting(self, t: float) -> bool:
        """Whether nothing is left to find out, until the gesture's first step."""
        known = self.shown_life and self._checks >= WAITING_AFTER_CHECKS
        early = known and self._gesture[0] is Step.EYES_SHUT  # the other steps begin too quickly
        return self.mode is UnlockMode.GESTURE and (early or t - self._began > WAITING_AFTER_S)

    def wants_life(self, t: float) -> bool:
        return self.mode is not UnlockMode.GESTURE or t - self._alive_at >= LIFE_REST_S

    def may_unlock(self, *poses: Step | None) -> bool:
        """Whether any of them can be part of an attempt that succeeds."""
        any_counts = self.mode is not UnlockMode.GESTURE or self.mid_gesture
        return any(pose and (any_counts or pose is self._gesture[0]) for pose in poses)
