"""Requests that need proof of the owner. Each proof serves the one request that it was given for."""

from collections.abc import Callable
from random import Random

from bananalock.auth.attempts import AttemptFinder
from bananalock.auth.authenticator import Attempt, Authenticator, Method, Verdict
from bananalock.perception.measurements import MatchLevel, Observation, Sighting
from bananalock.reasons import Reason
from bananalock.session.events import Ask, Request

QUICK = (Ask.PAUSE, Ask.QUIT)
WATCH_S = {Method.MATCH: 4.0, Method.LIFE: 12.0}
CAMERA_PROCESS_STARTS_WITHIN_S = 2.0
PASSWORD_WITHIN_S = 60.0
"""For a proof by a lock."""


class OwnerCheck:
    """One request's search for the owner's face. It spends at most one attempt."""

    def __init__(self, t: float, request: Request, rng: Random) -> None:
        self._method = Method.MATCH if request.ask in QUICK else Method.LIFE
        self._finder = AttemptFinder(self._method, rng)
        self._asked_at = t
        self.watched_s = 0.0
        self.has_seen = False
        self._closest: tuple[Observation, Sighting] | None = None
        self._refusal: Verdict | None = None

    def overdue(self, t: float, opening_s: float) -> bool:
        limit_s = WATCH_S[self._method]
        return (
            self.watched_s >= limit_s
            or t - self._asked_at >= limit_s + opening_s + CAMERA_PROCESS_STARTS_WITHIN_S
        )

    def see(self, t: float, seen: Observation, authenticator: Authenticator) -> Verdict | None:
        """An acceptance, if this picture completes one."""
        self.has_seen = True
        for face in seen.faces:
            judged = face.at_desk and face.match.level is not MatchLevel.UNJUDGED
            if judged and (self._closest is None or _rank(face) <= _rank(self._closest[1])):
                self._closest = seen, face
        for attempt in self._finder.find(seen, authenticator.people):
            if attempt.performer:  # anyone else is judged once, at the end
                if (verdict := authenticator.judge(t, attempt)).accepted:
                    return verdict
                self._refusal = verdict
        return None

    def fail(self, t: float, authenticator: Authenticator) -> Verdict:
        if self._refusal or self._closest is None:
            return self._refusal or Verdict(False, Reason.OWNER_NOT_SEEN)
        return authenticator.judge(t, Attempt(self._method, *self._closest, None, Reason.NO_LIFE))


def _rank(face: Sighting) -> int:
    return list(MatchLevel).index(face.match.level)


class PendingRequests:
    """The requests that are waiting for their proof. `answer` is called once for each."""

    def __init__(
        self, authenticator: Authenticator, rng: Random, answer: Callable[[Request, Verdict], None]
    ) -> None:
        self._authenticator = authenticator
        self._rng = rng
        self._answer = answer
        self._checks: dict[Request, OwnerCheck] = {}
        self._password_deadlines: dict[Request, float] = {}

    def __bool__(self) -> bool:
        return bool(self._checks or self._password_deadlines)

    @property
    def needs_camera(self) -> bool:
        return bool(self._checks)

    def check_face(self, t: float, request: Request) -> None:
        self._checks[request] = OwnerCheck(t, request, self._rng)

    def await_password(self, t: float, request: Request) -> None:
        self._password_deadlines[request] = t + PASSWORD_WITHIN_S

    def watched(self, seconds: float) -> None:
        for check in self._checks.values():
            check.watched_s += seconds

    def see(self, t: float, seen: Observation) -> None:
        for request, check in list(self._checks.items()):
            if verdict := check.see(t, seen, self._authenticator):
                del self._checks[request]
                self._answer(request, verdict)

    def lock_ended(self, *, by_password: bool) -> None:
        waiting, self._password_deadlines = self._password_deadlines, {}
        for request in waiting:
            self._answer(
                request, Verdict(by_password, Reason.PASSWORD if by_password else Reason.UNKNOWN_CAUSE)
            )

    def expire(self, t: float, opening_s: float) -> None:
        for request, deadline in list(self._password_deadlines.items()):
            if t >= deadline:
                self.refuse(t, request, Reason.OWNER_NOT_SEEN)
        for request, check in list(self._checks.items()):
            if check.overdue(t, opening_s):
                self.refuse(t, request)

    def camera_broke(self, t: float) -> None:
        """A restart of the camera is worth waiting for, but not one that has never given a picture."""
        for request, check in list(self._checks.items()):
            if not check.has_seen:
                self.refuse(t, request)

    def stop_checking(self, t: float, reason: Reason) -> None:
        for request in list(self._checks):
            self.refuse(t, request, reason)

    def refuse(self, t: float, request: Request, reason: Reason | None = None) -> None:
        """A check that is cut short still spends its attempt."""
        if check := self._checks.pop(request, None):
            verdict = check.fail(t, self._authenticator)
            self._answer(request, Verdict(False, reason or verdict.reason, verdict.person))
        elif self._password_deadlines.pop(request, None):
            self._answer(request, Verdict(False, reason or Reason.OWNER_NOT_SEEN))
