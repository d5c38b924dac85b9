"""The rules for every locker: requests are confirmed, and a crash is never taken for an unlock."""

import math
import threading
import time
from collections.abc import Callable, Generator, Hashable
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

from bananalock.clock import now
from bananalock.desktop.background import RETRY_S, Background, Readable, Wait
from bananalock.desktop.protocols import DesktopError, LockerReport, LockState

CONFIRM_TIMEOUT_S = 5.0
CONFIRM_INTERVAL_S = 0.03
FADE_OUT_S = 2.0
"""A locker that input has already dismissed may read as locked for this long while it closes."""


@dataclass(frozen=True)
class Reading:
    locked: bool
    run: Hashable
    """Changes when the locker dies or restarts. An unlock counts only from the run that was locked."""
    gave_up: bool = False
    """The last request to lock has failed, so there is no point in waiting for it."""


@dataclass(frozen=True)
class Grace:
    """For how long from now input alone may end a lock."""

    seconds: float = 0.0
    warning: str | None = None
    """The setting to change, if this locker never asks for the password."""


class Driver(Protocol):
    """One kind of locker. Each method raises DesktopError if the locker is gone or silent."""

    @property
    def name(self) -> str: ...

    @property
    def can_unlock(self) -> bool: ...

    @property
    def remedy(self) -> str:
        """What to check when a lock has no effect."""

    def read(self) -> Reading:
        """Never called from two threads at once."""

    def request_lock(self, hint: str) -> None: ...

    def require_password(self, *, requested: bool) -> Grace:
        """Turn a blank screen or a grace period into a real lock if possible, and return what is left of it.

        Called once for each lock that is seen. `requested` is whether we asked for that lock.
        """

    def request_unlock(self) -> None: ...

    def changes(self, wait: Wait) -> Generator[None, None, None]:
        """Yield once listening, and again after every wait."""

    def close(self) -> None: ...


