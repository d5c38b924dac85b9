"""Hears when a program is started, so that nothing has to poll the process table."""

import sys

assert sys.platform == "linux"

import ctypes
import os
from contextlib import suppress
from typing import Self

IN_ATTRIB = 0x04
IN_OPEN = 0x20


class Launches:
    """Readable once anyone has opened the program's file, which running it does."""

    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._descriptor = self._checked(self._libc.inotify_init1(os.O_CLOEXEC | os.O_NONBLOCK))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)

    def fileno(self) -> int:
        return self._descriptor

    def expect(self, path: str) -> None:
        """Forget what was heard. An upgrade unlinks the old file, which is heard too, as IN_ATTRIB."""
        self._checked(self._libc.inotify_add_watch(self._descriptor, os.fsencode(path), IN_OPEN | IN_ATTRIB))
        with suppress(BlockingIOError):
            os.read(self._descriptor, 4096)

    @staticmethod
    def _checked(result: int) -> int:
        if result < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return result
