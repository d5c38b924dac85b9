"""The grab on X11, where the server reports the stacking order and the focus, and any change at once."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from PySide6.QtCore import QSocketNotifier
from PySide6.QtWidgets import QWidget
from Xlib import X, error

from bananalock.desktop.linux import x11
from bananalock.lockscreen.grab import Grab


class X11Grab(Grab):
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._display = x11.connect()
        self._root = self._display.screen().root
        # Black behind everything, so that a new monitor shows nothing while Qt is finding out about it.
        self._backdrop = self._root.create_window(
            0, 0, 1, 1, 0, X.CopyFromParent, override_redirect=True, background_pixel=0
        )
        self._root.change_attributes(event_mask=X.SubstructureNotifyMask | X.StructureNotifyMask)
        self._display.flush()
        self._notifier = QSocketNotifier(self._display.fileno(), QSocketNotifier.Type.Read)
        self._notifier.activated.connect(lambda: on_change())

    def _raise(self, windows: Sequence[QWidget]) -> None:
        for _ in range(self._display.pending_events()):
            self._display.next_event()
        whole, covered = self._root.get_geometry(), self._backdrop.get_geometry()
        if (whole.width, whole.height) != (covered.width, covered.height):
            self._backdrop.configure(width=whole.width, height=whole.height)
        if not self._on_top(windows):
            stack = [self._display.create_resource_object("window", int(w.winId())) for w in windows]
            above = None
            for window in reversed([self._backdrop, *stack]):  # from the top down, so that nothing flickers
                place = {"sibling": above, "stack_mode": X.Below} if above else {"stack_mode": X.Above}
                window.configure(**place)
                window.map()
                above = window

    def _focused(self, front: QWidget) -> bool:
        return bool(getattr(self._display.get_input_focus().focus, "id", None) == front.winId())

    def _has_everything(self, windows: Sequence[QWidget], grabbed: bool) -> bool:
        return grabbed and self._on_top(windows) and self._focused(windows[-1])

    def _on_top(self, windows: Sequence[QWidget]) -> bool:
        wanted = [self._backdrop.id, *(int(window.winId()) for window in windows)]
        for window in reversed(self._root.query_tree().children):
            with suppress(error.BadWindow):  # it has gone since it was listed
                if window.get_attributes().map_state == X.IsViewable and window.id != wanted.pop():
                    return False
            if not wanted:
                return True
        return False
