"""Who tried the locked desk while the owner was away. What may have been the owner is never reported."""

import math
from dataclasses import dataclass

from bananalock.perception.measurements import MatchLevel, Observation
from bananalock.reasons import Reason
from bananalock.session.events import Act, AwayReport, Decision

SITS_DOWN_S = 3.0
"""Passing by takes less."""
LONGEST_STEP_S = 1.0
VISIT_ENDS_AFTER_S = 60.0
SWAP_S = 3.0
"""The owner who is recognised sooner than this after a stranger may have been that stranger."""
OWNER_STAYS_S = 10.0
"""For this long after the owner is seen, a wrong password is theirs: they look down to type."""
REPORTED_REFUSALS = (Reason.STRANGER, Reason.FAKE)


@dataclass
class _Visit:
    active_at: float
    stranger_at: float = -math.inf
    stranger_s: float = 0.0
    refusals: int = 0
    wrong_passwords: int = 0
    track: int | None = None

    @property
    def sat_down(self) -> bool:
        return self.stranger_s >= SITS_DOWN_S


class Visits:
    """Lasts for one lock."""

    def __init__(self, t: float, *, stranger_there: bool) -> None:
        self._others: list[_Visit] = []
        self._visit = _Visit(t, t, SITS_DOWN_S) if stranger_there else None
        self._owner_at = -math.inf

    def see(self, t: float, seen: Observation) -> list[Decision]:
        faces = [face for face in seen.faces if face.at_desk and face.animate and not seen.frozen]
        if owners := {face.track for face in faces if face.match.level.enrolled and face.live is not False}:
            visit = self._ongoing(t)
            if visit and visit.sat_down and t - visit.stranger_at >= SWAP_S and visit.track not in owners:
                self._others.append(visit)
            self._visit, self._owner_at = None, t
        elif stranger := next((face for face in faces if face.match.level is MatchLevel.STRANGER), None):
            visit = self._active(t)
            sat_down, step_s = visit.sat_down, t - visit.stranger_at
            if step_s <= LONGEST_STEP_S:
                visit.stranger_s += step_s
            visit.stranger_at, visit.track = t, stranger.track
            if visit.sat_down and not sat_down:
                return [Decision(Act.VISITOR, Reason.STRANGER)]
        elif faces and (visit := self._ongoing(t)):
            visit.active_at = t
        return []

    def refused(self, t: float, reason: Reason) -> None:
        if reason in REPORTED_REFUSALS:
            self._active(t).refusals += 1

    def wrong_password(self, t: float) -> None:
        visit = self._ongoing(t)
        if t - self._owner_at > OWNER_STAYS_S or (visit and visit.sat_down):
            self._active(t).wrong_passwords += 1

    def report(self, t: float, *, by_owner: bool) -> list[Decision]:
        """`by_owner` says that the lock was ended by the owner, so that the last visit was theirs."""
        last = self._ongoing(t)
        visits = [*self._others, last] if last and not by_owner else self._others
        report = AwayReport(
            sum(visit.sat_down for visit in visits),
            sum(visit.refusals for visit in visits),
            sum(visit.wrong_passwords for visit in visits),
        )
        return [] if report == AwayReport() else [Decision(Act.REPORT, Reason.STRANGER, report=report)]

    def _ongoing(self, t: float) -> _Visit | None:
        if self._visit and t - self._visit.active_at >= VISIT_ENDS_AFTER_S:
            self._others.append(self._visit)
            self._visit = None
        return self._visit

    def _active(self, t: float) -> _Visit:
        visit = self._visit = self._ongoing(t) or _Visit(t)
        visit.active_at = t
        return visit
