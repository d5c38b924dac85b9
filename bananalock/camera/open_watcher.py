"""Notices that another program wants the camera, and frees the stream for it. Only on Linux.

V4L2 has no way to ask for a camera, so the only sign is an open of its node. inotify does not say who opened
it, so every open counts as another program's unless this process announces it with `own_open`. The watching
is done by a small process, open_watcher_main.py, since no thread of this one runs while dlib holds the GIL.
"""

import json
import math
import queue
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from bananalock import clock
from bananalock.camera.open_watcher_protocol import DONE, FREED, own_open_listeners

MODULE = "bananalock.camera.open_watcher_main"
ANSWER_S = 3.0


class OpenWatcher:
    def __init__(self, start: Callable[[int], subprocess.Popen[bytes]], opened: Callable[[], None]) -> None:
        """`start` runs MODULE with that standard output. `opened` is called on another thread."""
        self.opened_at = -math.inf
        """When another program last opened the watched node."""
        self.freed = False
        """The stream has been taken from the held handle. Whoever closes that handle resets this."""
        self._start, self._opened = start, opened
        self._mutex = threading.RLock()
        self._path: str | None = None
        self._descriptors: list[int] = []
        self._may_yield = self._own_open = False
        self._link: tuple[socket.socket, queue.SimpleQueue[bool]] | None = None
        own_open_listeners.add(self._announce)

    def watch(self, path: str) -> None:
        """In place of the node before. It stays watched while the camera is off."""
        with self._mutex:
            if path != self._path:
                self._path, self.opened_at = path, -math.inf
            self._tell()
            if self._link is None:
                self._connect()
                self._tell()

    def hold(self, descriptor: int | None) -> None:
        """Name the handle that streams, or None before closing it. All earlier opens are then known."""
        with self._mutex:
            self._descriptors = [] if descriptor is None else [descriptor]
            self._tell()

    def set_may_yield(self, may_yield: bool) -> None:
        with self._mutex:
            if may_yield != self._may_yield:
                self._may_yield = may_yield
                self._tell()

    def close(self) -> None:
        own_open_listeners.discard(self._announce)
        self._disconnect()

    def _announce(self, path: str | Path, own_open: bool) -> None:
        with self._mutex:
            if str(path) == self._path:
                self._own_open = own_open
                self._tell()

    def _connect(self) -> None:
        if sys.platform != "linux":
            return
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            try:
                process = self._start(theirs.fileno())
            except OSError:  # guarding goes on, and the next `watch` tries again
                ours.close()
                return
        self._link = ours, queue.SimpleQueue()
        threading.Thread(target=self._read, args=(process, *self._link), daemon=True).start()

    def _disconnect(self) -> None:
        link, self._link = self._link, None
        if link:
            with suppress(OSError):
                link[0].shutdown(socket.SHUT_RDWR)

    def _tell(self) -> None:
        if sys.platform != "linux" or self._link is None:
            return
        connection, answers = self._link
        message = json.dumps([self._path, self._may_yield, self._own_open]).encode()
        with suppress(OSError, queue.Empty):
            socket.send_fds(connection, [message], self._descriptors)
            if answers.get(timeout=ANSWER_S):
                return
        self._disconnect()

    def _read(
        self, process: subprocess.Popen[bytes], connection: socket.socket, answers: queue.SimpleQueue[bool]
    ) -> None:
        with process, connection:
            with suppress(OSError):
                while message := connection.recv(1):
                    if message == DONE:
                        answers.put(True)
                    else:
                        self.opened_at = clock.now()
                        self.freed |= message == FREED
                        self._opened()
            process.kill()  # one that hangs would keep its copy of the handle open
            answers.put(False)