class ConfirmedLocker:
    """After a locker dies while locked, the state stays UNKNOWN until something locks again."""

    def __init__(
        self,
        driver: Driver,
        check_active: Callable[[], None] = lambda: None,
        wake: Callable[[], None] = lambda: None,
    ) -> None:
        """`check_active` runs before each unlock and may forbid it by raising. `wake` runs after it."""
        self.fault: str | None = None
        self.warning: str | None = None
        self.last_report = LockerReport.LOST
        self._driver, self._check_active, self._wake = driver, check_active, wake
        self._mutex = threading.Lock()
        self._reading: Reading | None = None
        """The latest one. None before the first, and while the locker does not answer."""
        self._failed_at = -math.inf
        self._last_locked: Reading | None = None
        self._requested: LockState | None = None
        """What we have asked for, while we wait for it."""
        self._grace_ends: float | None = None
        """On `time.monotonic()`, which stops during sleep as some lockers' grace periods do."""
        self._password_needed = False
        """Whether the current lock has been seen to outlast its grace period."""
        self._watched = False
        self._changed: Callable[[LockState], None] | None = None
        self._background = Background(self._follow, lost=self._poll)

    @property
    def name(self) -> str:
        return self._driver.name

    @property
    def can_unlock(self) -> bool:
        return self._driver.can_unlock

    def state(self) -> LockState:
        with self._mutex:
            polled = self._poll_timeout() is not None
            state = self._update()
            if not polled and self._poll_timeout() is not None:
                self._background.wake()  # so that it starts to poll
            return state

    def lock(self, hint: str) -> None:
        asked_at = now()
        with self._mutex:  # a reading that is under way may be about to time out
            has_just_failed = self._failed_at >= asked_at
        if not has_just_failed:
            self.state()
        if fault := self.fault:
            # A hung locker would obey when it recovers, perhaps long after another has been unlocked.
            raise DesktopError(fault)
        error_text = f"{self.name} did not lock the screen. {self._driver.remedy}"
        self._request(LockState.LOCKED, lambda: self._driver.request_lock(hint), error_text)

    def unlock(self) -> None:
        if not self.can_unlock:
            raise DesktopError(f"{self.name} cannot be unlocked by another program. Type your password.")
        state = self.state()
        if state is LockState.UNKNOWN:
            # A hung locker would obey when it recovers, whoever is at the desk by then.
            raise DesktopError(f"{self.name} has closed or does not answer. Type your password.")
        if state is LockState.LOCKED:
            self._check_active()
            error_text = f"{self.name} did not unlock the screen. Type your password."
            self._request(LockState.UNLOCKED, self._driver.request_unlock, error_text)
        self._wake()

    def watch(self, changed: Callable[[LockState], None]) -> None:
        self._watched = True
        self.state()
        self._changed = changed
        self._background.start()

    def close(self) -> None:
        self._watched, self._changed = False, None
        self._background.close()
        with self._mutex:
            self._driver.close()

    def _update(self) -> LockState:
        """Call it with the mutex held."""
        report = self._read()
        if report.state is not self.last_report.state:
            self.last_report = report
            if changed := self._changed:
                changed(report.state)
        return report.state

    def _read(self) -> LockerReport:
        had_contact = self._reading is not None
        try:
            reading = self._take_reading()
        except (DesktopError, OSError) as error:
            self._reading, self._grace_ends, self.fault = None, None, str(error)
            self._failed_at = now()
            return LockerReport.LOST
        self._reading, self.fault = reading, None
        same_run = self._last_locked is not None and self._last_locked.run == reading.run
        if reading.locked:
            self._last_locked = reading
            return LockerReport.LOCKED if had_contact or same_run else LockerReport.FOUND_LOCKED
        if self._last_locked is None:
            return LockerReport.UNLOCKED
        if not same_run:
            return LockerReport.LOST
        self._last_locked = None
        cause_is_known = self._password_needed or self._requested is LockState.UNLOCKED
        return LockerReport.UNLOCKED if had_contact and cause_is_known else LockerReport.DISMISSED

    def _take_reading(self) -> Reading:
        began = time.monotonic()
        reading = self._driver.read()
        is_new = self._reading is None or not self._reading.locked or self._reading.run != reading.run
        if reading.locked and self._watched and (is_new or self._grace_ends is None):
            grace = self._driver.require_password(requested=self._requested is LockState.LOCKED)
            began = time.monotonic()
            self._grace_ends, self.warning = began + grace.seconds, grace.warning
        if not reading.locked:
            self._grace_ends = None
        else:
            self._password_needed = self._grace_ends is not None and began >= self._grace_ends
        return reading

    def _request(self, wanted: LockState, send: Callable[[], None], error_text: str) -> None:
        self._requested = wanted
        try:
            send()
            deadline = now() + CONFIRM_TIMEOUT_S
            while self.state() is not wanted:
                reading = self._reading
                if now() > deadline or (wanted is LockState.LOCKED and reading and reading.gave_up):
                    raise DesktopError(self.fault or error_text)
                time.sleep(CONFIRM_INTERVAL_S)
        finally:
            self._requested = None

    def _poll_timeout(self) -> float | None:
        """No signal tells that a hung locker has recovered, or that a grace period has ended."""
        if self.fault:
            return RETRY_S
        grace_ends = self._grace_ends
        if grace_ends is None or math.isinf(grace_ends) or self._password_needed:
            return None
        return min(grace_ends - time.monotonic(), RETRY_S)

    def _poll(self) -> None:
        with self._mutex:
            self._update()

    def _follow(self, wait: Wait) -> None:
        def wait_or_poll(*sources: Readable, timeout: float | None = None) -> list[Readable]:
            return wait(*sources, timeout=self._poll_timeout() if timeout is None else timeout)

        with closing(self._driver.changes(wait_or_poll)) as changes:
            for _ in changes:
                self._poll()
