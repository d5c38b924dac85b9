"""The app's end of a lock screen: one that it started, or one that an earlier app left up."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from bananalock.desktop.builtin import launch
from bananalock.desktop.builtin.instance_lock import InstanceLock
from bananalock.desktop.builtin.protocol import Order, Thumbnail, Word, encode

LOOK_EVERY_S = 0.2
SUCCESSION_S = 1.5
"""A spare that was still loading takes the post within this."""

Heard = Callable[["Screen", Word | None], None]
"""Called on another thread. None is the last call, once no process of that screen is left."""


class Started:
    def __init__(self, heard: Heard, guest_until: float | None, prefix: Sequence[str]) -> None:
        """Raises OSError."""
        self._heard = heard
        self._outbox: queue.SimpleQueue[Order | None] = queue.SimpleQueue()
        self._process = launch.start(guest_until, prefix=prefix)
        for job in (self._read, self._write, self._process.wait):
            threading.Thread(target=job, name="lock-screen", daemon=True).start()

    def send(self, order: Order) -> None:
        """Never waits. A picture that would have to is dropped."""
        if not isinstance(order, Thumbnail) or self._outbox.empty():
            self._outbox.put(order)

    def let_go(self) -> None:
        self._outbox.put(None)

    def _read(self) -> None:
        assert self._process.stdout
        with suppress(OSError, ValueError), self._process.stdout as words:
            for line in words:
                if (word := line.decode(errors="replace").strip()) in tuple(Word):
                    self._heard(self, Word(word))
        self.let_go()
        self._heard(self, None)

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as orders:
            while order := self._outbox.get():
                orders.write(encode(order))
                orders.flush()


class Inherited:
    """There is no channel to it, so only the password lifts it."""

    def __init__(self, heard: Heard, place: InstanceLock) -> None:
        self._heard, self._post = heard, place
        self._let_go = threading.Event()
        threading.Thread(target=self._follow, name="lock-screen", daemon=True).start()

    def send(self, order: Order) -> None:
        pass

    def let_go(self) -> None:
        self._let_go.set()

    def _follow(self) -> None:
        with suppress(OSError):
            while not self._let_go.wait(LOOK_EVERY_S) and self._still_up():
                pass
            if self._post.opened():
                self._heard(self, Word.OPENED)
        self._heard(self, None)

    def _still_up(self) -> bool:
        deadline = time.monotonic() + SUCCESSION_S
        while not self._post.occupied():
            if self._post.opened() or time.monotonic() > deadline:
                return False
            time.sleep(LOOK_EVERY_S)
        return True


Screen = Started | Inherited
