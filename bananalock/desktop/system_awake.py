"""Keeps the screen of Windows or macOS awake. The system drops the request of a process that ends."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from bananalock.desktop.background import Background, Wait


class SystemAwake:
    def __init__(self, staying_awake: Callable[[], AbstractContextManager[None]]) -> None:
        self._staying_awake = staying_awake
        self._holder: Background | None = None

    def hold(self, awake: bool) -> None:
        """Costs nothing when `awake` is what it was before."""
        if awake and self._holder is None:
            self._holder = Background(self._request)
            self._holder.start()
        elif not awake and self._holder is not None:
            self._holder.close()
            self._holder = None

    def close(self) -> None:
        self.hold(False)

    def _request(self, wait: Wait) -> None:
        """On a thread of its own, since on Windows only the thread that asked can let go."""
        with self._staying_awake():
            while True:
                wait()
