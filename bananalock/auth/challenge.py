"""A random sequence of steps, each due shortly after its prompt. It judges order and timing alone."""

import math
from enum import Enum, auto
from random import Random

from bananalock.perception.steps import Signs, Step

STEPS = 4
WAIT_S = (0.5, 1.3)
"""Before each prompt, drawn evenly, so that no recording can keep time."""
REACTION_S = 0.15
"""A pose taken up sooner than this after its prompt was begun without it."""
DUE_WITHIN_S = 2.0
"""From a prompt until its pose must have been taken up."""
LANDING_S = 0.5
"""From letting a pose go until liveness has reported it as a step."""


class Outcome(Enum):
    PASSED = auto()
    EARLY = auto()
    LATE = auto()
    WRONG = auto()
    IGNORED = auto()
    """The first prompt was not answered, which is no attempt: they may only be sitting there."""


class Challenge:
    def __init__(self, t: float, rng: Random, *, prompt_at_once: bool = False) -> None:
        steps: list[Step] = []
        while len(steps) < STEPS:
            steps.append(rng.choice([step for step in Step if step not in steps[-1:]]))
        self.steps = tuple(steps)
        self.landed = 0
        self._rng = rng
        self._held: dict[Step, tuple[float, float]] = {}
        """When each pose was last taken up, and last seen."""
        self._holding: frozenset[Step] = frozenset()
        self._prompted_at = self._prompt_due = math.inf
        self._wait(t)
        if prompt_at_once:
            self._prompt_due = t

    @property
    def prompt(self) -> Step | None:
        return self.steps[self.landed] if self._prompted_at < math.inf else None

    def see(self, t: float, signs: Signs) -> Outcome | None:
        """None while it goes on. After any outcome it is spent."""
        for step in signs.holding:
            self._held[step] = (self._held[step][0] if step in self._holding else t, t)
        self._holding = signs.holding
        due = self.steps[self.landed]
        taken_up, last_seen = self._held.get(due, (math.inf, -math.inf))
        deadline = self._prompted_at + DUE_WITHIN_S
        if signs.step is due and taken_up < self._prompted_at + REACTION_S:
            return Outcome.EARLY
        if signs.step is due and taken_up <= deadline and self.prompt:
            self.landed += 1
            self._wait(t)
            return Outcome.PASSED if self.landed == STEPS else None
        if signs.step:
            return self._missed(Outcome.WRONG if self.prompt else Outcome.EARLY)
        if t > deadline and (taken_up > deadline or t - last_seen > LANDING_S):
            return self._missed(Outcome.LATE)
        if self.prompt is None and t >= self._prompt_due:
            self._prompted_at = t
        return None

    def _wait(self, t: float) -> None:
        self._prompt_due, self._prompted_at = t + self._rng.uniform(*WAIT_S), math.inf

    def _missed(self, how: Outcome) -> Outcome:
        return how if self.landed else Outcome.IGNORED
