"""Tells whether this session's X server or Wayland compositor has ended."""

import sys

assert sys.platform == "linux"

import os
import re
import socket
import struct
from pathlib import Path

from bananalock.desktop.linux import processes, x11

CONNECT_TIMEOUT_S = 0.2
PEER_CREDENTIALS = struct.Struct("iII")
"""struct ucred: process, user and group."""
LOCAL_DISPLAY = re.compile(r"(?:unix)?:(\d+)(?:\.\d+)?")


def is_gone() -> bool:
    """False in any doubt, since the caller stops guarding: a server that hangs or is remote is not gone."""
    try:
        if wayland := os.environ.get("WAYLAND_DISPLAY"):
            path = Path(os.environ.get("XDG_RUNTIME_DIR", ""), wayland)
            return path.is_absolute() and _listener(str(path)) is None
        if local := LOCAL_DISPLAY.fullmatch(os.environ.get("DISPLAY", "")):
            return _x_server_is_gone(f"/tmp/.X11-unix/X{local[1]}")
    except OSError:
        pass
    return False


def _x_server_is_gone(path: str) -> bool:
    pid = _listener(f"\0{path}")
    if pid is None and (pid := _listener(path)) is None:
        return True
    # After a logout the display manager starts its next server under the same number, with a new cookie.
    server, this = processes.snapshot(pid), processes.snapshot(os.getpid())
    return bool(server and this and server.started_ticks > this.started_ticks and x11.refuses_us())


def _listener(address: str) -> int | None:
    """The process that listens there, or None if none does. Raises OSError if that cannot be told."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(CONNECT_TIMEOUT_S)
        try:
            connection.connect(address)
        except (ConnectionRefusedError, FileNotFoundError):
            return None
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, PEER_CREDENTIALS.size)
    return int(PEER_CREDENTIALS.unpack(credentials)[0])
