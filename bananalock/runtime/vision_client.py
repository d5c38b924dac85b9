"""The app's end of the camera process: it passes on orders, and replaces a process that dies or hangs."""

import math
import multiprocessing
import queue
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection

from bananalock import clock
from bananalock.camera.frames import CameraBusy
from bananalock.errors import UserError
from bananalock.perception.measurements import Observation
from bananalock.runtime.messages import CameraProblem, CameraRequest, Configuration, Opened, Released, Report

STARTING_S = 30.0
"""The first start ever converts the models."""
OPENING_S = 10.0
SILENT_S = 5.0
DYING_S = 1.0
RESTART_EVERY_S = 2.0
"""Doubled for each process in a row that sees nothing, since every start costs a second of CPU."""
SLOWEST_RESTART_S = 30.0
STOPPED = "The camera process stopped, and is being started again."
HUNG = "The camera stopped answering, and is being started again."


def _run_child(pipe: Connection) -> None:
    """Its last word, if it cannot work at all, is the bare error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the app, which then ends us
    try:
        from bananalock.runtime.camera_process import (
            CameraProcess,  # the parent never loads the vision libraries
        )

        CameraProcess(pipe).run()
    except (UserError, ImportError) as error:
        cause = error if isinstance(error, UserError) else UserError(f"{error}. Reinstall BananaLock.")
        with suppress(OSError):
            pipe.send(cause)


class _Child:
    def __init__(self, heard: Callable[["_Child", Report], None]) -> None:
        self.started_at = clock.now()
        self.deadline = self.started_at + STARTING_S
        self.failure: UserError | None = None
        """Why it is of no more use."""
        self.outbox: queue.SimpleQueue[CameraRequest | Configuration | None] = queue.SimpleQueue()
        self._heard = heard
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        try:
            self._pipe, theirs = context.Pipe()
            with theirs:
                self._process = context.Process(target=_run_child, args=(theirs,), daemon=True)
                self._process.start()
        except OSError as error:
            self.fail(UserError(f"The camera process cannot start: {error.strerror}. Close some programs."))
            return
        self._threads = [
            threading.Thread(target=self._read, name="camera-reports", daemon=True),
            threading.Thread(target=self._write, name="camera-orders", daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def fail(self, error: UserError) -> None:
        if self.failure is None:
            self.failure = error
            self._heard(self, CameraProblem(error))

    def end(self) -> None:
        threads, self._threads = self._threads, []
        if not threads:
            return
        self._process.kill()
        self.outbox.put(None)
        self._process.join(DYING_S)
        if self._process.exitcode is not None:  # else it is stuck in a driver, and goes when that lets it
            for thread in threads:
                thread.join()
            self._pipe.close()
            self._process.close()

    def _read(self) -> None:
        with suppress(EOFError, OSError):
            while not isinstance(report := self._pipe.recv(), UserError):
                self._heard(self, report)
            self.fail(report)
        self.fail(UserError(STOPPED))

    def _write(self) -> None:
        """On its own thread, since a hung process stops reading."""
        with suppress(OSError):
            while (message := self.outbox.get()) is not None:
                self._pipe.send(message)


class VisionClient:
    """Call it from one thread. `report` is called on any."""

    def __init__(self, report: Callable[[Report], None]) -> None:
        self.released = threading.Event()
        """Set while the camera is known to be closed."""
        self.problem: str | None = None
        """The latest trouble, until the camera or its process has shown that it is over."""
        self._report = report
        self._mutex = threading.Lock()
        self._orders = CameraRequest()
        self._serial = 0
        self._roster: Configuration | None = None
        self._playback_started: float | None = None
        self._restart_after_s = RESTART_EVERY_S
        self._process_failed = self._closed = False
        self.released.set()
        self._start()

    @property
    def on(self) -> bool:
        return self._orders.on

    @property
    def deadline(self) -> float:
        """When `check` must be called."""
        if self._child.failure:
            return self._child.started_at + self._restart_after_s
        return math.inf if self.released.is_set() else self._child.deadline

    def introduce(self, roster: Configuration) -> None:
        self._roster = roster
        self._child.outbox.put(roster)

    def order(self, orders: CameraRequest) -> None:
        earlier, child = self._orders, self._child
        if orders == earlier:
            return
        if orders.on and (not earlier.on or orders.camera != earlier.camera):
            child.deadline = max(child.deadline, clock.now() + OPENING_S)
        self._send(orders)
        if orders.on and child.failure:  # whoever now wants a picture need not wait to hear why not
            self._report(CameraProblem(child.failure))

    def check(self) -> None:
        child = self._child
        if clock.now() < self.deadline:
            return
        child.fail(UserError(HUNG))
        child.end()
        self._restart_after_s = min(2 * self._restart_after_s, SLOWEST_RESTART_S)
        self._start()
        if self._roster:
            self.introduce(self._roster)
        self._send(self._orders)

    def close(self) -> None:
        self._closed = True
        self._child.end()

    def _start(self) -> None:
        self._child = _Child(self._heard)
        self._child.start()

    def _send(self, orders: CameraRequest) -> None:
        with self._mutex:
            self._orders, self._serial = orders, self._serial + 1
            if orders.on:
                self.released.clear()
        self._child.outbox.put(replace(orders, playback_started=self._playback_started, serial=self._serial))

    def _heard(self, child: _Child, report: Report) -> None:
        if child is not self._child or self._closed:
            return
        child.deadline = clock.now() + (
            OPENING_S if isinstance(report, CameraProblem | Released) else SILENT_S
        )
        if isinstance(report, CameraProblem):
            self.problem = None if isinstance(report.error, CameraBusy) else str(report.error)
        elif isinstance(report, Observation) or self._process_failed:
            self.problem = None
        self._process_failed = child.failure is not None
        if isinstance(report, Observation):
            self._restart_after_s = RESTART_EVERY_S
        elif isinstance(report, Opened):
            self._playback_started = report.playback_started
        with self._mutex:
            if report == Released(self._serial):
                self.released.set()
        self._report(report)
