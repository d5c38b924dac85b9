"""What holds for every locker: requests are confirmed, and a lost lock is never taken for an unlock."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Hashable
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

from bananalock.clock import now
from bananalock.desktop.background import RETRY_S, Background, Readable, Wait
from bananalock.desktop.protocols import DesktopError, LockState

if sys.platform == "linux":
    from bananalock.desktop.linux import logind
    from bananalock.desktop.linux.wake import wake_display

CONFIRM_TIMEOUT_S = 5.0
CONFIRM_INTERVAL_S = 0.03


@dataclass(frozen=True)
class Reading:
    locked: bool
    run: Hashable
    """Changes when the locker dies or restarts. Only the run that was locked can vouch for an unlock."""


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

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        if sys.platform == "linux":
            self._session = logind.our_session()
        self._mutex = threading.Lock()
        self._state: LockState | None = None
        self._last_locked: Reading | None = None
        self._fault: DesktopError | None = None
        self._changed: Callable[[LockState], None] | None = None
        self._unreported: deque[LockState] = deque()
        self._background = Background(self._follow, lost=self._report)

    @property
    def name(self) -> str:
        return self._driver.name

    @property
    def can_unlock(self) -> bool:
        return self._driver.can_unlock

    def state(self) -> LockState:
        with self._mutex:
            state = self._read()
            if state is not self._state and self._changed is not None:
                self._unreported.append(state)
                self._background.nudge()
            self._state = state
            return state

    def lock(self, hint: str) -> None:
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
            self._check_has_screen()
            self._driver.request_unlock()
            self._confirm(LockState.UNLOCKED, f"{self.name} did not unlock the screen. Type your password.")
        if sys.platform == "linux":
            wake_display()

    def watch(self, changed: Callable[[LockState], None]) -> None:
        self.state()
        self._changed = changed
        self._background.start()

    def close(self) -> None:
        self._changed = None
        self._background.close()
        with self._mutex:
            self._driver.close()

    def _check_has_screen(self) -> None:
        if sys.platform == "linux":
            self._session = self._session or logind.our_session()
            if self._session is not None and not logind.flag(self._session, "Active"):
                raise DesktopError("Another session has the screen. Switch back to yours to unlock it.")

    def _read(self) -> LockState:
        try:
            reading = self._driver.read()
        except DesktopError as fault:
            self._fault = fault
            return LockState.UNKNOWN
        self._fault = None
        if reading.locked:
            self._last_locked = reading
            return LockState.LOCKED
        if self._last_locked is not None and self._last_locked.run != reading.run:
            return LockState.UNKNOWN
        self._last_locked = None
        return LockState.UNLOCKED

    def _confirm(self, wanted: LockState, complaint: str) -> None:
        deadline = now() + CONFIRM_TIMEOUT_S
        while self.state() is not wanted:
            if now() > deadline:
                raise self._fault or DesktopError(complaint)
            time.sleep(CONFIRM_INTERVAL_S)

    def _follow(self, wait: Wait) -> None:
        def wait_or_recheck(*sources: Readable, timeout: float | None = None) -> list[Readable]:
            # No signal tells that a hung locker has recovered.
            return wait(*sources, timeout=RETRY_S if self._fault and timeout is None else timeout)

        with closing(self._driver.changes(wait_or_recheck)) as changes:
            for _ in changes:
                self._report()

    def _report(self) -> None:
        self.state()
        while self._unreported and (changed := self._changed):
            changed(self._unreported.popleft())
