"""What holds for every locker: requests are confirmed, and a lost lock is never taken for an unlock."""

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


@dataclass(frozen=True)
class Reading:
    locked: bool
    run: Hashable
    """Changes when the locker dies or restarts. Only the run that was locked can vouch for an unlock."""
    gave_up: bool = False
    """The last request to lock has failed, so there is no point in waiting for it."""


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

    def request_unlock(self) -> None: ...

    def show_hint(self, hint: str) -> None:
        """Called once locked, for a locker that cannot take the hint with the request."""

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
        self.last_report = LockerReport.LOST
        self._driver, self._check_active, self._wake = driver, check_active, wake
        self._mutex = threading.Lock()
        self._reading: Reading | None = None
        """The latest one. None before the first, and while the locker does not answer."""
        self._last_locked: Reading | None = None
        self._changed: Callable[[LockState], None] | None = None
        self._background = Background(self._follow, lost=self.state)

    @property
    def name(self) -> str:
        return self._driver.name

    @property
    def can_unlock(self) -> bool:
        return self._driver.can_unlock

    def state(self) -> LockState:
        with self._mutex:
            had_fault = self.fault is not None
            report = self._read()
            if report.state is not self.last_report.state:
                self.last_report = report
                if changed := self._changed:
                    changed(report.state)
            if self.fault and not had_fault:
                self._background.nudge()  # so that it starts to poll
            return report.state

    def lock(self, hint: str) -> None:
        self.state()
        if fault := self.fault:
            # A hung locker would obey when it recovers, perhaps long after another has been unlocked.
            raise DesktopError(fault)
        self._driver.request_lock(hint)
        self._confirm(LockState.LOCKED, f"{self.name} did not lock the screen. {self._driver.remedy}")
        self._driver.show_hint(hint)

    def unlock(self) -> None:
        if not self.can_unlock:
            raise DesktopError(f"{self.name} cannot be unlocked by another program. Type your password.")
        state = self.state()
        if state is LockState.UNKNOWN:
            # A hung locker would obey when it recovers, whoever is at the desk by then.
            raise DesktopError(f"{self.name} has gone or does not answer. Type your password.")
        if state is LockState.LOCKED:
            self._check_active()
            self._driver.request_unlock()
            self._confirm(LockState.UNLOCKED, f"{self.name} did not unlock the screen. Type your password.")
        self._wake()

    def watch(self, changed: Callable[[LockState], None]) -> None:
        self.state()
        self._changed = changed
        self._background.start()

    def close(self) -> None:
        self._changed = None
        self._background.close()
        with self._mutex:
            self._driver.close()

    def _read(self) -> LockerReport:
        had_contact = self._reading is not None
        try:
            reading = self._driver.read()
        except (DesktopError, OSError) as error:
            self._reading, self.fault = None, str(error)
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
        return LockerReport.UNLOCKED if had_contact else LockerReport.DISMISSED

    def _confirm(self, wanted: LockState, complaint: str) -> None:
        deadline = now() + CONFIRM_TIMEOUT_S
        while self.state() is not wanted:
            reading = self._reading
            if now() > deadline or (wanted is LockState.LOCKED and reading and reading.gave_up):
                raise DesktopError(self.fault or complaint)
            time.sleep(CONFIRM_INTERVAL_S)

    def _follow(self, wait: Wait) -> None:
        def wait_or_poll(*sources: Readable, timeout: float | None = None) -> list[Readable]:
            # No signal tells that a hung locker has recovered.
            return wait(*sources, timeout=RETRY_S if self.fault and timeout is None else timeout)

        with closing(self._driver.changes(wait_or_poll)) as changes:
            for _ in changes:
                self.state()
