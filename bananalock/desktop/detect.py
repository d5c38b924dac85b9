"""The entry points, and the one place that chooses by operating system."""

import sys
from collections.abc import Sequence

from bananalock.desktop.absent import NoIdleness, NoSession
from bananalock.desktop.names import LOCKERS
from bananalock.desktop.protocols import DesktopError, Idleness, Locker, Session

if sys.platform == "linux":
    from bananalock.desktop import linux


def find_locker(choice: str, lock_command: Sequence[str] = (), unlock_command: Sequence[str] = ()) -> Locker:
    """Raises DesktopError if that locker is not there now. One that goes later is picked up on its return."""
    if choice not in LOCKERS:
        raise DesktopError(f"There is no locker called {choice!r}. Choose one of: {', '.join(LOCKERS)}.")
    if sys.platform == "linux":
        return linux.find_locker(choice, lock_command, unlock_command)
    raise DesktopError("BananaLock cannot lock this operating system. It needs Linux.")


def find_idleness() -> Idleness:
    found = linux.find_idleness() if sys.platform == "linux" else None
    return found or NoIdleness()


def find_session() -> Session:
    found = linux.find_session() if sys.platform == "linux" else None
    return found or NoSession()


def has_tray() -> bool:
    """Waits for as long as the X server does."""
    return linux.has_tray() if sys.platform == "linux" else True
