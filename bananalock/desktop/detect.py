"""The entry points, and the one place that chooses by operating system."""

import sys
from collections.abc import Sequence

from bananalock.desktop.absent import NoIdleness, NoSession
from bananalock.desktop.builtin import GUEST_S, BuiltinLocker
from bananalock.desktop.names import LOCKERS
from bananalock.desktop.protocols import DesktopError, Idleness, Locker, Session

if sys.platform == "linux":
    from bananalock.desktop import autostart as entries
    from bananalock.desktop import linux as system
    from bananalock.desktop import x11
    from bananalock.desktop.awake import KeepAwake
    from bananalock.desktop.notify import notify
elif sys.platform == "win32":
    from bananalock.desktop import windows as system
    from bananalock.desktop import windows_entries as entries
    from bananalock.desktop.windows import KeepAwake
    from bananalock.desktop.windows_shell import notify
elif sys.platform == "darwin":
    from bananalock.desktop import macos as system
    from bananalock.desktop import macos_entries as entries
    from bananalock.desktop.macos import KeepAwake
    from bananalock.desktop.macos_notify import notify
else:
    raise DesktopError("BananaLock cannot lock this operating system. It needs Linux, Windows or macOS.")

__all__ = ["KeepAwake", "entries", "find_idleness", "find_locker", "find_session", "has_tray", "notify"]


def find_locker(choice: str, lock_command: Sequence[str] = (), unlock_command: Sequence[str] = ()) -> Locker:
    """Raises DesktopError if that locker is not there now. One that goes later is picked up on its return."""
    if choice not in LOCKERS:
        raise DesktopError(f"There is no locker called {choice!r}. Choose one of: {', '.join(LOCKERS)}.")
    if choice == "builtin" and sys.platform != "linux":
        return BuiltinLocker(find_system_locker, guest_s=GUEST_S)
    return system.find_locker(choice, lock_command, unlock_command)


def find_system_locker() -> Locker:
    """What `auto` finds, but never the built-in lock screen. Raises DesktopError."""
    if sys.platform == "linux":
        return system.find_system_locker()
    return find_locker("auto")


def builtin_possible() -> bool:
    if sys.platform == "linux":
        return x11.in_use()
    return True


def find_idleness() -> Idleness:
    return system.find_idleness() or NoIdleness()


def find_session() -> Session:
    return system.find_session() or NoSession()


def has_tray() -> bool:
    """Waits for as long as the X server does."""
    return system.has_tray()
