"""The lock of Windows or macOS, which a program can start but never end."""

from collections.abc import Callable, Generator
from dataclasses import dataclass

from bananalock.desktop.background import Wait
from bananalock.desktop.locker import Grace, Reading
from bananalock.desktop.protocols import DesktopError

READ_EVERY_S = 0.5
"""Both systems announce a lock only to a window's or the main thread's event loop, so we poll."""


@dataclass(frozen=True)
class SystemLock:
    name: str
    remedy: str
    is_locked: Callable[[], bool]
    """Raises DesktopError unless the system says one or the other."""
    start_locking: Callable[[], None]
    grace: Callable[[bool], Grace] = lambda _requested: Grace()
    """For a system where a blank screen that needs no password yet also reads as locked."""
    can_unlock = False

    def read(self) -> Reading:
        return Reading(self.is_locked(), run=None)  # the session does not outlive this locker

    def require_password(self, *, requested: bool) -> Grace:
        return self.grace(requested)

    def request_lock(self, hint: str) -> None:
        self.start_locking()

    def request_unlock(self) -> None:
        raise DesktopError(f"{self.name} cannot be unlocked by another program. Type your password.")

    def changes(self, wait: Wait) -> Generator[None, None, None]:
        while True:
            yield
            wait(timeout=READ_EVERY_S)

    def close(self) -> None:
        pass
