"""Sleep and user switching on Windows and macOS."""

import logging
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack

from bananalock.desktop.background import Background, Wait
from bananalock.desktop.protocols import DesktopError, SessionEvent

READ_EVERY_S = 1.0

SleepReports = Callable[[Callable[[bool], None]], AbstractContextManager[None]]
"""While entered, calls back with True before a sleep, which waits for the return, and with False after it."""


class SystemSession:
    def __init__(self, has_screen: Callable[[], bool], sleep: SleepReports, longest_delay_s: float) -> None:
        self._has_screen = has_screen
        self._sleep_reports = sleep
        self._longest_delay_s = longest_delay_s
        self._on_event: Callable[[SessionEvent], None] = lambda _: None
        self._active = True
        self._sleeping = False
        self._ready = threading.Event()
        self._listening = ExitStack()
        self._background = Background(self._follow)

    def watch(self, on_event: Callable[[SessionEvent], None]) -> None:
        self._on_event = on_event
        try:
            self._listening.enter_context(self._sleep_reports(self._set_sleeping))
        except DesktopError as error:
            logging.getLogger(__name__).warning("The screen will not be locked before sleep: %s", error)
        self._background.start()

    def ready_to_sleep(self) -> None:
        self._ready.set()

    def close(self) -> None:
        self._longest_delay_s = 0.0
        self._ready.set()
        self._background.close()
        self._listening.close()

    def _follow(self, wait: Wait) -> None:
        while True:
            if (active := self._has_screen()) != self._active:
                self._active = active
                self._on_event(SessionEvent.ACTIVE if active else SessionEvent.INACTIVE)
            wait(timeout=READ_EVERY_S)

    def _set_sleeping(self, sleeping: bool) -> None:
        was_sleeping, self._sleeping = self._sleeping, sleeping
        if sleeping:
            self._ready.clear()
            self._on_event(SessionEvent.SLEEPING)
            self._ready.wait(self._longest_delay_s)
        elif was_sleeping:
            self._on_event(SessionEvent.AWAKE)
