"""Sleep and user switching."""

import sys

assert sys.platform == "linux"

import threading
from collections.abc import Callable
from typing import BinaryIO

from bananalock.desktop.background import Background, Wait
from bananalock.desktop.linux import logind
from bananalock.desktop.linux.bus import Bus, BusKind
from bananalock.desktop.protocols import SessionEvent


class LogindSession:
    def __init__(self) -> None:
        self._on_event: Callable[[SessionEvent], None] = lambda _: None
        self._active = True
        self._sleeping = False
        self._delay: BinaryIO | None = None
        self._delay_lock = threading.Lock()
        self._background = Background(self._follow)

    def watch(self, on_event: Callable[[SessionEvent], None]) -> None:
        self._on_event = on_event
        self._background.start()

    def ready_to_sleep(self) -> None:
        with self._delay_lock:
            # A call that comes after waking must not give up the delay of the next sleep.
            if self._sleeping:
                self._replace_delay(None)

    def close(self) -> None:
        self._background.close()
        with self._delay_lock:
            self._replace_delay(None)

    def _follow(self, wait: Wait) -> None:
        with Bus(BusKind.SYSTEM) as bus:
            session = logind.our_session()
            logind.subscribe(bus, session)
            bus.subscribe(logind.MANAGER, "PrepareForSleep")
            if bus.owner(logind.LOGIND) is None:
                bus.next_signals(wait)
                return
            self._set_sleeping(bus, bus.properties(logind.MANAGER)["PreparingForSleep"])
            while True:
                if session is not None:
                    self._set_active(bus.properties(session)["Active"])
                for signal, values in bus.next_signals(wait):
                    if signal == "NameOwnerChanged":
                        return
                    if signal == "PrepareForSleep":
                        self._set_sleeping(bus, values[0])

    def _set_active(self, active: bool) -> None:
        if active != self._active:
            self._active = active
            self._on_event(SessionEvent.ACTIVE if active else SessionEvent.INACTIVE)

    def _set_sleeping(self, bus: Bus, sleeping: bool) -> None:
        with self._delay_lock:
            changed, self._sleeping = sleeping != self._sleeping, sleeping
            if not sleeping:
                self._replace_delay(logind.inhibit(bus, "sleep", "Locks the screen before sleep", "delay"))
        if changed:
            self._on_event(SessionEvent.SLEEPING if sleeping else SessionEvent.AWAKE)

    def _replace_delay(self, delay: BinaryIO | None) -> None:
        if self._delay is not None:
            self._delay.close()
        self._delay = delay
