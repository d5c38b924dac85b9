"""The clock that every timer uses."""

import sys
import time


def now() -> float:
    """Seconds that count sleep, ignore changes of the wall clock and agree between processes."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    if sys.platform == "darwin":
        return time.clock_gettime(time.CLOCK_MONOTONIC)
    return time.perf_counter()  # before Python 3.13, Windows' monotonic clock moves in steps of 16 ms
