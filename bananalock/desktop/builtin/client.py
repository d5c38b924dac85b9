"""The app's connection to a lock screen: one that it started, or one left by an earlier run."""

import queue
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from bananalock.desktop.builtin import launch
from bananalock.desktop.builtin.instance_lock import InstanceLock
from bananalock.desktop.builtin.protocol import AppMessage, ScreenMessage, Thumbnail, encode

POLL_EVERY_S = 0.2
STANDBY_STARTS_WITHIN_S = 1.5
"""A standby that is still loading acquires the instance lock within this."""

OnMessage = Callable[["Screen", ScreenMessage | None], None]
"""Called on another thread. None is the last call, once no process of that screen is left."""


class ChildScreen:
    def __init__(self, on_message: OnMessage, hand_over_at: float | None, prefix: Sequence[str]) -> None:
        """Raises OSError."""
        self._on_message = on_message
        self._outbox: queue.SimpleQueue[AppMessage | None] = queue.SimpleQueue()
        self._process = launch.start(hand_over_at, prefix=prefix)
        for job in (self._read, self._write, self._process.wait):
            threading.Thread(target=job, name="lock-screen", daemon=True).start()

    def send(self, message: AppMessage) -> None:
        """Never waits. A thumbnail is dropped if the pipe is behind."""
        if not isinstance(message, Thumbnail) or self._outbox.empty():
            self._outbox.put(message)

    def detach(self) -> None:
        self._outbox.put(None)

    def _read(self) -> None:
        assert self._process.stdout
        with suppress(OSError, ValueError), self._process.stdout as lines:
            for line in lines:
                if (message := line.decode(errors="replace").strip()) in tuple(ScreenMessage):
                    self._on_message(self, ScreenMessage(message))
        self.detach()
        self._on_message(self, None)

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as messages:
            while message := self._outbox.get():
                messages.write(encode(message))
                messages.flush()


class InheritedScreen:
    """There is no channel to it, so only the password unlocks it."""

    def __init__(self, on_message: OnMessage, instance_lock: InstanceLock) -> None:
        self._on_message, self._instance_lock = on_message, instance_lock
        self._detached = threading.Event()
        threading.Thread(target=self._follow, name="lock-screen", daemon=True).start()

    def send(self, message: AppMessage) -> None:
        pass

    def detach(self) -> None:
        self._detached.set()

    def _follow(self) -> None:
        with suppress(OSError):
            while not self._detached.wait(POLL_EVERY_S) and self._is_running():
                pass
            if self._instance_lock.was_unlocked():
                self._on_message(self, ScreenMessage.UNLOCKED)
        self._on_message(self, None)

    def _is_running(self) -> bool:
        deadline = time.monotonic() + STANDBY_STARTS_WITHIN_S
        while not self._instance_lock.is_held():
            if self._instance_lock.was_unlocked() or time.monotonic() > deadline:
                return False
            time.sleep(POLL_EVERY_S)
        return True


Screen = ChildScreen | InheritedScreen
