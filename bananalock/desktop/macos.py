"""The desktop of macOS."""

import sys
from collections.abc import Sequence
from functools import partial

from bananalock.desktop import macos_calls as calls
from bananalock.desktop.idleness import InputClock, polled_inputs
from bananalock.desktop.protocols import Idleness, Locker, Session
from bananalock.desktop.system_awake import SystemAwake
from bananalock.desktop.system_lock import SystemLock
from bananalock.desktop.system_session import SystemSession

assert sys.platform == "darwin"

SLEEP_DELAY_S = 5.0
"""macOS would wait for 30."""
LOCK = SystemLock(
    "macOS",
    "Check that Control+Command+Q locks it, and that Lock Screen in System Settings requires a password.",
    calls.is_locked,
    calls.start_locking,
    may_be_only_blank=True,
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
