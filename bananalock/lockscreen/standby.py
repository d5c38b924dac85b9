"""A second lock screen, loaded and waiting for the instance lock, to replace the first if it dies."""

import subprocess
import threading
import time
from contextlib import suppress

from bananalock.desktop.builtin import launch

RESTART_AFTER_S = 0.5


class Standby:
    def __init__(self, hand_over_at: float | None) -> None:
        self._hand_over_at = hand_over_at
        self._mutex = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        threading.Thread(target=self._maintain, name="standby", daemon=True).start()

    def stop(self) -> None:
        """Permanent: the mutex is never released, so no other standby is started."""
        self._mutex.acquire()
        if self._process:
            self._process.kill()
            self._process.wait()

    def _maintain(self) -> None:
        while True:
            with suppress(OSError):
                with self._mutex:
                    self._process = launch.start(self._hand_over_at, standby=True)
                self._process.wait()
            time.sleep(RESTART_AFTER_S)
