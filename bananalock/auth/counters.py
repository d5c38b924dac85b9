"""What decides that only the password unlocks. It is stored, so that a restart forgives nothing."""

import json
import math
import time
from dataclasses import dataclass, replace

from bananalock import clock
from bananalock.errors import UserError
from bananalock.home import Home, read_bounded, write_private
from bananalock.reasons import Reason

MAX_FAILURES = 5
MAX_DOUBTS = 15
PASSWORD_EVERY_S = 48 * 3600
FORMAT = 1
MAX_FILE_BYTES = 4096


@dataclass(frozen=True)
class Counters:
    password_at: float = -math.inf
    """On the guard's clock: the last password unlock, or enrolment."""
    failures: int = 0
    doubts: int = 0
    """Attempts by a face that was neither a strong match nor clearly someone else's."""
    password_asked: bool = False

    @property
    def exhausted(self) -> bool:
        return self.failures >= MAX_FAILURES or self.doubts >= MAX_DOUBTS

    def merged_with(self, other: "Counters") -> "Counters":
        """For counters that another process has changed. No attempt is forgiven."""
        return replace(
            self,
            password_at=max(self.password_at, other.password_at),
            failures=max(self.failures, other.failures),
            doubts=max(self.doubts, other.doubts),
        )

    def password_needed(self, t: float) -> Reason | None:
        if self.password_asked:
            return Reason.ASKED
        if self.exhausted:
            return Reason.TOO_MANY_ATTEMPTS
        return Reason.PASSWORD_DUE if t - self.password_at >= PASSWORD_EVERY_S else None


def save(home: Home, counters: Counters) -> None:
    now = clock.now()
    stored = {
        "format": FORMAT,
        "wall": time.time(),
        "clock": now,
        "password_age": min(now - counters.password_at, PASSWORD_EVERY_S),
        "failures": counters.failures,
        "doubts": counters.doubts,
        "password_asked": counters.password_asked,
    }
    write_private(home.counters, json.dumps(stored).encode())


def load(home: Home) -> Counters:
    """A missing or damaged file means that the password is due."""
    try:
        stored = json.loads(read_bounded(home.counters, MAX_FILE_BYTES) or b"")
    except (UserError, ValueError, RecursionError):
        return Counters()
    match stored:
        case {
            "format": version,
            "wall": float(wall),
            "clock": float(then),
            "password_age": int() | float() as age,
            "failures": int(failures),
            "doubts": int(doubts),
            "password_asked": bool(asked),
        } if version == FORMAT and math.isfinite(wall + then + age):
            now = clock.now()
            # The wall clock can be set back and ours restarts at boot, so believe whichever says longer.
            return Counters(now - age - max(time.time() - wall, now - then, 0), failures, doubts, asked)
    return Counters()


def note_enrolment(home: Home, *, first: bool) -> None:
    save(home, replace(Counters() if first else load(home), password_at=clock.now()))
