"""Plays the demo's scene in a child process, since dlib would freeze the window."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection

from bananalock.camera.frames import Pixels
from bananalock.errors import UserError
from bananalock.session.events import Decision
from bananalock.session.status import Status

END_WITHIN_S = 3.0


@dataclass(frozen=True, eq=False)
class DemoFrame:
    """A copy of `scene.SceneState` that can be unpickled without importing the vision libraries."""

    t: float
    bgr: Pixels
    status: Status
    decisions: list[Decision]


Report = DemoFrame | UserError | None
"""None once it has ended."""


def _play(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the scene's temporary file is removed
    from bananalock.demo.scene import play

    with suppress(BrokenPipeError):
        try:
            play(
                lambda state: pipe.send(DemoFrame(state.t, state.bgr, state.status, state.decisions)),
                real_time=True,
            )
        except UserError as error:
            pipe.send(error)


class DemoProcess:
    def __init__(self, report: Callable[[Report], None]) -> None:
        """`report` is called on another thread."""
        context = multiprocessing.get_context("spawn")
        pipe, child_end = context.Pipe(duplex=False)
        self._process = context.Process(target=_play, args=(child_end,), name="bananalock-demo", daemon=True)
        self._process.start()
        child_end.close()
        self._closing = False
        self._reader = threading.Thread(target=self._read, args=(pipe, report), daemon=True)
        self._reader.start()

    def close(self) -> None:
        """Blocks."""
        self._closing = True
        self._process.terminate()
        self._reader.join(END_WITHIN_S)
        self._process.kill()
        self._reader.join()

    def _read(self, pipe: Connection, report: Callable[[Report], None]) -> None:
        with pipe, suppress(EOFError, OSError):
            while True:
                report(pipe.recv())
        self._process.join()
        if self._process.exitcode and not self._closing:
            report(UserError("The demo stopped unexpectedly. Run `bananalock doctor` to find the cause."))
        report(None)
