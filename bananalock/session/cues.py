"""How a locked desk answers the person at it, and why their face did not unlock it."""

import math
from collections.abc import Sequence

from bananalock.auth.authenticator import Attempt, Authenticator, Method, restriction
from bananalock.desktop.protocols import Sound
from bananalock.perception.measurements import MatchLevel, Observation, Place, Sighting
from bananalock.perception.steps import DEFAULT_GESTURE, Step
from bananalock.reasons import Reason
from bananalock.session.events import Act, Decision

GREET_AFTER_S = 10.0
"""The owner is greeted on being seen, or touching a key, after this long without."""
EXPLAIN_WITHIN_S = 30.0
"""What happened longer before the password is no longer the reason for it."""
NEAREST_MISS_FIRST = (
    *(Reason.FAKE, Reason.NOT_ALLOWED, Reason.WRONG_CAMERA, Reason.NO_GESTURE, Reason.NO_LIFE),
    *(Reason.UNCERTAIN, Reason.TOO_DARK, Reason.NO_FACE),
)


def _cue(sound: Sound | None, reason: Reason) -> Decision:
    return Decision(Act.CUE, reason, sound=sound)


class Cues:
    """Lasts for one lock."""

    def __init__(self, t: float, *, owner_there: bool) -> None:
        """Someone who locks the desk themselves is not greeted on their way out."""
        self._greeted_at = t if owner_there else -math.inf
        self._input_at = t
        self._held: set[tuple[int, Step]] = set()
        self._password_reason: Reason | None = None
        self._refusal: tuple[float, Reason] | None = None
        self._missed_at: dict[Reason, float] = {}

    def see(
        self,
        t: float,
        seen: Observation,
        method: Method,
        authenticator: Authenticator,
        verdicts: Sequence[Decision],
    ) -> list[Decision]:
        """`verdicts` are the refusals or the unlock that this picture brought."""
        faces = [face for face in seen.faces if face.place is not Place.SCENERY and not seen.frozen]
        misses = {_miss(seen, face, method, authenticator) for face in faces if face.at_desk}
        for miss in misses or [Reason.TOO_DARK if seen.dark else Reason.NO_FACE]:
            self._missed_at[miss] = t
        earlier, self._held = self._held, _held_steps(faces, method, authenticator)
        greet = False
        if misses & {Reason.NO_GESTURE, Reason.NO_LIFE}:
            greet, self._greeted_at = t - self._greeted_at >= GREET_AFTER_S, t
        if verdicts and verdicts[-1].act is Act.REFUSE:
            self._refusal = t, verdicts[-1].reason
            return [] if authenticator.counters.exhausted else [_cue(Sound.REFUSED, verdicts[-1].reason)]
        if verdicts:
            return []
        if greet:
            return [_cue(Sound.SEEN, Reason.SEEN)]
        return [_cue(Sound.STEP, Reason.STEP)] if self._held - earlier else []

    def password_needed(self, reason: Reason | None, input_at: float | None) -> list[Decision]:
        """It sounds when someone is there to hear: after their last attempt, or at their first key."""
        touched_at = self._input_at if input_at is None else max(input_at, self._input_at)
        arrived, self._input_at = touched_at - self._input_at >= GREET_AFTER_S, touched_at
        earlier, self._password_reason = self._password_reason, reason
        if reason in (None, Reason.UNLOCK_OFF) or not (arrived or earlier is None):
            return []
        assert reason
        heard = arrived or (reason is Reason.TOO_MANY_ATTEMPTS and self._refusal is not None)
        return [_cue(Sound.PASSWORD if heard else None, reason)]

    def why_password(self, t: float, *, camera_busy: bool) -> Reason | None:
        """None if the user chose the password themselves."""
        if self._password_reason:
            return (
                None if self._password_reason in (Reason.UNLOCK_OFF, Reason.ASKED) else self._password_reason
            )
        if self._refusal and t - self._refusal[0] <= EXPLAIN_WITHIN_S:
            return self._refusal[1]
        if camera_busy:
            return Reason.CAMERA_BUSY
        recent = {miss for miss, at in self._missed_at.items() if t - at <= EXPLAIN_WITHIN_S}
        return next((miss for miss in NEAREST_MISS_FIRST if miss in recent), Reason.NO_PICTURE)


def _miss(seen: Observation, face: Sighting, method: Method, authenticator: Authenticator) -> Reason:
    """What stands between this face and an unlock."""
    person = authenticator.people.get(face.match.person or "")
    if person is None or face.match.level is not MatchLevel.STRONG_MATCH:
        return Reason.UNCERTAIN
    if face.live is False:
        return Reason.FAKE
    lacking = Reason.NO_LIFE if method is Method.HANDS_FREE else Reason.NO_GESTURE
    forbidden = restriction(Attempt(method, seen, face, person.name), person)
    return forbidden or (lacking if face.animate else Reason.NO_FACE)


def _held_steps(
    faces: Sequence[Sighting], method: Method, authenticator: Authenticator
) -> set[tuple[int, Step]]:
    """Right or wrong, so that the sound does not tell which. The standard gesture ignores turns."""
    held = set()
    for face in faces if method is not Method.HANDS_FREE else ():
        if person := authenticator.people.get(face.match.person or ""):
            any_step = method is Method.CHALLENGE or person.gesture != DEFAULT_GESTURE
            held |= {(face.track, step) for step in face.signs.held if any_step or step in DEFAULT_GESTURE}
    return held
