"""The app's end of the camera process: it passes on orders, and replaces a process that dies or hangs."""

import math
import multiprocessing
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection

from bananalock import clock
from bananalock.app.messages import Opened, Orders, Released, Report, Roster, Trouble
from bananalock.errors import UserError
from bananalock.guard.events import Attention

STARTING_S = 30.0
"""The first start ever converts the networks."""
OPENING_S = 10.0
SILENT_S = 5.0
RESTART_EVERY_S = 2.0


def _child(pipe: Connection) -> None:
    from bananalock.app.camera_process import CameraProcess  # the parent never loads the vision libraries

    CameraProcess(pipe).run()


class _Child:
    def __init__(self, report: Callable[["_Child", Report], None]) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.process = context.Process(target=_child, args=(theirs,), name="bananalock-camera", daemon=True)
        self.process.start()
        theirs.close()
        self.started_at = clock.now()
        self.deadline = self.started_at + STARTING_S
        self.ended = False
        self.outbox: queue.SimpleQueue[Orders | Roster | None] = queue.SimpleQueue()
        self._threads = [
            threading.Thread(target=self._read, args=(report,), name="camera-reports", daemon=True),
            threading.Thread(target=self._write, name="camera-orders", daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def _read(self, report: Callable[["_Child", Report], None]) -> None:
        with suppress(EOFError, OSError):
            while True:
                report(self, self._pipe.recv())
        self.ended = True
        report(self, Trouble(UserError("The camera process stopped, and is being started again.")))

    def _write(self) -> None:
        """On its own thread, since a hung process stops reading."""
        with suppress(OSError):
            while (message := self.outbox.get()) is not None:
                self._pipe.send(message)

    def end(self) -> None:
        self.process.kill()
        self.outbox.put(None)
        self.process.join(1.0)
        if self.process.exitcode is not None:  # else it is stuck in a driver, and goes when that lets it
            for thread in self._threads:
                thread.join()
            self._pipe.close()
            self.process.close()


class Eyes:
    """Call it from one thread. `report` is called on others."""

    def __init__(self, report: Callable[[Report], None]) -> None:
        self.released = threading.Event()
        """Set while the camera is known to be closed."""
        self._report = report
        self._orders = Orders()
        self._roster: Roster | None = None
        self._playback_started: float | None = None
        self._child: _Child | None = None
        self._child = _Child(self._heard)
        self.released.set()

    @property
    def on(self) -> bool:
        return self._orders.attention is not Attention.OFF or self._orders.preview

    @property
    def deadline(self) -> float:
        """When `check` must be called."""
        child = self._child
        if child is None or (self.released.is_set() and not self.on):
            return math.inf
        return child.started_at + RESTART_EVERY_S if child.ended else child.deadline

    def introduce(self, roster: Roster) -> None:
        self._roster = roster
        self._send(roster)

    def order(self, orders: Orders) -> None:
        if orders == self._orders:
            return
        was_on, self._orders = self.on, orders
        if self.on:
            self.released.clear()
        if self._child and self.on and not was_on:
            self._child.deadline = max(self._child.deadline, clock.now() + OPENING_S)
        self._send(replace(orders, playback_started=self._playback_started))

    def check(self) -> None:
        if self._child is None or clock.now() < self.deadline:
            return
        if not self._child.ended:
            self._report(Trouble(UserError("The camera stopped answering, and is being started again.")))
        self.close()
        self._child = _Child(self._heard)
        if self._roster:
            self._send(self._roster)
        self._send(replace(self._orders, playback_started=self._playback_started))

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.end()

    def _send(self, message: Orders | Roster) -> None:
        if self._child:
            self._child.outbox.put(message)

    def _heard(self, child: _Child, report: Report) -> None:
        if child is not self._child:
            return
        child.deadline = clock.now() + (OPENING_S if isinstance(report, Trouble | Released) else SILENT_S)
        if isinstance(report, Opened):
            self._playback_started = report.playback_started
        elif isinstance(report, Released):
            if not self.on:
                self.released.set()
        else:
            self._report(report)
