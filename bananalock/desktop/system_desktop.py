"""The desktop of Windows or macOS, which differ only in their calls."""

import sys
from collections.abc import Callable, Sequence
from functools import partial

from bananalock.desktop.background import Wait
from bananalock.desktop.builtin.locker import GUEST_S, BuiltinLocker
from bananalock.desktop.idleness import InputClock, polled_inputs
from bananalock.desktop.protocols import Idleness, Locker, Session
from bananalock.desktop.system_session import SystemSession

assert sys.platform != "linux"

if sys.platform == "win32":
    from bananalock.desktop.windows import calls
else:
    from bananalock.desktop.macos import calls


def find_locker(choice: str, lock_command: Sequence[str], unlock_command: Sequence[str]) -> Locker:
    if choice == "builtin":
        return BuiltinLocker(find_system_locker, guest_s=GUEST_S)
    return calls.LOCK.locker(choice)


def find_system_locker() -> Locker:
    return calls.LOCK.locker("auto")


def find_idleness() -> Idleness:
    return InputClock(partial(polled_inputs, calls.idle_seconds))


def find_session() -> Session:
    return SystemSession(calls.has_screen, calls.sleep_reports, calls.SLEEP_DELAY_S)


def inhibitors() -> list[Callable[[Wait], None]]:
    return [calls.keep_awake]
