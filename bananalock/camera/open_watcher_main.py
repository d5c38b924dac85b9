"""The process behind `OpenWatcher`. Its standard output is a socket, on which each message is its whole task.

It gets a copy of the camera's descriptor. The driver takes the two for one handle, so it can end the stream.
"""

import ctypes
import json
import os
import select
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path

from inotify_simple import INotify, flags

from bananalock.camera import v4l2
from bananalock.camera.open_watcher_protocol import DONE, FREED, OPENED

assert sys.platform == "linux"

MAX_MESSAGE_BYTES = 65536
SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}
"""The system call's number. The C library has a function for it only since 2025."""
SCHED_ATTR = struct.Struct("=IIQiIQQQ")
SLICE_NS = 100_000


def ask_for_short_slices() -> None:
    """Since Linux 6.12, a process with a short time slice runs sooner when it wakes on a busy machine."""
    if number := SCHED_SETATTR.get(os.uname().machine):
        wish = SCHED_ATTR.pack(SCHED_ATTR.size, os.SCHED_OTHER, 0, os.nice(0), 0, SLICE_NS, 0, 0)
        ctypes.CDLL(None).syscall(number, 0, wish, 0)


def serve(connection: socket.socket, inotify: INotify) -> None:
    watches: list[int] = []
    descriptors: list[int] = []
    may_yield = own_open = False
    expected = 0
    while True:
        ready, _, _ = select.select([connection.fileno(), inotify.fileno()], [], [])
        # Read first, so that an open is judged by the task that was in force when it happened.
        opens = sum(one.wd in watches[:1] and bool(one.mask & flags.OPEN) for one in inotify.read(timeout=0))
        if opens > expected:
            if frees := may_yield and bool(descriptors):
                v4l2.free_stream(descriptors[0])
            connection.send(FREED if frees else OPENED)
        expected = max(0, expected - opens)
        if connection.fileno() not in ready:
            continue
        for descriptor in descriptors:
            os.close(descriptor)
        message, descriptors, _, _ = socket.recv_fds(connection, MAX_MESSAGE_BYTES, 1)
        if not message:
            return
        was_own_open, (path, may_yield, own_open) = own_open, json.loads(message)
        if own_open != was_own_open:
            expected = int(own_open)
        earlier, watches = watches, []
        with suppress(OSError):  # unplugged, or not ours to read
            watches.append(inotify.add_watch(path, flags.OPEN))
            if own_open:  # the folder's events come between the node's, so that two opens are not merged
                watches.append(inotify.add_watch(Path(path).parent, flags.OPEN))
        for watch in set(earlier) - set(watches):
            with suppress(OSError):  # the node has gone, and its watch with it
                inotify.rm_watch(watch)
        connection.send(DONE)


if __name__ == "__main__":
    ask_for_short_slices()
    with suppress(OSError):  # the camera process has gone, or the inotify limit is reached
        serve(socket.socket(fileno=1), INotify())
