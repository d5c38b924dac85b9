"""What the app's helper processes have in common."""

import signal
import subprocess
import sys
from contextlib import suppress

import psutil

from bananalock.desktop.commands import NO_CONSOLE

SHORT_LIFE_S = 60.0
MAX_SHORT_LIVES = 5
"""After this many crashes in a row, another lock or restart would only be a loop."""


def crashes_in_a_row(earlier: int, lived_s: float) -> int:
    """Counting the one that has just happened. A process that lived long enough starts the count again."""
    return earlier + 1 if lived_s < SHORT_LIFE_S else 1


def start_module(
    module: str, *, stdout: int, stderr: int | None = None, own_session: bool = False
) -> subprocess.Popen[bytes]:
    """Raises OSError. -P keeps files in the working folder from being imported."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        start_new_session=own_session,
        creationflags=NO_CONSOLE,
    )


def ignore_ending_signals() -> None:
    """Ctrl+C and logging out signal every process. The app ends its helpers, so that it sees no crash."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)  # unlike SIG_IGN, a handler is not inherited by children


def is_stopped(pid: int) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    return False
