"""The steps that a gesture is made of, and what liveness reports. Imports no vision library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise

from bananalock.errors import UserError


class Step(StrEnum):
    EYES_SHUT = "eyes-shut"
    MOUTH_OPEN = "mouth-open"
    TURN_LEFT = "turn-left"
    TURN_RIGHT = "turn-right"


class Miss(StrEnum):
    """Why a pose that was taken up is no step."""

    TOO_SHORT = "too-short"
    TOO_LONG = "too-long"
    TOO_SLIGHT = "too-slight"
    NOT_IN_PIXELS = "not-in-pixels"
    """The landmarks moved, but the picture did not change as it should."""
    WITH_ANOTHER = "with-another-step"


DEFAULT_GESTURE = (Step.EYES_SHUT, Step.MOUTH_OPEN)
MIN_STEPS = 2
MAX_STEPS = 4
BETWEEN_STEPS_S = 1.5
PROVEN_WITHIN_S = 1.0
"""The picture that proves a step comes from this much of its start, before the head has drifted."""


@dataclass(frozen=True)
class Calibration:
    """How far one person went when they rehearsed, as `Signs.step_reach` reported it."""

    eyes_shut: float
    mouth_open: float


@dataclass(frozen=True)
class Signs:
    """What one more picture showed on a track."""

    unbroken: bool = False
    """It closely follows the track's previous picture."""
    blinked: bool = False
    lips_moved: bool = False
    holding: frozenset[Step] = frozenset()
    held: frozenset[Step] = frozenset()
    """Those of `holding` that have lasted long enough to be let go."""
    pending: bool = False
    """A pose has been let go, and may yet be reported as a step."""
    step: Step | None = None
    """The step that has just been let go."""
    step_reach: float = 0.0
    too_few_frames: bool = False
    """The pictures of that step were too far apart to tell it from a glance or a word."""
    missed: tuple[tuple[Step, Miss], ...] = ()
    meters: Mapping[Step, float] = field(default_factory=dict)
    """How far each pose is taken: 0 at rest, 1 where it counts."""

    @property
    def alive(self) -> bool:
        return self.blinked or self.lips_moved or (self.step in DEFAULT_GESTURE and not self.too_few_frames)


def checked_gesture(steps: Sequence[str]) -> tuple[Step, ...]:
    """Raises UserError."""
    for step in steps:
        if step not in tuple(Step):
            raise UserError(f"{step!r} is not a gesture step. Choose from {', '.join(Step)}.")
    if not MIN_STEPS <= len(steps) <= MAX_STEPS:
        raise UserError(f"A gesture must have {MIN_STEPS} to {MAX_STEPS} steps.")
    if any(first == second for first, second in pairwise(steps)):
        raise UserError("A gesture cannot have the same step twice in a row. Choose another order.")
    return tuple(map(Step, steps))
