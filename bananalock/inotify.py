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
"""The last field is the length of the name that follows, which only the events in a folder have."""
READ_BYTES = 4096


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

    def watch(self, path: str | Path, events: int) -> int:
        """The watch's number, which is the same again for the same file."""
        return _checked(self._libc.inotify_add_watch(self._descriptor, os.fsencode(path), events))

    def unwatch(self, watch: int) -> None:
        """Does nothing if the file has gone, and its watch with it."""
        self._libc.inotify_rm_watch(self._descriptor, watch)

    def received(self, events: int) -> bool:
        """Whether any of `events` has come since the last call."""
        return any(mask & events for _, mask in self.read())

    def read(self) -> list[tuple[int, int]]:
        """The watch and the mask of each new event. The kernel drops one that repeats the last unread one."""
        events = []
        with suppress(BlockingIOError):
            while data := os.read(self._descriptor, READ_BYTES):
                while data:
                    watch, mask, _, name_length = EVENT.unpack_from(data)
                    events.append((watch, mask))
                    data = data[EVENT.size + name_length :]
        return events

    def close(self) -> None:
        os.close(self._descriptor)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
