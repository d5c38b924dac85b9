"""The app's end of the watchdog. It replaces a watchdog that dies or is stopped."""

import logging
import os
import subprocess
import sys
import threading
from contextlib import suppress

from bananalock import clock
from bananalock.runtime import watchdog
from bananalock.runtime.children import MAX_SHORT_LIVES, crashes_in_a_row, is_stopped, start_module
from bananalock.runtime.recovery import Recovery


class WatchdogClient:
    """Safe to call from any thread."""

    def __init__(self, recovery: Recovery) -> None:
        self._recovery = recovery
        self._mutex = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._short_lives = 0
        self._dismissed = False
        self._start()

    @property
    def problem(self) -> str | None:
        if self._process or self._dismissed:
            return None
        return "The process that locks the screen if BananaLock crashes is not running. Restart BananaLock."

    def heartbeat(self) -> bool:
        """Returns False if the watchdog had died or been stopped."""
        with self._mutex:
            if (process := self._process) is None:
                return True
            if process.poll() is None and not is_stopped(process.pid):
                self._send(watchdog.HEARTBEAT)
                return True
            self._end(process)
            self._short_lives = crashes_in_a_row(self._short_lives, clock.now() - self._started_at)
            if self._short_lives <= MAX_SHORT_LIVES:
                self._start()
            return False

    def report_failure(self) -> None:
        """The watchdog then kills this process."""
        with self._mutex:
            self._send(watchdog.FAILED)

    def dismiss(self) -> None:
        """For a clean end."""
        with self._mutex:
            self._dismissed = True
            if process := self._process:
                self._end(process)

    def _start(self) -> None:
        self._started_at = clock.now()
        # It outlives a terminal that is closed, and so does the app that it restarts.
        stderr = subprocess.DEVNULL if sys.stderr is None or sys.stderr.isatty() else None
        try:
            self._process = start_module(
                watchdog.__name__, stdout=subprocess.DEVNULL, stderr=stderr, own_session=True
            )
        except OSError:
            logging.getLogger(__name__).exception("The watchdog cannot start")
        self._send(b"%d %s\n" % (os.getpid(), self._recovery.encode()))

    def _send(self, line: bytes) -> None:
        if self._process and self._process.stdin:
            with suppress(OSError):  # it has died, which the next heartbeat finds
                self._process.stdin.write(line)
                self._process.stdin.flush()

    def _end(self, process: subprocess.Popen[bytes]) -> None:
        self._process = None
        process.kill()
        with suppress(OSError):
            process.communicate()
