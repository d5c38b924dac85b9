"""Keeps the screen from blanking. Every system drops the requests of a process that ends."""

from collections.abc import Callable, Iterable

from bananalock.desktop.background import Background, Wait

WHY = "You are at your desk"


class KeepAwake:
    def __init__(self, inhibitors: Callable[[], Iterable[Callable[[Wait], None]]]) -> None:
        """Each inhibitor runs on its own thread, since on Windows only that thread can clear it."""
        self._inhibitors = inhibitors
        self._threads: list[Background] = []
        self.held = False
        """From before the first inhibitor is taken until after the last is released."""

    def hold(self, awake: bool) -> None:
        """Costs nothing when `awake` is what it was before."""
        if not awake:
            while self._threads:
                self._threads.pop().close()
            self.held = False
        elif not self._threads:
            self.held = True
            self._threads = [Background(inhibitor) for inhibitor in self._inhibitors()]
            for thread in self._threads:
                thread.start()

    def close(self) -> None:
        self.hold(False)
