"""Allows one lock screen for each display, and lets a later run of the app find it."""

import os
import re
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from bananalock.home import APP_NAME

RETRY_S = 0.03


class InstanceLock:
    """A file lock, which the system frees however its holder ends. Methods raise OSError."""

    def __init__(self) -> None:
        runtime = os.environ.get("XDG_RUNTIME_DIR")
        folder = Path(runtime) if runtime else platformdirs.user_cache_path(APP_NAME, appauthor=False)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        display = re.sub(r"\.\d+$|\W", "", os.environ.get("DISPLAY", ""))  # ":0" and ":0.0" are one server
        self._lock = FileLock(folder / f"{APP_NAME}-screen{display}.lock", mode=0o600, thread_local=False)
        self._unlock_marker = folder / f"{APP_NAME}-screen{display}.opened"

    def acquire(self, within_s: float | None) -> bool:
        """None waits for as long as it takes."""
        if not self._try_acquire(-1 if within_s is None else within_s):
            return False
        self._unlock_marker.unlink(missing_ok=True)
        return True

    def release(self, *, unlocked: bool) -> None:
        if unlocked:
            with suppress(OSError):  # without it a later app locks again, which is the safe mistake
                self._unlock_marker.touch(mode=0o600)
        self._lock.release()

    def is_held(self) -> bool:
        if free := self._try_acquire(0):
            self._lock.release()
        return not free

    def was_unlocked(self) -> bool:
        """Whether the latest screen was unlocked, as opposed to having died."""
        return self._unlock_marker.exists()

    def _try_acquire(self, within_s: float) -> bool:
        with suppress(Timeout):
            self._lock.acquire(within_s, poll_interval=RETRY_S)
            return True
        return False
