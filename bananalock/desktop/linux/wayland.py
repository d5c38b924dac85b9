"""Input as a Wayland compositor reports it. It takes five requests, so no library is used."""

import sys

assert sys.platform == "linux"

import os
import socket
import struct
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

from bananalock.clock import now
from bananalock.desktop.background import Wait
from bananalock.desktop.protocols import DesktopError

REPLY_TIMEOUT_S = 2.0
GAP_MS = 100
"""The compositor reports input only as the end of a gap, so the gap asked for is short."""
BUSY_S = 0.3
"""No gap for this long means that the mouse is moving."""
INHIBITED_S = 20.0
"""No gap for this long means that a program holds off idleness, which hides real input."""

HEADER = struct.Struct("=II")
DISPLAY, REGISTRY, CALLBACK, SEAT, NOTIFIER, NOTIFICATION = range(1, 7)
SYNC, GET_REGISTRY = 0, 1
BIND = 0
ERROR, GLOBAL, DONE = (DISPLAY, 0), (REGISTRY, 0), (CALLBACK, 0)
IDLED, RESUMED = (NOTIFICATION, 0), (NOTIFICATION, 1)


@dataclass(frozen=True)
class Notifier:
    interface: bytes
    version: int
    request: int
    arguments: tuple[int, ...]


NOTIFIERS = (
    Notifier(b"ext_idle_notifier_v1", 2, 2, (NOTIFICATION, GAP_MS, SEAT)),  # ignores inhibitors
    Notifier(b"ext_idle_notifier_v1", 1, 1, (NOTIFICATION, GAP_MS, SEAT)),
    Notifier(b"org_kde_kwin_idle", 1, 0, (NOTIFICATION, SEAT, GAP_MS)),
)
"""Best first."""


class _Client:
    def __init__(self, connection: socket.socket, wait: Wait) -> None:
        self._connection = connection
        self._wait = wait
        self._received = b""

    def send(self, target: int, request: int, *arguments: int | bytes) -> None:
        body = b"".join(map(self._encode, arguments))
        self._connection.sendall(HEADER.pack(target, (HEADER.size + len(body)) << 16 | request) + body)

    def receive(self, deadline: float | None) -> tuple[tuple[int, int], bytes] | None:
        """The next event and its arguments, or None once the deadline has passed."""
        while True:
            if len(self._received) >= HEADER.size:
                sender, size_and_event = HEADER.unpack_from(self._received)
                size, event = divmod(size_and_event, 1 << 16)
                if len(self._received) >= size:
                    body, self._received = self._received[HEADER.size : size], self._received[size:]
                    if (sender, event) == ERROR:
                        raise DesktopError("The compositor refused to report idleness.")
                    return (sender, event), body
            if self._wait(self._connection, timeout=None if deadline is None else deadline - now()):
                if not (more := self._connection.recv(4096)):
                    raise DesktopError("The compositor has gone.")
                self._received += more
            elif deadline is not None and now() >= deadline:
                return None

    def wait_for(self, event: tuple[int, int], timeout: float | None = None) -> bool:
        deadline = None if timeout is None else now() + timeout
        while message := self.receive(deadline):
            if message[0] == event:
                return True
        return False

    @staticmethod
    def _encode(argument: int | bytes) -> bytes:
        if isinstance(argument, int):
            return struct.pack("=I", argument)
        return struct.pack("=I", len(argument) + 1) + argument + bytes(4 - len(argument) % 4)


def _bind(client: _Client) -> Notifier:
    client.send(DISPLAY, GET_REGISTRY, REGISTRY)
    client.send(DISPLAY, SYNC, CALLBACK)
    names: dict[bytes, int] = {}
    versions: dict[bytes, int] = {}
    deadline = now() + REPLY_TIMEOUT_S
    while (message := client.receive(deadline)) and message[0] != DONE:
        event, body = message
        if event == GLOBAL:
            name, length = struct.unpack_from("=II", body)
            interface = body[8 : 8 + length - 1]
            names.setdefault(interface, name)
            versions[interface] = struct.unpack("=I", body[-4:])[0]
    for notifier in NOTIFIERS:
        if b"wl_seat" in names and versions.get(notifier.interface, 0) >= notifier.version:
            client.send(REGISTRY, BIND, names[b"wl_seat"], b"wl_seat", 1, SEAT)
            client.send(
                REGISTRY, BIND, names[notifier.interface], notifier.interface, notifier.version, NOTIFIER
            )
            return notifier
    raise DesktopError("The compositor does not report idleness.")


def inputs(wait: Wait) -> Generator[float | None, None, None]:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(REPLY_TIMEOUT_S)
        connection.connect(str(Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ["WAYLAND_DISPLAY"])))
        client = _Client(connection, wait)
        notifier = _bind(client)
        client.send(NOTIFIER, notifier.request, *notifier.arguments)
        yield 0.0  # nothing tells how long the desk was idle before we asked
        idle, last_gap = False, now()
        while True:
            while backlog := client.receive(deadline=now()):
                if backlog[0] in (IDLED, RESUMED):
                    idle, last_gap = backlog[0] == IDLED, now()
            if not idle and now() - last_gap > INHIBITED_S:
                yield None
                idle = client.wait_for(IDLED)
            elif idle or client.wait_for(IDLED, BUSY_S):
                client.wait_for(RESUMED)
                idle, last_gap = False, now()
            yield 0.0
