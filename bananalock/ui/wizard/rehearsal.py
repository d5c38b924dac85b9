"""Follows someone through their gesture, and notes how far they take each step."""

from collections.abc import Sequence
from enum import Enum, auto

from bananalock.perception.steps import BETWEEN_STEPS_S, Calibration, Miss, Signs, Step

SLIP_SHOWN_S = 5.0


class Slip(Enum):
    TOO_SLIGHT = auto()
    """The pose was let go without counting."""
    OUT_OF_TURN = auto()
    TOO_SLOW = auto()
    TOO_FEW_FRAMES = auto()


class Rehearsal:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = tuple(steps)
        self.made = 0
        self.slip: Slip | None = None
        self.held = False
        """The step that is due has been held long enough, and only has to be let go."""
        self._reach: dict[Step, float] = {}
        self._active_at = self._slipped_at = 0.0

    @property
    def due(self) -> Step | None:
        return self.steps[self.made] if self.made < len(self.steps) else None

    @property
    def calibration(self) -> Calibration | None:
        """A calibration is of the eyes and the mouth together."""
        if Step.EYES_SHUT in self._reach and Step.MOUTH_OPEN in self._reach:
            return Calibration(self._reach[Step.EYES_SHUT], self._reach[Step.MOUTH_OPEN])
        return None

    def see(self, t: float, signs: Signs) -> None:
        if self.due is None:
            return
        if slip := self._follow(t, signs):
            self.slip, self._slipped_at = slip, t
        elif signs.step or t - self._slipped_at > SLIP_SHOWN_S:
            self.slip = None
        self.held = self.due in signs.held or (self.held and signs.pending and not signs.step)

    def _follow(self, t: float, signs: Signs) -> Slip | None:
        if signs.holding or signs.step:
            self._active_at = t
        elif self.made and t - self._active_at > BETWEEN_STEPS_S:
            self.made = 0
            return Slip.TOO_SLOW
        if signs.step and signs.too_few_frames:
            self.made = 0
            return Slip.TOO_FEW_FRAMES
        if signs.step:
            self._reach[signs.step] = signs.step_reach
            begun = self.made > 0
            self.made = self.made + 1 if signs.step is self.due else int(signs.step is self.steps[0])
            return Slip.OUT_OF_TURN if begun and not self.made else None
        # A pose that was too short cannot be told from an ordinary blink or word.
        missed = any(step is self.due and miss is not Miss.TOO_SHORT for step, miss in signs.missed)
        return Slip.TOO_SLIGHT if missed else None
