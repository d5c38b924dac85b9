"""A thread that watches something on the desktop, and reconnects after a failure."""

import logging
import select
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from bananalock.desktop.protocols import DesktopError

RETRY_S = 2.0
CLOSE_TIMEOUT_S = 3.0

log = logging.getLogger(__name__)


class Readable(Protocol):
    def fileno(self) -> int: ...


class Wait(Protocol):
    def __call__(self, *sources: Readable, timeout: float | None = None) -> list[Readable]:
        """Sleep until a source is readable and return those that are. May return none at any time."""


class _Closed(BaseException):
    """Unwinds the thread from wherever it waits."""


def readable(*sources: Readable, timeout: float | None = 0) -> list[Readable]:
    if sys.platform != "linux":  # Windows has no poll, and that of macOS fails on some kinds of file
        return select.select(sources, [], [], None if timeout is None else max(timeout, 0))[0]
    poll = select.poll()
    for source in sources:
        poll.register(source, select.POLLIN)
    ready = {descriptor for descriptor, _ in poll.poll(None if timeout is None else max(timeout, 0) * 1000)}
    return [source for source in sources if source.fileno() in ready]


class Background:
    """Runs `follow` until closed. If it returns or fails, calls `lost`, pauses and runs it again."""

    def __init__(self, follow: Callable[[Wait], None], lost: Callable[[], object] = lambda: None) -> None:
        self._follow = follow
        self._lost = lost
        self._wake_reader, self._wake_writer = socket.socketpair()
        self._wake_writer.setblocking(False)
        self._thread = threading.Thread(target=self._run, name=follow.__qualname__, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        """Make the current or the next wait return."""
        with suppress(OSError):  # already closed, or its buffer is full of earlier wake-ups
            self._wake_writer.send(b"!")

    def close(self) -> None:
        self._wake_writer.close()
        if self._thread.ident is None:
            self._wake_reader.close()
        elif self._thread is not threading.current_thread():
            self._thread.join(CLOSE_TIMEOUT_S)

    def _wait(self, *sources: Readable, timeout: float | None = None) -> list[Readable]:
        ready = readable(self._wake_reader, *sources, timeout=timeout)
        if self._wake_reader in ready and not self._wake_reader.recv(4096):
            raise _Closed
        return [source for source in ready if source is not self._wake_reader]

    def _run(self) -> None:
        with self._wake_reader, suppress(_Closed):
            while True:
                try:
                    self._follow(self._wait)
                except (DesktopError, OSError) as error:
                    log.debug("%s: %s", self._thread.name, error)
                self._lost()
                self._wait(timeout=RETRY_S)
