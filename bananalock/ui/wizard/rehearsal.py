"""Follows someone through their gesture, and notes how far they take each step."""

from collections.abc import Sequence
from enum import Enum, auto

from bananalock.perception.steps import BETWEEN_STEPS_S, Calibration, Signs, Step


class Slip(Enum):
    TOO_SLIGHT = auto()
    """The pose was let go without counting."""
    OUT_OF_TURN = auto()
    TOO_SLOW = auto()


class Rehearsal:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = tuple(steps)
        self.made = 0
        self.slip: Slip | None = None
        self.holding = False
        """The step that is due."""
        self._reach: dict[Step, float] = {}
        self._active_at = 0.0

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
        if signs.holding or signs.step:
            self._active_at = t
        elif self.made and t - self._active_at > BETWEEN_STEPS_S:
            self.made, self.slip = 0, Slip.TOO_SLOW
        if signs.step is self.due:
            self.made, self.slip = self.made + 1, None
        elif signs.step:
            self.made = int(signs.step is self.steps[0])
            self.slip = None if self.made else Slip.OUT_OF_TURN
        elif self.holding and self.due not in signs.holding and not signs.blinked:
            self.slip = Slip.TOO_SLIGHT
        if signs.step:
            self._reach[signs.step] = signs.step_reach
        self.holding = self.due in signs.holding
