"""One spell from the decision to lock until the desktop is open again."""

import math
from dataclasses import dataclass

from bananalock.perception.measurements import Observation
from bananalock.reasons import Reason
from bananalock.session.unlock import Door

OUR_UNLOCK_WITHIN_S = 15.0
RETRY_S = 3.0
LONGEST_RETRY_S = 27.0
TRIES = 3


@dataclass
class Lock:
    since: float
    reason: Reason
    door: Door
    somebody_at: float
    confirmed: bool = False
    failures: int = 0
    retry_at: float = math.inf
    unlocking: bool = False
    unlock_asked_at: float = -math.inf
    lock_again: Reason | None = None
    """A reason to lock that came while an unlock was on its way."""
    password_only: Reason | None = None
    owner_seen_at: float = -math.inf

    @property
    def failing(self) -> bool:
        """It has been tried, and the desk is still open."""
        return self.failures > 0

    def took_effect(self) -> None:
        self.confirmed, self.failures, self.retry_at = True, 0, math.inf

    def failed(self, t: float) -> None:
        self.failures += 1
        self.retry_at = t + min(RETRY_S * self.failures, LONGEST_RETRY_S)

    def lost(self) -> None:
        self.confirmed = self.unlocking = False
        self.door.interrupt()

    def saw(self, t: float, seen: Observation) -> None:
        if seen.faces:
            self.somebody_at = t
        if any(face.match.level.enrolled for face in seen.faces) and not seen.frozen:
            self.owner_seen_at = t

    def worth_retrying(self, t: float) -> bool:
        """Not if it would now shut out the owner, who is back, unless they asked for it."""
        meant = self.reason in (Reason.ASKED, Reason.SLEEP) and self.failures < TRIES
        return meant or t - self.owner_seen_at > RETRY_S

    def opened_by_us(self, t: float) -> bool:
        """An unlock soon after we asked for one is never taken for the password."""
        return t - self.unlock_asked_at <= OUR_UNLOCK_WITHIN_S
