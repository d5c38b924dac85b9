"""Time since the last input, kept from events so that reading it costs nothing."""

import threading
from collections.abc import Callable, Generator
from contextlib import closing

from bananalock.clock import now
from bananalock.desktop.background import Background, Wait

IGNORE_AFTER_INPUT_S = 1.0
"""Input is ignored for this long after each one, since a mouse reports up to 1000 times a second."""
FIRST_READING_TIMEOUT_S = 2.0
POLL_EVERY_S = 0.25

Inputs = Callable[[Wait], Generator[float | None, None, None]]
"""Yields the idle seconds so far, then 0 at the next input whenever resumed. None: it cannot tell."""


def polled_inputs(idle_seconds: Callable[[], float], wait: Wait) -> Generator[float | None, None, None]:
    """Inputs from polling the idle time, where input events would need permission to read the keys."""
    asked_at = now()
    yield idle_seconds()
    while True:
        asked_before, asked_at = asked_at, now()
        if (idle_s := idle_seconds()) < now() - asked_before:
            yield idle_s
        else:
            wait(timeout=POLL_EVERY_S)


class InputClock:
    """Reads up to IGNORE_AFTER_INPUT_S too high."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._last_input: float | None = None
        self._callback: Callable[[], None] | None = None
        self._mutex = threading.Lock()
        self._tried = threading.Event()
        self._background = Background(self._follow, lost=lambda: self._record(None))
        self._background.start()
        self._tried.wait(FIRST_READING_TIMEOUT_S)

    def seconds(self) -> float | None:
        last_input = self._last_input
        return None if last_input is None else now() - last_input

    def on_next_input(self, callback: Callable[[], None]) -> None:
        with self._mutex:
            self._callback = callback
        if self._last_input is not None:
            self._background.wake()  # stop ignoring input

    def close(self) -> None:
        self._background.close()
        self._last_input = None

    def _record(self, idle_s: float | None) -> None:
        self._last_input = None if idle_s is None else now() - idle_s
        self._tried.set()

    def _follow(self, wait: Wait) -> None:
        with closing(self._inputs(wait)) as inputs:
            self._record(next(inputs))
            for idle_s in inputs:
                self._record(idle_s)
                if idle_s is not None:
                    with self._mutex:
                        callback, self._callback = self._callback, None
                    if callback is not None:
                        callback()
                    wait(timeout=IGNORE_AFTER_INPUT_S)
