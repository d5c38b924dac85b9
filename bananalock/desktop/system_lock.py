"""The lock of Windows or macOS, which a program can start but never end."""

from collections.abc import Callable, Generator
from dataclasses import dataclass

from bananalock.desktop.background import Wait
from bananalock.desktop.locker import ConfirmedLocker, Reading
from bananalock.desktop.protocols import DesktopError, Locker

READ_EVERY_S = 0.5
"""Both systems announce a lock only to a window's or the main thread's event loop, so they are asked."""


@dataclass(frozen=True)
class SystemLock:
    name: str
    remedy: str
    is_locked: Callable[[], bool]
    """Raises DesktopError unless the system says one or the other."""
    start_locking: Callable[[], None]
    can_unlock = False

    def locker(self, choice: str) -> Locker:
        if choice != "auto":
            raise DesktopError(f"The locker {choice!r} needs Linux. Set locker to auto or builtin.")
        self.read()
        return ConfirmedLocker(self)

    def read(self) -> Reading:
        return Reading(self.is_locked(), run=None)  # the session does not outlive this locker

    def request_lock(self, hint: str) -> None:
        self.start_locking()

    def request_unlock(self) -> None:
        raise DesktopError(f"{self.name} cannot be unlocked by another program. Type your password.")

    def show_hint(self, hint: str) -> None:
        """Neither system shows a program's text on its lock screen."""

    def changes(self, wait: Wait) -> Generator[None, None, None]:
        while True:
            yield
            wait(timeout=READ_EVERY_S)

    def close(self) -> None:
        pass
