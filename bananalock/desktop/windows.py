"""The desktop of Windows 10 and 11."""

import sys
from collections.abc import Sequence
from functools import partial

from bananalock.desktop import windows_calls as calls
from bananalock.desktop.idleness import InputClock, polled_inputs
from bananalock.desktop.protocols import Idleness, Locker, Session
from bananalock.desktop.system_awake import SystemAwake
from bananalock.desktop.system_lock import SystemLock
from bananalock.desktop.system_session import SystemSession

assert sys.platform == "win32"

SLEEP_DELAY_S = 2.0
"""All that Windows allows."""
LOCK = SystemLock(
    "Windows", "Check that Win+L locks it, which a policy can forbid.", calls.is_locked, calls.start_locking
)

KeepAwake = partial(SystemAwake, calls.staying_awake)


def find_locker(choice: str, lock_command: Sequence[str], unlock_command: Sequence[str]) -> Locker:
    return LOCK.locker(choice)


def find_idleness() -> Idleness:
    return InputClock(partial(polled_inputs, calls.idle_seconds))


def find_session() -> Session:
    return SystemSession(calls.has_screen, calls.sleep_reports, SLEEP_DELAY_S)


def has_tray() -> bool:
    return True
