"""What the watchdog does once the app has gone."""

import base64
import os
import pickle
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Self

from bananalock.desktop.autostart import start_command
from bananalock.desktop.chain import LockerChain
from bananalock.desktop.commands import NO_CONSOLE
from bananalock.desktop.detect import display_is_gone, notify
from bananalock.errors import UserError
from bananalock.reasons import Reason
from bananalock.runtime.access_log import AccessLog
from bananalock.runtime.children import MAX_SHORT_LIVES, crashes_in_a_row
from bananalock.runtime.options import Options
from bananalock.runtime.usable_settings import usable_settings

RESTART_VARIABLE = "BANANALOCK_RESTART"
DELAY_PER_CRASH_S = 0.5


@dataclass(frozen=True)
class Restart:
    """What a restarted app is told."""

    crashes: int = 0
    """In a row, each soon after its start. 0 for an ordinary start."""
    must_lock: bool = False
    """The watchdog could not lock the desktop."""

    @classmethod
    def take_from_environment(cls) -> Self:
        crashes, _, must_lock = os.environ.pop(RESTART_VARIABLE, "0").partition(",")
        return cls(int(crashes), must_lock == "True")


@dataclass(frozen=True)
class Recovery:
    options: Options
    arguments: tuple[str, ...]
    """The app's own, from the command line."""
    earlier_crashes: int

    def encode(self) -> bytes:
        return base64.b64encode(pickle.dumps(self))

    @staticmethod
    def decode(encoded: bytes) -> "Recovery":
        recovery: Recovery = pickle.loads(base64.b64decode(encoded))
        return recovery

    def carry_out(self, lived_s: float) -> None:
        if display_is_gone():  # the user has logged out
            return
        guarded = os.path.lexists(self.options.home.faces)
        must_lock = guarded and not self._lock()
        crashes = crashes_in_a_row(self.earlier_crashes, lived_s)
        if crashes > MAX_SHORT_LIVES:
            notify(
                "BananaLock keeps crashing and has stopped",
                "The screen will not lock when you leave. Run `bananalock doctor`, then start BananaLock.",
            )
            return
        time.sleep(DELAY_PER_CRASH_S * (crashes - 1))
        subprocess.Popen(
            [*start_command(sys.executable), *self.arguments],
            stdin=subprocess.DEVNULL,
            env={**os.environ, RESTART_VARIABLE: f"{crashes},{must_lock}"},
            creationflags=NO_CONSOLE,
        )
        locked = "The screen was locked, and BananaLock" if guarded and not must_lock else "It"
        notify("BananaLock stopped unexpectedly", f"{locked} has been started again.")

    def _lock(self) -> bool:
        settings = usable_settings(self.options)
        choice = settings.locker, settings.lock_command, settings.unlock_command
        try:
            with closing(LockerChain(*choice, lambda report: None)) as lockers:
                lockers.lock("")
        except UserError:
            return False
        with suppress(UserError):
            AccessLog(self.options.home).add("lock", Reason.CRASH)
        return True
