"""The whole decision to unlock. Nothing else in BananaLock makes an UNLOCK."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random

from bananalock.auth.challenge import Challenge, Outcome
from bananalock.auth.people import Person, Role
from bananalock.camera.devices import same_camera
from bananalock.perception.measurements import MatchLevel, Observation, Sighting
from bananalock.perception.steps import BETWEEN_STEPS_S, DEFAULT_GESTURE, Step
from bananalock.reasons import Reason
from bananalock.session.events import Act, Decision
from bananalock.session.status import Progress
from bananalock.settings.schema import UnlockMode

HANDS_FREE_WITHIN_S = 10.0
LEFT_AFTER_S = 2.0
LEARN_WITHIN_S = 30.0
LEARN_SEEN_WITHIN_S = 3.0


@dataclass(frozen=True)
class _Made:
    step: Step
    by: str | None
    """Who was confirmed before, during and after it, if anyone."""


@dataclass
class _Visit:
    """One unbroken track."""

    confirmed: str | None = None
    """Who it was in the latest picture."""
    poses: dict[Step, tuple[str | None, bool]] = field(default_factory=dict)
    """For each pose last taken up: who has been confirmed since before it, and whether checked during it."""
    holding: frozenset[Step] = frozenset()
    made: list[_Made] = field(default_factory=list)
    active_at: float = -math.inf
    judged: tuple[MatchLevel, str | None] | None = None
    """What the face has been taken for since before these two times."""
    blinked_at: float = -math.inf
    spoke_at: float = -math.inf

    def follow(self, t: float, face: Sighting, between_steps_s: float) -> None:
        before = self.confirmed
        self.confirmed = face.match.person if face.match.level is MatchLevel.STRONG_MATCH else None
        if self.confirmed != before:  # nothing done so far counts for whoever this now is
            self.poses = dict.fromkeys(self.poses, (None, False))
            self.made = [_Made(made.step, None) for made in self.made]
        if not self.holding and t - self.active_at > between_steps_s:
            self.made.clear()
        for step in face.signs.holding:
            who, checked = (
                self.poses[step]
                if step in self.holding
                else (before if before == self.confirmed else None, False)
            )
            self.poses[step] = (who, checked or face.checked)
        self.holding = face.signs.holding
        judged = (face.match.level, face.match.person)
        if judged != self.judged:
            self.judged, self.blinked_at, self.spoke_at = judged, -math.inf, -math.inf
        if face.signs.blinked:
            self.blinked_at = t
        if face.signs.lips_moved:
            self.spoke_at = t

    def finish(self, t: float, step: Step, checked: bool) -> None:
        who, checked_during = self.poses.pop(step, (None, False))
        if self.made and self.made[-1].step is step:  # talking is one open mouth after another
            self.made.pop()
        self.made.append(_Made(step, who if checked_during and checked else None))
        self.holding -= {step}
        self.active_at = t


@dataclass(frozen=True)
class _Trial:
    """There is one screen to prompt on, so one visit is challenged at a time."""

    visit: _Visit
    challenge: Challenge


@dataclass(frozen=True)
class _NearMiss:
    t: float
    face: Sighting
    seen_at: float


class Door:
    """One spell of being locked."""

    def __init__(self, *, must_leave: bool) -> None:
        self._must_leave = must_leave
        self._empty_since: float | None = None
        self._visits: dict[int, _Visit] = {}
        self._near_miss: _NearMiss | None = None
        self._trial: _Trial | None = None

    @property
    def progress(self) -> Progress | None:
        """None while there is no face."""
        if (trial := self._trial) and self._visits:
            return Progress(trial.challenge.steps[: trial.challenge.landed], trial.challenge.prompt)
        visit = max(self._visits.values(), key=lambda visit: visit.active_at, default=None)
        return Progress(tuple(made.step for made in visit.made)) if visit else None

    def interrupt(self) -> None:
        """Drop every attempt under way."""
        self._visits.clear()
        self._empty_since = None

    def see(
        self, seen: Observation, people: Mapping[str, Person], mode: UnlockMode, rng: Random
    ) -> list[Decision]:
        """At most an UNLOCK or a REFUSE for each face."""
        self._note_leaving(seen)
        self._note_who_stays(seen)
        decisions = []
        earlier, self._visits = self._visits, {}
        for face in seen.faces:
            visit = earlier.get(face.track) if face.signs.unbroken else None
            visit = self._visits[face.track] = visit or _Visit()
            visit.follow(seen.t, face, math.inf if mode is UnlockMode.CHALLENGE else BETWEEN_STEPS_S)
            person = people.get(face.match.person or "")
            decision = None
            if mode is UnlockMode.GESTURE:
                decision = self._gesture(seen, face, visit, person)
            elif mode is UnlockMode.HANDS_FREE and person and not self._must_leave:
                decision = self._hands_free(seen, face, visit, person)
            if decision:
                decisions.append(decision)
        if mode is not UnlockMode.CHALLENGE:
            self._trial = None
        elif decision := self._challenge(seen, people, rng):
            decisions.append(decision)
        return decisions

    def near_miss(self, t: float) -> Decision | None:
        """What to learn from a password typed at `t`."""
        miss = self._near_miss
        if miss and t - miss.t <= LEARN_WITHIN_S and t - miss.seen_at <= LEARN_SEEN_WITHIN_S:
            return Decision(Act.LEARN, Reason.PASSWORD, miss.face.match.person, miss.face.embedding)
        return None

    def _gesture(
        self, seen: Observation, face: Sighting, visit: _Visit, person: Person | None
    ) -> Decision | None:
        gesture = person.gesture if person else DEFAULT_GESTURE
        step = face.signs.step
        looking_round = gesture == DEFAULT_GESTURE and step not in gesture
        if step is None or looking_round:
            return None
        visit.finish(seen.t, step, face.checked)
        attempt = visit.made[-len(gesture) :]
        if len(attempt) < len(gesture):
            return None
        right = tuple(made.step for made in attempt) == gesture
        # The default may follow a stray smile at once. A private gesture must be made afresh.
        if right or gesture != DEFAULT_GESTURE or not visit.confirmed:
            visit.made.clear()
        if person and not right and visit.confirmed:
            return Decision(Act.REFUSE, Reason.WRONG_GESTURE, person.name)
        return self._judge(seen, face, person if right else None, attempt, Reason.GESTURE)

    def _challenge(self, seen: Observation, people: Mapping[str, Person], rng: Random) -> Decision | None:
        trial = self._trial
        faces = [face for face in seen.faces if face.at_desk or face.match.level.enrolled]
        if trial and trial.challenge.landed:
            face = next((face for face in seen.faces if self._visits[face.track] is trial.visit), None)
            if face is None:  # were this free, hiding from an awkward prompt would draw another
                self._trial = None
                return Decision(Act.REFUSE, Reason.UNCERTAIN)
        elif (face := max(faces, key=lambda face: face.match.level.enrolled, default=None)) is None:
            self._trial = None
            return None
        visit = self._visits[face.track]
        if trial is None or trial.visit is not visit:
            trial = self._trial = _Trial(visit, Challenge(seen.t, rng))
            visit.made.clear()
        if face.signs.step:
            visit.finish(seen.t, face.signs.step, face.checked)
        if (outcome := trial.challenge.see(seen.t, face.signs)) is None:
            return None
        self._trial, attempt, visit.made = None, visit.made, []
        person = people.get(face.match.person or "")
        if outcome is Outcome.IGNORED:
            return None
        if outcome is not Outcome.PASSED and person and visit.confirmed:
            reason = Reason.WRONG_GESTURE if outcome is Outcome.WRONG else Reason.MISTIMED
            return Decision(Act.REFUSE, reason, person.name)
        right = outcome is Outcome.PASSED and tuple(made.step for made in attempt) == trial.challenge.steps
        return self._judge(seen, face, person if right else None, attempt, Reason.CHALLENGE)

    def _judge(
        self, seen: Observation, face: Sighting, person: Person | None, attempt: list[_Made], reason: Reason
    ) -> Decision:
        """`person` is who the face is taken for, if the steps were the right ones."""
        if person and all(made.by == person.name for made in attempt):
            refusal = objection(seen, person)
            return Decision(Act.REFUSE if refusal else Act.UNLOCK, refusal or reason, person.name)
        if person:
            self._note_near_miss(seen, face, person)
        return Decision(
            Act.REFUSE, Reason.STRANGER if face.match.level is MatchLevel.STRANGER else Reason.UNCERTAIN
        )

    def _hands_free(
        self, seen: Observation, face: Sighting, visit: _Visit, person: Person
    ) -> Decision | None:
        if not face.checked or seen.t - min(visit.blinked_at, visit.spoke_at) > HANDS_FREE_WITHIN_S:
            return None
        if visit.confirmed != person.name:
            self._note_near_miss(seen, face, person)
            return None
        if objection(seen, person):
            return None  # blinking is no attempt
        return Decision(Act.UNLOCK, Reason.HANDS_FREE, person.name)

    def _note_leaving(self, seen: Observation) -> None:
        near = any(face.at_desk and face.match.level is not MatchLevel.STRANGER for face in seen.faces)
        if near or seen.seated:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = seen.t
        elif seen.t - self._empty_since >= LEFT_AFTER_S:
            self._must_leave = False

    def _note_near_miss(self, seen: Observation, face: Sighting, person: Person) -> None:
        allowed = not objection(seen, person)
        if allowed and face.match.level is MatchLevel.WEAK_MATCH and face.embedding is not None:
            self._near_miss = _NearMiss(seen.t, face, seen.t)
            self._note_who_stays(seen)

    def _note_who_stays(self, seen: Observation) -> None:
        """The password vouches for a face only if nobody else can have typed it."""
        miss = self._near_miss
        near = [face for face in seen.faces if face.at_desk]
        if miss and near:
            same = len(near) == 1 and near[0].track == miss.face.track
            self._near_miss = _NearMiss(miss.t, miss.face, seen.t) if same else None


def objection(seen: Observation, person: Person) -> Reason | None:
    """What forbids it even though the person has proved who they are."""
    if person.role is not Role.UNLOCK:
        return Reason.NOT_ALLOWED
    if seen.camera and not (person.camera and same_camera(person.camera, seen.camera)):
        return Reason.WRONG_CAMERA
    return None
