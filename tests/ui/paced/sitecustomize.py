"""With this folder on PYTHONPATH, time in the camera process passes only while it waits for a frame.

So it misses no frame of a recording, however slow the machine. See `recording_clock.py`.
"""

import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

from bananalock import clock


class Paced:
    def __init__(self):
        self.t = float(os.environ["RECORDING_STARTS_AT"])
        self._woke_at = 0.0

    def sleep(self, seconds):
        """Never faster than a camera, or the windows would fall behind."""
        time.sleep(max(0.0, self._woke_at + seconds - time.monotonic()))
        while Path(os.environ["RECORDING_HELD_BY"]).exists():
            time.sleep(0.02)
        self.t, self._woke_at = self.t + seconds, time.monotonic()


if "bananalock.runtime.camera_main" in sys.orig_argv:
    from bananalock.camera import recording

    paced = Paced()
    clock.now, recording.time = lambda: paced.t, SimpleNamespace(sleep=paced.sleep)
