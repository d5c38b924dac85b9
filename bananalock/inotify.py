"""Reports when a file is opened, which shows that a program is being run or a camera is wanted."""

import ctypes
import errno
import os
import struct
import sys
from contextlib import suppress
from pathlib import Path

IN_ATTRIB = 0x04
IN_OPEN = 0x20
EVENT = struct.Struct("iIII")
"""The events of a watch on a file carry no name, so they are all this size."""
EVENTS_PER_READ = 256


class Inotify:
    """Readable while it has unread events. Raises OSError on failure, and always outside Linux."""

    _libc: ctypes.CDLL
    _descriptor: int

    def __init__(self) -> None:
        if sys.platform != "linux":
            raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._descriptor = _checked(self._libc.inotify_init1(os.O_CLOEXEC | os.O_NONBLOCK))

    def fileno(self) -> int:
        return self._descriptor

    def watch(self, path: str | Path, events: int) -> None:
        _checked(self._libc.inotify_add_watch(self._descriptor, os.fsencode(path), events))

    def received(self, events: int) -> bool:
        """Whether any of `events` has come since the last call."""
        masks: list[int] = []
        with suppress(BlockingIOError):
            while read := os.read(self._descriptor, EVENT.size * EVENTS_PER_READ):
                masks += (mask for _, mask, _, _ in EVENT.iter_unpack(read))
        return any(mask & events for mask in masks)

    def close(self) -> None:
        os.close(self._descriptor)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
