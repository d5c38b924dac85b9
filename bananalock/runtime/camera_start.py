"""Starts the camera process. The first one can start before the app has imported the rest of itself."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bananalock.runtime.children import start_module

_started_early: list[subprocess.Popen[bytes]] = []


def start_camera_process() -> subprocess.Popen[bytes]:
    """Raises OSError."""
    if _started_early:
        return _started_early.pop()
    return start_module("bananalock.runtime.camera_main", stdout=subprocess.PIPE)


@contextmanager
def started_early() -> Iterator[None]:
    """Loading the models is the longest part of the app's start."""
    with suppress(OSError):  # which is reported when it happens again
        _started_early.append(start_camera_process())
    try:
        yield
    finally:
        if _started_early:
            with _started_early.pop() as unused:
                unused.kill()
