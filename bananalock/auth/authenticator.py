"""The one rule that accepts or refuses a face, for unlocking, `verify` and proof of the owner alike."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto

from bananalock.auth.counters import Counters
from bananalock.auth.people import Person, Role
from bananalock.camera.device import same_camera
from bananalock.perception.measurements import MatchLevel, Observation, Sighting
from bananalock.reasons import Reason

OLDEST_PICTURE_S = 0.5

FAILURES = (Reason.STRANGER, Reason.WRONG_GESTURE, Reason.MISTIMED, Reason.NO_LIFE, Reason.FAKE)
"""These refusals spend the small allowance, and `Reason.UNCERTAIN` the larger one."""


class Method(Enum):
    """What a face has to show."""

    GESTURE = auto()
    CHALLENGE = auto()
    HANDS_FREE = auto()
    """A blink and lip motion."""
    LIFE = auto()
    """A blink or lip motion."""
    MATCH = auto()
    """Only that it is at the desk and moves."""


UNLOCK_REASONS = {
    Method.GESTURE: Reason.GESTURE,
    Method.CHALLENGE: Reason.CHALLENGE,
    Method.HANDS_FREE: Reason.HANDS_FREE,
}
"""The other methods serve only an open desk."""


@dataclass(frozen=True)
class Attempt:
    method: Method
    seen: Observation
    face: Sighting
    """With `seen`, the picture that completed it."""
    performer: str | None
    """Who was a strong match from start to end on one unbroken track, checked at every step."""
    flaw: Reason | None = None
    """What was wrong with the steps or signs themselves."""


@dataclass(frozen=True)
class Verdict:
    accepted: bool
    reason: Reason
    person: str | None = None


class Authenticator:
    def __init__(self, people: Iterable[Person], counters: Counters) -> None:
        self.people = {person.name: person for person in people}
        self.counters = counters

    def judge(self, t: float, attempt: Attempt) -> Verdict:
        """Counts a refusal against the attempt limits."""
        strong = attempt.face.match.level is MatchLevel.STRONG_MATCH
        person = self.people.get(attempt.face.match.person or "") if strong else None
        refusal = self._refusal(t, attempt, person)
        counters = self.counters
        if refusal in FAILURES:
            self.counters = replace(counters, failures=counters.failures + 1)
        elif refusal is Reason.UNCERTAIN:
            self.counters = replace(counters, doubts=counters.doubts + 1)
        elif refusal is None and attempt.method is not Method.MATCH:  # a photo can pass that one
            self.counters = replace(counters, failures=0, doubts=0)
        name = person.name if person and refusal is not Reason.UNCERTAIN else None
        return Verdict(refusal is None, refusal or UNLOCK_REASONS.get(attempt.method, Reason.FACE), name)

    def _refusal(self, t: float, attempt: Attempt, person: Person | None) -> Reason | None:
        if self.counters.exhausted:
            return Reason.TOO_MANY_ATTEMPTS
        if attempt.flaw is Reason.TOO_FEW_FRAMES:  # the camera's fault, and nobody's attempt
            return attempt.flaw
        if person is None:
            return Reason.STRANGER if attempt.face.match.level is MatchLevel.STRANGER else Reason.UNCERTAIN
        if attempt.face.live is False:
            return Reason.FAKE
        if attempt.flaw:
            return attempt.flaw
        if attempt.performer != person.name or not attempt.face.checked:
            return Reason.UNCERTAIN
        if attempt.seen.frozen or not 0 <= t - attempt.seen.t <= OLDEST_PICTURE_S:
            return Reason.OLD_PICTURE
        return restriction(attempt, person)


def restriction(attempt: Attempt, person: Person) -> Reason | None:
    """What forbids it even if the face is certainly this person's."""
    if person.role is not Role.UNLOCK:
        return Reason.NOT_ALLOWED
    if (camera := attempt.seen.camera) is None:
        return None
    if not person.cameras:  # enrolled from files, and not yet seen at an open desk
        return Reason.WRONG_CAMERA if attempt.method in UNLOCK_REASONS else None
    return None if any(same_camera(stored, camera) for stored in person.cameras) else Reason.WRONG_CAMERA
