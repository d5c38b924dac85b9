"""Finds attempts in a stream of observations. It accepts nobody: the authenticator judges each one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from bananalock.auth.authenticator import Attempt, Method
from bananalock.auth.challenge import Challenge, Outcome
from bananalock.auth.people import Person
from bananalock.auth.track_history import LifeSigns, MadeStep, TrackHistory
from bananalock.perception.measurements import MatchLevel, Observation, Sighting
from bananalock.perception.steps import BETWEEN_STEPS_S, DEFAULT_GESTURE, Step
from bananalock.reasons import Reason

SIGNS_WITHIN_S = 10.0
"""A blink and lip motion count together within this, and are at most one attempt in this time."""
CHALLENGE_FLAWS = {
    Outcome.WRONG: Reason.WRONG_GESTURE,
    Outcome.EARLY: Reason.MISTIMED,
    Outcome.LATE: Reason.MISTIMED,
}


@dataclass(frozen=True)
class Progress:
    """How far the face at the locked desk has come. It tells nothing about whose face that is."""

    landed: tuple[Step, ...] = ()
    prompt: Step | None = None


@dataclass
class _Prompted:
    """There is one screen to prompt on, so one track is challenged at a time."""

    history: TrackHistory
    challenge: Challenge
    face: Sighting


class AttemptFinder:
    def __init__(self, method: Method, rng: Random, *, prompt_at_once: bool = False) -> None:
        """With `prompt_at_once`, a challenge waits only before its later prompts."""
        self.method = method
        self._rng, self._prompt_at_once = rng, prompt_at_once
        self._histories: dict[int, TrackHistory] = {}
        self._prompted: _Prompted | None = None

    @property
    def progress(self) -> Progress | None:
        """None while there is no face."""
        if self._prompted and self._histories:
            challenge = self._prompted.challenge
            return Progress(challenge.steps[: challenge.landed], challenge.prompt)
        latest = max(self._histories.values(), key=lambda history: history.stepped_at, default=None)
        return Progress(tuple(made.step for made in latest.steps)) if latest else None

    def interrupt(self) -> None:
        """Drop whatever is under way."""
        self._histories.clear()

    def find(self, seen: Observation, people: Mapping[str, Person]) -> list[Attempt]:
        earlier, self._histories = self._histories, {}
        for face in seen.faces:
            history = (earlier.get(face.track) if face.signs.unbroken else None) or TrackHistory()
            history.follow(seen.t, face, math.inf if self.method is Method.CHALLENGE else BETWEEN_STEPS_S)
            if seen.frozen:
                history.signs, history.signs_as_person = LifeSigns(), LifeSigns()
            self._histories[face.track] = history
        match self.method:
            case Method.GESTURE:
                found = [self._gesture(seen, face, people) for face in seen.faces]
            case Method.CHALLENGE:
                found = [self._challenge(seen)]
            case Method.HANDS_FREE | Method.LIFE:
                found = [self._signs_of_life(seen, face) for face in seen.faces]
            case Method.MATCH:
                found = [self._match(seen, face) for face in seen.faces]
        return [attempt for attempt in found if attempt]

    def _gesture(self, seen: Observation, face: Sighting, people: Mapping[str, Person]) -> Attempt | None:
        history, person = self._histories[face.track], people.get(face.match.person or "")
        gesture = person.gesture if person else DEFAULT_GESTURE
        step = face.signs.step
        looking_round = gesture == DEFAULT_GESTURE and step not in gesture
        if step is None or looking_round:
            return None
        history.finish(seen.t, step, face)
        steps = history.steps[-len(gesture) :]
        if face.signs.too_few_frames:  # the rest of the gesture may not even be seen, so say so now
            history.steps.clear()
            if not person or seen.t - history.attempted_at < SIGNS_WITHIN_S:
                return None
            history.attempted_at = seen.t
            return self._of_steps(seen, face, steps, None)
        if len(steps) < len(gesture):
            return None
        right = tuple(made.step for made in steps) == gesture
        # The default gesture may follow a stray smile at once. A private one must be made afresh.
        if right or gesture != DEFAULT_GESTURE or not history.person:
            history.steps.clear()
        return self._of_steps(seen, face, steps, None if right else Reason.WRONG_GESTURE)

    def _challenge(self, seen: Observation) -> Attempt | None:
        prompted = self._prompted
        if prompted and prompted.challenge.landed:
            face = next(
                (face for face in seen.faces if self._histories[face.track] is prompted.history), None
            )
            if face is None:  # leaving mid-challenge counts as an attempt, or one could re-roll the prompts
                self._prompted = None
                return Attempt(self.method, seen, prompted.face, None)
        elif (face := max(filter(_takes_part, seen.faces), key=_prompt_order, default=None)) is None:
            self._prompted = None
            return None
        history = self._histories[face.track]
        if prompted is None or prompted.history is not history:
            challenge = Challenge(seen.t, self._rng, prompt_at_once=self._prompt_at_once)
            prompted = self._prompted = _Prompted(history, challenge, face)
            history.steps.clear()
        prompted.face = face
        if face.signs.step:
            history.finish(seen.t, face.signs.step, face)
        if (outcome := prompted.challenge.see(seen.t, face.signs)) is None:
            return None
        self._prompted, steps, history.steps = None, history.steps, []
        if outcome is Outcome.IGNORED:
            return None
        if outcome is Outcome.PASSED and tuple(made.step for made in steps) != prompted.challenge.steps:
            return Attempt(self.method, seen, face, None)
        return self._of_steps(seen, face, steps, CHALLENGE_FLAWS.get(outcome))

    def _of_steps(
        self, seen: Observation, face: Sighting, steps: Sequence[MadeStep], flaw: Reason | None
    ) -> Attempt:
        performers = {made.by for made in steps}
        if any(made.too_few_frames for made in steps):
            flaw = Reason.TOO_FEW_FRAMES
        return Attempt(self.method, seen, face, performers.pop() if len(performers) == 1 else None, flaw)

    def _signs_of_life(self, seen: Observation, face: Sighting) -> Attempt | None:
        history = self._histories[face.track]
        signs = history.signs_as_person if history.person else history.signs
        shown_at = (
            min(signs.blinked_at, signs.spoke_at) if self.method is Method.HANDS_FREE else signs.alive_at
        )
        complete = seen.t - shown_at <= SIGNS_WITHIN_S and seen.t - history.attempted_at >= SIGNS_WITHIN_S
        if not (complete and face.checked and _takes_part(face)) or face.match.level is MatchLevel.UNJUDGED:
            return None
        history.signs, history.signs_as_person, history.attempted_at = LifeSigns(), LifeSigns(), seen.t
        return Attempt(self.method, seen, face, history.person)

    def _match(self, seen: Observation, face: Sighting) -> Attempt | None:
        person = self._histories[face.track].person
        ready = person and face.checked and face.at_desk and face.animate
        return Attempt(self.method, seen, face, person) if ready else None


def _takes_part(face: Sighting) -> bool:
    """People in the background make no attempts."""
    return face.at_desk or (face.match.level.enrolled and face.animate)


def _prompt_order(face: Sighting) -> tuple[bool, bool]:
    return face.match.level.enrolled, face.animate
