"""The state of the desktop's lock, and who opened it."""

import math
from enum import Enum, auto

from bananalock.desktop.protocols import LockerReport
from bananalock.reasons import Reason

RETRY_S = 3.0
LONGEST_RETRY_S = 27.0
TRIES_WHEN_MEANT = 3
MEANT = (Reason.ASKED, Reason.SLEEP, Reason.SWITCHED)
"""Locks that do not depend on who is in view."""


class Phase(Enum):
    OPEN = auto()
    LOCKING = auto()
    """A lock has been asked for, and the desktop has not yet confirmed it."""
    FAILED = auto()
    """It did not lock, and is being tried again."""
    LOCKED = auto()
    UNLOCKING = auto()
    """A face was accepted, and the desktop has not yet confirmed the unlock."""


class Opener(Enum):
    FACE = auto()
    PASSWORD = auto()
    UNKNOWN = auto()


class Lock:
    def __init__(self) -> None:
        self.phase = Phase.OPEN
        self.reason = Reason.ASKED
        self.since = -math.inf
        self.retry_at = math.inf
        self.lock_again: Reason | None = None
        """A reason to lock that came while an unlock could still land."""
        self._failures = 0
        self._unlock_sent = False
        """A locker may obey at any time, long after it has been given up on."""
        self._was_locked = False

    @property
    def locked(self) -> bool:
        return self.phase in (Phase.LOCKED, Phase.UNLOCKING)

    @property
    def may_give_up(self) -> bool:
        """Not a lock that was lost, since the screen may still be locked."""
        tried_enough = self.reason not in MEANT or self._failures >= TRIES_WHEN_MEANT
        return self.phase is Phase.FAILED and tried_enough and not self._was_locked

    def request(self, t: float, reason: Reason) -> bool:
        """Returns whether the desktop must be told."""
        if self._unlock_sent:
            self.lock_again = reason
        if self.phase is Phase.OPEN:
            self._begin(t, reason)
        elif not self.locked and reason in MEANT and not self._was_locked:
            self.reason, self._failures = reason, 0
        return self.phase is not Phase.LOCKED

    def confirm(self, t: float, reason: Reason) -> None:
        """The screen is locked. `reason` applies if we had not asked for it."""
        if self.phase is Phase.OPEN:
            self._begin(t, reason)
        if not self.locked:
            self.phase, self.retry_at, self._failures, self._was_locked = Phase.LOCKED, math.inf, 0, True

    def lost(self) -> None:
        self.phase = Phase.LOCKING

    def lock_failed(self, t: float) -> None:
        if self.phase in (Phase.LOCKING, Phase.FAILED):
            self._failures += 1
            self.phase, self.retry_at = Phase.FAILED, t + min(RETRY_S * self._failures, LONGEST_RETRY_S)

    def take_retry(self, t: float) -> bool:
        if due := t >= self.retry_at:
            self.retry_at = math.inf
        return due

    def give_up(self) -> None:
        self.phase, self.retry_at, self._unlock_sent = Phase.OPEN, math.inf, False

    def unlock(self) -> None:
        self.phase, self._unlock_sent, self.lock_again = Phase.UNLOCKING, True, None

    def unlock_failed(self) -> None:
        if self.phase is Phase.UNLOCKING:
            self.phase = Phase.LOCKED

    def opened(self, report: LockerReport) -> Opener:
        if self.phase is Phase.UNLOCKING:
            opener = Opener.FACE
        elif report is LockerReport.UNLOCKED and not self._unlock_sent:
            opener = Opener.PASSWORD
        else:
            opener = Opener.UNKNOWN
        self.phase, self._unlock_sent = Phase.OPEN, False
        return opener

    def _begin(self, t: float, reason: Reason) -> None:
        self.phase, self.reason, self.since = Phase.LOCKING, reason, t
        self.lock_again, self._failures, self._was_locked = None, 0, False
