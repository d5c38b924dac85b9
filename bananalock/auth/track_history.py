"""What one unbroken track has done, and who it was strongly matched to while doing it."""

import math
from dataclasses import dataclass, replace

from bananalock.perception.measurements import MatchLevel, Sighting
from bananalock.perception.steps import Step


@dataclass(frozen=True)
class MadeStep:
    step: Step
    by: str | None
    """Who was a strong match before, during and after it, if anyone."""
    too_few_frames: bool = False


@dataclass(frozen=True)
class _Pose:
    by: str | None = None
    """Who has been a strong match since before it was taken up."""
    checked: bool = False
    """Whether identity was checked while it was held."""


@dataclass
class LifeSigns:
    blinked_at: float = -math.inf
    spoke_at: float = -math.inf
    alive_at: float = -math.inf
    """Either of those, or a step with the eyes or the mouth."""

    def note(self, t: float, face: Sighting) -> None:
        if face.signs.blinked:
            self.blinked_at = t
        if face.signs.lips_moved:
            self.spoke_at = t
        if face.signs.alive:
            self.alive_at = t


class TrackHistory:
    def __init__(self) -> None:
        self.person: str | None = None
        """Who it is a strong match for in the latest picture."""
        self.steps: list[MadeStep] = []
        self.stepped_at = -math.inf
        self.signs = LifeSigns()
        self.signs_as_person = LifeSigns()
        """Only those shown since it became a strong match for `person`."""
        self.attempted_at = -math.inf
        self._pending = False
        self._poses: dict[Step, _Pose] = {}
        self._holding: frozenset[Step] = frozenset()

    def follow(self, t: float, face: Sighting, between_steps_s: float) -> None:
        before = self.person
        self.person = face.match.person if face.match.level is MatchLevel.STRONG_MATCH else None
        if self.person != before:  # nothing done so far counts for whoever this now is
            self._poses = dict.fromkeys(self._poses, _Pose())
            self.steps = [replace(made, by=None) for made in self.steps]
            self.signs_as_person, self.attempted_at = (
                LifeSigns(),
                -math.inf if self.person else self.attempted_at,
            )
        if not (self._holding or self._pending) and t - self.stepped_at > between_steps_s:
            self.steps.clear()
        for step in face.signs.holding:
            begun = _Pose(before if before == self.person else None)
            pose = self._poses[step] if step in self._holding else begun
            self._poses[step] = replace(pose, checked=pose.checked or face.checked)
        self._holding, self._pending = face.signs.holding, face.signs.pending
        self.signs.note(t, face)
        self.signs_as_person.note(t, face)

    def finish(self, t: float, step: Step, face: Sighting) -> None:
        pose = self._poses.pop(step, _Pose())
        if self.steps and self.steps[-1].step is step:  # talking is one open mouth after another
            self.steps.pop()
        by = pose.by if pose.checked and face.checked else None
        self.steps.append(MadeStep(step, by, face.signs.too_few_frames))
        self._holding -= {step}
        self.stepped_at = t
