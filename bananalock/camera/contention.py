"""Detects that another program wants the camera. It works only on Linux, and does nothing elsewhere.

V4L2 has no way to ask for a camera, so the only sign is an open of its node. inotify does not say who opened
it, and a program that found it busy may be gone before /proc is read. So every open counts as another
program's, unless this process announces it with `own_opens`.
"""

import os
import select
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from bananalock.inotify import IN_OPEN, Inotify

_lock = threading.RLock()
_watchers: set["OpenWatcher"] = set()


class OpenWatcher:
    """Calls `opened`, on a thread of its own, whenever another process opens `path`, if it can be watched."""

    def __init__(self, path: str | Path, opened: Callable[[], None]) -> None:
        self._path = path
        self._opened = opened
        self._pending = False
        with suppress(OSError), ExitStack() as cleanup:  # the node is gone, or the inotify limit is reached
            self._inotify = cleanup.enter_context(closing(Inotify()))
            self._inotify.watch(path, IN_OPEN)
            self._wake_reader, self._wake_writer = os.pipe()
            cleanup.pop_all()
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
            os.close(self._wake_writer)
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def _run(self) -> None:
        try:
            while True:
                ready, _, _ = select.select([self._inotify.fileno(), self._wake_reader], [], [])
                with _lock:
                    if self not in _watchers:
                        return
                    if self._wake_reader in ready:
                        os.read(self._wake_reader, 1)
                    opened, self._pending = self._inotify.received(IN_OPEN) or self._pending, False
                if opened:
                    self._opened()
        finally:
            self.close()
            self._inotify.close()
            os.close(self._wake_reader)

    def _report(self) -> None:
        self._pending = True
        os.write(self._wake_writer, b"!")


@contextmanager
def own_opens() -> Iterator[None]:
    """Opens inside this block are ours. Another program's counts if it still holds the node at the end."""
    with _lock:
        holders = {watcher: other_holders(watcher._path) for watcher in _watchers}
        for watcher in holders:
            if watcher._inotify.received(IN_OPEN):
                watcher._report()
        try:
            yield
        finally:
            for watcher in _watchers & holders.keys():
                if watcher._inotify.received(IN_OPEN) and other_holders(watcher._path) - holders[watcher]:
                    watcher._report()


def streamed_by_other() -> bool:
    """Whether another program is using a camera; False if that is unknown. Opens no camera.

    A program that streams has the node open and its buffers mapped. Our own children do not count.
    """
    from bananalock.camera.devices import plugged_nodes

    for node in plugged_nodes():
        for process in other_holders(node):
            with suppress(OSError):
                ours = f"\nPPid:\t{os.getpid()}\n".encode() in (process / "status").read_bytes()
                if not ours and os.fsencode(f" {node.resolve()}\n") in (process / "maps").read_bytes():
                    return True
    return False


def other_holders(path: str | Path) -> set[Path]:
    """This user's other processes that have `path` open, streaming or not. Reads all of /proc."""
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
