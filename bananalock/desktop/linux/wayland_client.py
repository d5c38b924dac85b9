"""Enough of the Wayland protocol to ask a compositor for notifications. It is too little for a library."""

import sys

assert sys.platform == "linux"

import itertools
import os
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bananalock.clock import now
from bananalock.desktop.background import Wait, readable
from bananalock.desktop.protocols import DesktopError

REPLY_TIMEOUT_S = 2.0

HEADER = struct.Struct("=II")
DISPLAY = 1
SYNC, GET_REGISTRY = 0, 1
BIND = 0
ERROR = GLOBAL = DONE = 0

Event = tuple[int, int]
"""The object that sends it, and its number in that object's interface."""


class Client:
    def __init__(self, connection: socket.socket, wait: Wait) -> None:
        self._connection = connection
        self._wait = wait
        self._received = b""
        self._unused_ids = itertools.count(DISPLAY + 1)
        self._registry = self.create(DISPLAY, GET_REGISTRY)
        self._globals: dict[bytes, tuple[int, int]] = {}
        for event, body in self.round_trip():
            if event == (self._registry, GLOBAL):
                name, length = struct.unpack_from("=II", body)
                self._globals.setdefault(body[8 : 8 + length - 1], (name, *struct.unpack("=I", body[-4:])))

    def offers(self, interface: bytes, version: int = 1) -> bool:
        return interface in self._globals and self._globals[interface][1] >= version

    def bind(self, interface: bytes, version: int = 1) -> int:
        if not self.offers(interface, version):
            raise DesktopError(f"The Wayland compositor lacks version {version} of {interface.decode()}.")
        bound = next(self._unused_ids)
        self._send(self._registry, BIND, self._globals[interface][0], interface, version, bound)
        return bound

    def create(self, target: int, request: int, *arguments: int) -> int:
        """Send a request whose first argument is a new object, and return that object."""
        created = next(self._unused_ids)
        self._send(target, request, created, *arguments)
        return created

    def round_trip(self) -> list[tuple[Event, bytes]]:
        """All that the compositor says until it has handled the requests so far."""
        done, deadline = (self.create(DISPLAY, SYNC), DONE), now() + REPLY_TIMEOUT_S
        messages: list[tuple[Event, bytes]] = []
        while message := self.receive(deadline):
            if message[0] == done:
                return messages
            messages.append(message)
        raise DesktopError("The Wayland compositor does not answer.")

    def receive(self, deadline: float | None) -> tuple[Event, bytes] | None:
        """The next event and its arguments, or None once the deadline has passed."""
        while True:
            if len(self._received) >= HEADER.size:
                sender, size_and_event = HEADER.unpack_from(self._received)
                size, event = divmod(size_and_event, 1 << 16)
                if len(self._received) >= size:
                    body, self._received = self._received[HEADER.size : size], self._received[size:]
                    if (sender, event) == (DISPLAY, ERROR):
                        raise DesktopError("The Wayland compositor refused a request.")
                    return (sender, event), body
            if self._wait(self._connection, timeout=None if deadline is None else deadline - now()):
                if not (more := self._connection.recv(4096)):
                    raise DesktopError("The Wayland compositor has closed.")
                self._received += more
            elif deadline is not None and now() >= deadline:
                return None

    def wait_for(self, event: Event, timeout: float | None = None) -> bool:
        deadline = None if timeout is None else now() + timeout
        while message := self.receive(deadline):
            if message[0] == event:
                return True
        return False

    def _send(self, target: int, request: int, *arguments: int | bytes) -> None:
        body = b"".join(map(_encode, arguments))
        self._connection.sendall(HEADER.pack(target, (HEADER.size + len(body)) << 16 | request) + body)


def _encode(argument: int | bytes) -> bytes:
    if isinstance(argument, int):
        return struct.pack("=I", argument)
    return struct.pack("=I", len(argument) + 1) + argument + bytes(4 - len(argument) % 4)


@contextmanager
def connected(wait: Wait = readable) -> Iterator[Client]:
    """Raises OSError or DesktopError, as does each method of the client."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(REPLY_TIMEOUT_S)
        connection.connect(str(Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ["WAYLAND_DISPLAY"])))
        yield Client(connection, wait)
