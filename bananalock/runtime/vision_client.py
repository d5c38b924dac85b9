"""The app's end of the camera process: it passes on requests, and replaces a process that dies or hangs."""

import math
import pickle
import queue
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from bananalock import clock
from bananalock.camera.frames import CameraBusy
from bananalock.errors import UserError
from bananalock.perception.measurements import Observation
from bananalock.runtime.camera_start import start_camera_process
from bananalock.runtime.children import MAX_SHORT_LIVES, crashes_in_a_row, is_stopped
from bananalock.runtime.messages import (
    CameraFree,
    CameraProblem,
    CameraRequest,
    Configuration,
    Configured,
    Opened,
    OpenedByOther,
    Opening,
    Released,
    Report,
)
from bananalock.session.events import Connected

STARTING_S = 30.0
"""The first start ever converts the models."""
OPENING_S = 30.0
"""Longer than the camera process itself waits for a first frame."""
ANSWER_S = 10.0
SILENT_S = 5.0
DYING_S = 1.0
RESTART_EVERY_S = 2.0
"""Doubled for each process in a row that sees nothing, since every start costs a second of CPU."""
SLOWEST_RESTART_S = 30.0
STOPPED = "The process that reads the camera stopped, and is being started again."
HUNG = "The camera stopped answering, and is being started again."


class _Child:
    def __init__(self, heard: Callable[["_Child", Report], None]) -> None:
        """Starts the process, and no thread."""
        self.started_at = clock.now()
        self.deadline = self.started_at + STARTING_S
        self.failure: UserError | None = None
        """Why it is of no more use."""
        self.crashed = False
        self.outbox: queue.SimpleQueue[CameraRequest | CameraFree | Configuration | None] = (
            queue.SimpleQueue()
        )
        self._heard = heard
        self._threads: list[threading.Thread] = []
        self._process: subprocess.Popen[bytes] | None = None
        try:
            self._process = start_camera_process()
        except OSError as error:
            self.failure = UserError(
                f"Cannot start the process that reads the camera: {error.strerror}. Close some programs."
            )

    @property
    def stopped(self) -> bool:
        return self._process is not None and is_stopped(self._process.pid)

    def listen(self) -> None:
        if self.failure:
            self._heard(self, CameraProblem(self.failure))
            return
        for name, job in (("camera-reports", self._read), ("camera-requests", self._write)):
            self._threads.append(threading.Thread(target=job, args=(self._process,), name=name, daemon=True))
            self._threads[-1].start()

    def fail(self, error: UserError, *, crashed: bool) -> None:
        if self.failure is None:
            self.failure, self.crashed = error, crashed
            self._heard(self, CameraProblem(error))

    def end(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        process.kill()
        self.outbox.put(None)
        with suppress(
            subprocess.TimeoutExpired, OSError
        ):  # it is stuck in a driver, and goes when that lets it
            process.wait(DYING_S)
            for thread in self._threads:
                thread.join()
            process.__exit__(None, None, None)

    def _read(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while not isinstance(report := pickle.load(process.stdout), UserError):
                self._heard(self, report)
            self.fail(report, crashed=False)
        self.fail(UserError(STOPPED), crashed=True)

    def _write(self, process: subprocess.Popen[bytes]) -> None:
        """On its own thread, since a hung process stops reading."""
        assert process.stdin
        with suppress(OSError):
            while (message := self.outbox.get()) is not None:
                pickle.dump(message, process.stdin)
                process.stdin.flush()


class VisionClient:
    """Call it from one thread. `report` and `crashed` are called on any."""

    def __init__(self, report: Callable[[Report], None], crashed: Callable[[], None]) -> None:
        """Starts the process, so that the models load meanwhile. Nothing is heard from it before `start`."""
        self.released = threading.Event()
        """Set while the camera is known to be closed."""
        self.problem: str | None = None
        """The latest one, until the camera or its process has shown that it is over."""
        self._report, self._crashed = report, crashed
        self._mutex = threading.Lock()
        self._request = CameraRequest()
        self._serial = 0
        self._configuration: Configuration | None = None
        self._playback_started: float | None = None
        self._restart_after_s = RESTART_EVERY_S
        self._short_lives = 0
        self._process_failed = self._closed = False
        self._crash_is_new = True
        self.released.set()
        self._child = _Child(self._heard)

    @property
    def on(self) -> bool:
        return self._request.on

    @property
    def deadline(self) -> float:
        """When `check` must be called."""
        if self._child.failure:
            return self._child.started_at + self._restart_after_s
        return math.inf if self.released.is_set() else self._child.deadline

    def start(self) -> None:
        self._child.listen()

    def configure(self, configuration: Configuration) -> None:
        self._configuration = configuration
        self._child.outbox.put(configuration)

    def ask(self, request: CameraRequest) -> None:
        earlier, child = self._request, self._child
        if request == earlier:
            return
        if request.on and (not earlier.on or request.camera != earlier.camera):
            child.deadline = max(child.deadline, clock.now() + ANSWER_S)
        self._send(request)
        if request.on and child.failure:  # whoever now wants a picture need not wait to hear why not
            self._report(CameraProblem(child.failure))

    def note_camera_free(self) -> None:
        self._child.outbox.put(CameraFree())

    def check_running(self) -> None:
        """While the camera is off the process is silent anyway, so only this finds that it was stopped."""
        if self._child.stopped:
            self._child.fail(UserError(HUNG), crashed=True)

    def check(self) -> None:
        child = self._child
        if clock.now() < self.deadline:
            return
        child.fail(UserError(HUNG), crashed=True)
        child.end()
        self._restart_after_s = min(2 * self._restart_after_s, SLOWEST_RESTART_S)
        self._child = _Child(self._heard)
        self.start()
        if self._configuration:
            self.configure(self._configuration)
        self._send(self._request)

    def close(self) -> None:
        self._closed = True
        self._child.end()

    def _send(self, request: CameraRequest) -> None:
        with self._mutex:
            self._request, self._serial = request, self._serial + 1
            if request.on:
                self.released.clear()
        self._child.outbox.put(replace(request, playback_started=self._playback_started, serial=self._serial))

    def _heard(self, child: _Child, report: Report) -> None:
        if child is not self._child or self._closed:
            return
        if isinstance(report, Connected | OpenedByOther):  # these say nothing about the camera's frames
            self._report(report)
            return
        allowed_s = ANSWER_S if isinstance(report, CameraProblem | Configured | Released) else SILENT_S
        child.deadline = clock.now() + (OPENING_S if isinstance(report, Opening) else allowed_s)
        if isinstance(report, CameraProblem):
            self.problem = None if isinstance(report.error, CameraBusy) else str(report.error)
        elif isinstance(report, Observation) or self._process_failed:
            self.problem = None
        self._process_failed = child.failure is not None
        if isinstance(report, Observation) and not child.failure:
            self._restart_after_s, self._crash_is_new = RESTART_EVERY_S, True
        elif isinstance(report, Opened):
            self._playback_started = report.playback_started
        with self._mutex:
            if report == Released(self._serial):
                self.released.set()
        self._report(report)
        if child.crashed:
            self._note_crash(child)

    def _note_crash(self, child: _Child) -> None:
        """A process that keeps crashing counts as a covered camera, or every password would meet a lock."""
        if self._crash_is_new:
            self._crash_is_new = False
            self._short_lives = crashes_in_a_row(self._short_lives, clock.now() - child.started_at)
            if self._short_lives <= MAX_SHORT_LIVES:
                self._crashed()
