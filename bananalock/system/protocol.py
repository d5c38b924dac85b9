"""Lines of JSON between root and the service: one request, any number of remarks, one answer.

A remark is `{"say": TEXT}`, or `{}` to show that the service is alive. The answer is
`{"granted": BOOL, "reason": TEXT}`.
"""

import sys

assert sys.platform == "linux"

import json
import socket
import struct
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from bananalock.system import paths

Message = dict[str, Any]

MAX_LINE_BYTES = 2048
SEND_S = 1.0
UCRED = struct.Struct("iII")


class ProtocolError(OSError):
    """The other end is not who it should be, or sent something that is no message."""


class Answer(NamedTuple):
    granted: bool
    reason: str


class Link:
    """Both ends demand root: systemd makes the socket, and only root may connect to it."""

    def __init__(self, connection: socket.socket) -> None:
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, UCRED.size)
        self.pid, uid, _ = UCRED.unpack(credentials)
        if uid != 0:
            raise ProtocolError(f"the other end is uid {uid}, not root")
        self.connection = connection
        self._unread = b""

    def send(self, message: Message) -> None:
        self.connection.settimeout(SEND_S)
        self.connection.sendall(json.dumps(message).encode() + b"\n")

    def receive(self, within_s: float) -> Message:
        """Raises OSError."""
        deadline = time.monotonic() + within_s
        while b"\n" not in self._unread:
            if len(self._unread) >= MAX_LINE_BYTES:
                raise ProtocolError("the message is too long")
            if (left_s := deadline - time.monotonic()) <= 0:
                raise TimeoutError("timed out")
            self.connection.settimeout(left_s)
            if not (part := self.connection.recv(MAX_LINE_BYTES - len(self._unread))):
                raise ProtocolError("the other end hung up")
            self._unread += part
        line, _, self._unread = self._unread.partition(b"\n")
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            raise ProtocolError("the message is not a JSON object")
        return message


def ask(
    request: Message,
    say: Callable[[str], None],
    silence_s: float,
    longest_s: float,
    waiting: Callable[[], None] = lambda: None,
) -> Answer:
    """Raises OSError, also if the service is silent for `silence_s` or takes `longest_s` in all."""
    deadline = time.monotonic() + longest_s
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(SEND_S)
        connection.connect(str(paths.SOCKET))
        link = Link(connection)
        link.send(request)
        while True:
            waiting()
            match link.receive(min(silence_s, deadline - time.monotonic())):
                case {"granted": bool(granted), "reason": str(reason)}:
                    return Answer(granted, reason)
                case {"say": str(text)}:
                    say(text)
