"""The clock that every timer uses, and a time limit for calls that have none."""

import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def now() -> float:
    """Seconds that count sleep, ignore changes of the wall clock and agree between processes."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    if sys.platform == "darwin":
        return time.clock_gettime(time.CLOCK_MONOTONIC)
    return time.perf_counter()  # before Python 3.13, Windows' monotonic clock moves in steps of 16 ms


def within(seconds: float, work: Callable[[], T]) -> T:
    """Raises TimeoutError and abandons `work`. A thread pool would wait for it when Python exits."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(seconds)
