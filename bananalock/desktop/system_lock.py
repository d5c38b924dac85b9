"""The lock of Windows or macOS, which a program can start but never end."""

from collections.abc import Callable, Generator
from dataclasses import dataclass

from bananalock.desktop.background import Wait
from bananalock.desktop.locker import Reading
from bananalock.desktop.protocols import DesktopError

READ_EVERY_S = 0.5
"""Both systems announce a lock only to a window's or the main thread's event loop, so they are asked."""


@dataclass
class SystemLock:
    name: str
    remedy: str
    is_locked: Callable[[], bool]
    """Raises DesktopError unless the system says one or the other."""
    start_locking: Callable[[], None]
    may_be_only_blank: bool = False
    """Whether a blank screen that needs no password yet reads as locked too."""
    can_unlock = False
    _was_locked = False

    def read(self) -> Reading:
        locked = self.is_locked()
        if locked and self.may_be_only_blank and not self._was_locked:
            self.start_locking()  # or a touch of the mouse would pass for the password
        self._was_locked = locked
        return Reading(locked, run=None)  # the session does not outlive this locker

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
