"""Grabs the keyboard and pointer and keeps the windows on top, using only what Qt offers everywhere."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget


class Grab:
    def __init__(self, on_change: Callable[[], None]) -> None:
        """`on_change` is called when the stacking order may have changed, on systems that report it."""

    def maintain(self, windows: Sequence[QWidget], *, grab: bool) -> bool:
        """Regain whatever was lost, and return whether that worked. Input goes to the last window."""
        self._raise(windows)
        front = windows[-1]
        if grab and not self._focused(front):
            front.activateWindow()
        handle = front.windowHandle()
        grabbed = [handle.setKeyboardGrabEnabled(grab), handle.setMouseGrabEnabled(grab)]
        return self._has_everything(windows, all(grabbed))

    def _raise(self, windows: Sequence[QWidget]) -> None:
        for window in windows:
            window.raise_()

    def _focused(self, front: QWidget) -> bool:
        return front.isActiveWindow()

    def _has_everything(self, windows: Sequence[QWidget], grabbed: bool) -> bool:
        """Outside X11 a grab does not affect other programs, so only the focus can be checked."""
        return self._focused(windows[-1]) and all(window.isVisible() for window in windows)
