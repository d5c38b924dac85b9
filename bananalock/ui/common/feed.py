"""The camera's live view, for as long as a window wants it."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from bananalock.runtime.messages import CameraProblem, View
from bananalock.ui.common.background import post
from bananalock.ui.common.link import Link


class Feed(QObject):
    viewed = Signal(object)
    """With a View."""
    troubled = Signal(object)
    """With the exception that says why there is no picture."""

    def __init__(self, link: Link, window: QObject) -> None:
        super().__init__(window)
        self._service = link.service
        self._stop: Callable[[], None] | None = None
        self._camera: str | None = None

    def start(self, camera: str | None = None) -> None:
        """`camera` is in place of the usual one."""
        if self._stop and camera == self._camera:
            return

        def deliver(report: View | CameraProblem) -> None:
            if self._stop is not stop:
                return
            if isinstance(report, View):
                self.viewed.emit(report)
            else:
                self.troubled.emit(report.error)

        # The new wish comes first, so that the camera is not closed in between.
        stop = self._service.preview(lambda report: post(self, lambda: deliver(report)), camera)
        self.stop()
        self._stop, self._camera = stop, camera

    def stop(self) -> None:
        if self._stop:
            self._stop()
            self._stop = None
