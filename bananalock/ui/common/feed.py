"""Delivers the camera's live pictures to a window, as signals."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from bananalock.runtime.messages import CameraProblem, View
from bananalock.ui.common.background import post
from bananalock.ui.common.link import ServiceLink


class Feed(QObject):
    view_received = Signal(object)
    """With a View."""
    problem_received = Signal(object)
    """With the exception that says why there is no picture."""

    def __init__(self, link: ServiceLink, window: QObject) -> None:
        super().__init__(window)
        self._service = link.service
        self._stop: Callable[[], None] | None = None
        self._camera: str | None = None

    def start(self, camera: str | None = None) -> None:
        """`camera` replaces the one in the settings."""
        if self._stop and camera == self._camera:
            return

        def deliver(report: View | CameraProblem) -> None:
            if self._stop is not stop:
                return
            if isinstance(report, View):
                self.view_received.emit(report)
            else:
                self.problem_received.emit(report.error)

        # Start the new preview before stopping the old one, so that the camera stays open.
        stop = self._service.preview(lambda report: post(self, lambda: deliver(report)), camera)
        self.stop()
        self._stop, self._camera = stop, camera

    def stop(self) -> None:
        if self._stop:
            self._stop()
            self._stop = None
