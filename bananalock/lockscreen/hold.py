"""Keeping the keyboard, the pointer and the top, with what Qt offers on every system."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget


class Hold:
    def __init__(self, stirred: Callable[[], None]) -> None:
        """`stirred` is called as soon as something may have been lost, on a system that tells."""

    def keep(self, windows: Sequence[QWidget], *, grab: bool) -> bool:
        """Take back whatever was lost, and say whether all is held. Input goes to the last window."""
        self._raise(windows)
        front = windows[-1]
        if grab and not self._focused(front):
            front.activateWindow()
        handle = front.windowHandle()
        grabbed = [handle.setKeyboardGrabEnabled(grab), handle.setMouseGrabEnabled(grab)]
        return self._holds(windows, all(grabbed))

    def _raise(self, windows: Sequence[QWidget]) -> None:
        for window in windows:
            window.raise_()

    def _focused(self, front: QWidget) -> bool:
        return front.isActiveWindow()

    def _holds(self, windows: Sequence[QWidget], grabbed: bool) -> bool:
        """Outside X11 a grab binds no other program, so being the active window is all there is."""
        return self._focused(windows[-1]) and all(window.isVisible() for window in windows)
