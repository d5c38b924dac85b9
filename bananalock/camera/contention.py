"""Noticing that another program wants the camera. Linux only: elsewhere nothing is ever noticed.

V4L2 has no way to ask for a camera, so the only sign is an open of its node. inotify does not say who opened
it, and a program that found it busy may be gone before /proc is read. So every open counts as another
program's, unless this process announces it with `own_opens`.
"""

import ctypes
import os
import select
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

IN_OPEN = 0x20
EVENT = struct.Struct("iIII")
"""The events of a watch on a file carry no name, so they are all this size."""
EVENTS_PER_READ = 256

_lock = threading.RLock()
_watchers: set["OpenWatcher"] = set()


class OpenWatcher:
    """Calls `opened`, on a thread of its own, whenever another process opens `path`."""

    def __init__(self, path: str | Path, opened: Callable[[], None]) -> None:
        self._path = path
        self._opened = opened
        self._pending = False
        inotify = _watch(path)
        self.watching = inotify is not None
        """False if the node is gone or the user's inotify quota is spent. Guarding goes on without."""
        if inotify is not None:
            self._inotify = inotify
            self._woken, self._wake = os.pipe()
            with _lock:
                _watchers.add(self)
            self._thread = threading.Thread(target=self._run, name="camera-opens", daemon=True)
            self._thread.start()

    def close(self) -> None:
        """May be called from `opened`. Once it returns, there are no further calls."""
        with _lock:
            if self not in _watchers:
                return
            _watchers.remove(self)
            os.close(self._wake)
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def _run(self) -> None:
        try:
            while True:
                ready, _, _ = select.select([self._inotify, self._woken], [], [])
                with _lock:
                    if self not in _watchers:
                        return
                    if self._woken in ready:
                        os.read(self._woken, EVENTS_PER_READ)
                    opened, self._pending = self._drain() or self._pending, False
                if opened:
                    self._opened()
        finally:
            self.close()
            os.close(self._inotify)
            os.close(self._woken)

    def _drain(self) -> bool:
        """Whether there was an open since the last call."""
        opened = False
        with suppress(BlockingIOError):
            while events := os.read(self._inotify, EVENT.size * EVENTS_PER_READ):
                opened |= any(mask & IN_OPEN for _, mask, _, _ in EVENT.iter_unpack(events))
        return opened

    def _report(self) -> None:
        self._pending = True
        os.write(self._wake, b"!")


@contextmanager
def own_opens() -> Iterator[None]:
    """Opens inside this block are ours. Another program's counts if it still holds the node at the end."""
    with _lock:
        holders = {watcher: _other_holders(watcher._path) for watcher in _watchers}
        for watcher in holders:
            if watcher._drain():
                watcher._report()
        try:
            yield
        finally:
            for watcher in _watchers & holders.keys():
                if watcher._drain() and _other_holders(watcher._path) - holders[watcher]:
                    watcher._report()


def held_by_others(path: str | Path) -> bool:
    """Whether another of this user's processes has `path` open, streaming or not. Reads all of /proc."""
    return bool(_other_holders(path))


def _other_holders(path: str | Path) -> set[Path]:
    node = Path(path).resolve()
    holders = set()
    for process in Path("/proc").glob("[0-9]*"):
        if process.name != str(os.getpid()):
            with suppress(OSError):  # gone already, or another user's
                for descriptor in (process / "fd").iterdir():
                    with suppress(OSError):
                        if descriptor.readlink() == node:
                            holders.add(process)
    return holders


def _watch(path: str | Path) -> int | None:
    if sys.platform != "linux":
        return None
    libc = ctypes.CDLL(None)
    inotify: int = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
    if inotify < 0:
        return None
    if libc.inotify_add_watch(inotify, os.fsencode(path), IN_OPEN) < 0:
        os.close(inotify)
        return None
    return inotify
