"""The entry points, and the one place that chooses by operating system."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from bananalock.desktop import awake
from bananalock.desktop.absent import NoIdleness, NoSession
from bananalock.desktop.announcer import SystemAnnouncer
from bananalock.desktop.protocols import Announcer, DesktopError, Idleness, Locker, Sensors, Session
from bananalock.desktop.sensors import SystemSensors
from bananalock.settings.lockers import LOCKERS

if sys.platform == "linux":
    from bananalock.desktop.linux import desktop as system
    from bananalock.desktop.linux import display, entries, lockers, x11
    from bananalock.desktop.linux.notify import notify
elif sys.platform == "win32":
    from bananalock.desktop import system_desktop as lockers
    from bananalock.desktop import system_desktop as system
    from bananalock.desktop.windows import entries
    from bananalock.desktop.windows.shell import notify
elif sys.platform == "darwin":
    from bananalock.desktop import system_desktop as lockers
    from bananalock.desktop import system_desktop as system
    from bananalock.desktop.macos import entries
    from bananalock.desktop.macos.notify import notify
else:
    raise DesktopError("BananaLock does not run on this operating system. It needs Linux, Windows or macOS.")

__all__ = [
    "KeepAwake",
    "display_is_gone",
    "entries",
    "find_announcer",
    "find_idleness",
    "find_locker",
    "find_sensors",
    "find_session",
    "has_tray",
    "notify",
    "password_checker",
]

KeepAwake = partial(awake.KeepAwake, system.inhibitors)


def available_lockers() -> list[str]:
    """The names of the lockers to try on this desktop, best first."""
    return lockers.available_lockers()


def is_daemon(name: str) -> bool:
    """Whether that locker runs all the time, as opposed to being started for each lock."""
    return lockers.is_daemon(name)


def open_locker(name: str, lock_command: Sequence[str] = (), unlock_command: Sequence[str] = ()) -> Locker:
    """Raises DesktopError if that locker cannot work here. It need not be running yet."""
    if name not in LOCKERS:
        raise DesktopError(f"There is no screen locker called {name!r}. Choose one of: {', '.join(LOCKERS)}.")
    return lockers.open_locker(name, lock_command, unlock_command)


def find_locker(choice: str, lock_command: Sequence[str] = (), unlock_command: Sequence[str] = ()) -> Locker:
    """One locker, with no fallback. Raises DesktopError unless it answers now."""
    name = next(iter(available_lockers()), choice) if choice == "auto" else choice
    return _answering(open_locker(name, lock_command, unlock_command))


def find_system_locker() -> Locker:
    """What `auto` finds, but never the built-in lock screen. Raises DesktopError."""
    return _answering(open_locker(next((name for name in available_lockers() if name != "builtin"), "auto")))


def _answering(locker: Locker) -> Locker:
    locker.state()
    if fault := locker.fault:
        locker.close()
        raise DesktopError(fault)
    return locker


def builtin_possible() -> bool:
    return sys.platform != "linux" or x11.in_use()


def display_is_gone() -> bool:
    """Whether this session's X server or Wayland compositor has ended. Blocks for a second at most."""
    return sys.platform == "linux" and display.is_gone()


def password_checker() -> Callable[[str], bool] | None:
    """Checks this user's password, blocking for seconds on a wrong one. None where there is no PAM."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):  # pamela loads libpam as it is imported
            from bananalock.desktop.linux.password import is_right

            return is_right
    return None


def find_idleness() -> Idleness:
    return system.find_idleness() or NoIdleness()


def find_session() -> Session:
    return system.find_session() or NoSession()


def find_announcer() -> Announcer:
    return SystemAnnouncer(system.play, system.wake_display, system.lock_screen_text())


def find_sensors(ours: awake.KeepAwake | None = None) -> Sensors:
    """`ours` is what this process keeps the screen awake with, if it ever does."""
    return SystemSensors(ours or KeepAwake(), system.screen_kept_awake, system.networks)


def has_tray() -> bool:
    """Waits for as long as the X server does."""
    return sys.platform != "linux" or system.has_tray()
