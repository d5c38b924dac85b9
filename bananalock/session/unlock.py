"""What happens at a locked desk: attempts go to the authenticator, and a near miss is kept for learning."""

from dataclasses import dataclass, replace
from random import Random

from bananalock.auth.attempts import AttemptFinder, Progress
from bananalock.auth.authenticator import Attempt, Authenticator, Method, restriction
from bananalock.auth.completion import Appearance
from bananalock.perception.measurements import MatchLevel, Observation, Place, SeatState, Sighting
from bananalock.reasons import Reason
from bananalock.session.cues import Cues
from bananalock.session.events import Act, Decision
from bananalock.session.visits import Visits
from bananalock.settings.schema import UnlockMode

METHODS = {
    UnlockMode.GESTURE: Method.GESTURE,
    UnlockMode.CHALLENGE: Method.CHALLENGE,
    UnlockMode.HANDS_FREE: Method.HANDS_FREE,
}
LEFT_AFTER_S = 2.0
LEARN_WITHIN_S = 30.0
LEARN_SEEN_WITHIN_S = 3.0


@dataclass(frozen=True)
class _NearMiss:
    t: float
    face: Sighting
    seen_at: float


class UnlockPolicy:
    """Lasts for one lock."""

    def __init__(self, t: float, rng: Random, reason: Reason) -> None:
        """`reason` is why it locked."""
        self.somebody_at = t
        self._rng = rng
        self.must_leave = reason is Reason.ASKED
        """Hands-free waits until the desk has been empty, or it would undo the lock."""
        self.cues = Cues(t, owner_there=reason is Reason.ASKED)
        self.visits = Visits(t, stranger_there=reason is Reason.STRANGER)
        self._empty_since: float | None = None
        self._finder = AttemptFinder(Method.GESTURE, rng)
        self._near_miss: _NearMiss | None = None

    @property
    def progress(self) -> Progress | None:
        return self._finder.progress

    def interrupt(self) -> None:
        self._finder.interrupt()
        self._empty_since = None

    def see(
        self, t: float, seen: Observation, mode: UnlockMode, authenticator: Authenticator
    ) -> list[Decision]:
        """An UNLOCK comes last. Nothing else in BananaLock makes an UNLOCK."""
        if any(face.place is not Place.SCENERY for face in seen.faces):
            self.somebody_at = t
        self._note_leaving(seen)
        visitors, decisions = self.visits.see(t, seen), []
        for attempt in self._attempts(seen, METHODS[mode], authenticator):
            verdict = authenticator.judge(t, attempt)
            decisions.append(
                Decision(Act.UNLOCK if verdict.accepted else Act.REFUSE, verdict.reason, verdict.person)
            )
            if verdict.accepted:
                break
            self.visits.refused(t, verdict.reason)
            self._note_near_miss(attempt, authenticator)
        self._note_who_stays(seen)
        return [*visitors, *self.cues.see(t, seen, METHODS[mode], authenticator, decisions), *decisions]

    def owner_is_back(self, t: float, seen: Observation, authenticator: Authenticator) -> bool:
        """For a lock that failed: whether a live, strongly matched owner is at the desk."""
        attempts = self._attempts(seen, Method.LIFE, authenticator)
        return any(authenticator.judge(t, attempt).accepted for attempt in attempts)

    def lesson(self, t: float) -> Decision | None:
        """What to learn from a password typed at `t`."""
        miss = self._near_miss
        recent = miss and t - miss.t <= LEARN_WITHIN_S and t - miss.seen_at <= LEARN_SEEN_WITHIN_S
        if miss and recent and miss.face.embedding is not None:
            return Decision(
                Act.LEARN,
                Reason.PASSWORD,
                miss.face.match.person,
                Appearance(miss.face.embedding, None, None),
            )
        return None

    def _attempts(self, seen: Observation, method: Method, authenticator: Authenticator) -> list[Attempt]:
        if self._finder.method is not method:
            self._finder = AttemptFinder(method, self._rng)
        attempts = self._finder.find(seen, authenticator.people)
        return [] if method is Method.HANDS_FREE and self.must_leave else attempts

    def _note_leaving(self, seen: Observation) -> None:
        near = any(face.at_desk and face.match.level is not MatchLevel.STRANGER for face in seen.faces)
        if near or seen.seat is SeatState.OCCUPIED:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = seen.t
        elif seen.t - self._empty_since >= LEFT_AFTER_S:
            self.must_leave = False

    def _note_near_miss(self, attempt: Attempt, authenticator: Authenticator) -> None:
        face = attempt.face
        person = authenticator.people.get(face.match.person or "")
        nearly = face.match.level is MatchLevel.WEAK_MATCH and face.live is not False
        if person and nearly and not attempt.flaw and not restriction(attempt, person):
            self._near_miss = _NearMiss(attempt.seen.t, face, attempt.seen.t)

    def _note_who_stays(self, seen: Observation) -> None:
        """The password confirms a face only if nobody else can have typed it."""
        miss = self._near_miss
        near = [face for face in seen.faces if face.at_desk]
        if miss and near:
            alone = len(near) == 1 and near[0].track == miss.face.track
            self._near_miss = replace(miss, seen_at=seen.t) if alone else None
