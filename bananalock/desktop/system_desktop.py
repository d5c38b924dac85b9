"""The desktop of Windows or macOS, which differ only in their calls."""

import sys
from collections.abc import Callable, Sequence
from functools import partial

from bananalock.desktop.background import Wait
from bananalock.desktop.builtin.locker import TIME_LIMIT_S, BuiltinLocker
from bananalock.desktop.idleness import InputClock, polled_inputs
from bananalock.desktop.locker import ConfirmedLocker
from bananalock.desktop.protocols import DesktopError, Idleness, Locker, Session
from bananalock.desktop.system_session import SystemSession

assert sys.platform != "linux"

if sys.platform == "win32":
    from bananalock.desktop.windows import calls
else:
    from bananalock.desktop.macos import calls

play, wake_display, screen_kept_awake = calls.play, calls.wake_display, calls.screen_kept_awake


def is_daemon(name: str) -> bool:
    return name == "auto"


def available_lockers() -> list[str]:
    """The built-in screen is no fallback here, since it needs the system's lock to take the password."""
    return ["auto"]


def open_locker(name: str, lock_command: Sequence[str], unlock_command: Sequence[str]) -> Locker:
    if name == "builtin":
        return BuiltinLocker(time_limit_s=TIME_LIMIT_S)
    if name != "auto":
        raise DesktopError(f"The screen locker {name!r} needs Linux. Set locker to auto or builtin.")
    return ConfirmedLocker(calls.LOCK)


def find_idleness() -> Idleness:
    return InputClock(partial(polled_inputs, calls.idle_seconds))


def find_session() -> Session:
    return SystemSession(calls.has_screen, calls.sleep_reports, calls.SLEEP_DELAY_S)


def lock_screen_text() -> Callable[[str], None]:
    """Neither system shows a program's text on its lock screen."""
    return lambda text: None


def networks() -> list[str]:
    """Both systems tell a wireless network's name only to programs that may know the user's location."""
    return []


def inhibitors() -> list[Callable[[Wait], None]]:
    return [calls.keep_awake]
