"""A second lock screen, loaded and waiting for the post, so that one that dies is replaced at once."""

import subprocess
import threading
import time
from contextlib import suppress

from bananalock.desktop.builtin import launch

RESTART_AFTER_S = 0.5


class Standby:
    def __init__(self, guest_until: float | None) -> None:
        self._guest_until = guest_until
        self._mutex = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        threading.Thread(target=self._keep, name="spare", daemon=True).start()

    def dismiss(self) -> None:
        """For good: the mutex is never given back."""
        self._mutex.acquire()
        if self._process:
            self._process.kill()
            self._process.wait()

    def _keep(self) -> None:
        while True:
            with suppress(OSError):
                with self._mutex:
                    self._process = launch.start(self._guest_until, spare=True)
                self._process.wait()
            time.sleep(RESTART_AFTER_S)
