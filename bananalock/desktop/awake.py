"""Keeps the screen from blanking. Every system drops the requests of a process that ends."""

from collections.abc import Callable, Iterable

from bananalock.desktop.background import Background, Wait

WHY = "You are at your desk"


class KeepAwake:
    def __init__(self, ways: Callable[[], Iterable[Callable[[Wait], None]]]) -> None:
        """Each way holds on a thread of its own, since on Windows only the thread that asked can let go."""
        self._ways = ways
        self._holders: list[Background] = []

    def hold(self, awake: bool) -> None:
        """Costs nothing when `awake` is what it was before."""
        if not awake:
            while self._holders:
                self._holders.pop().close()
        elif not self._holders:
            self._holders = [Background(way) for way in self._ways()]
            for holder in self._holders:
                holder.start()

    def close(self) -> None:
        self.hold(False)
