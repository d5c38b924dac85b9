"""Connects the tray, the status window, the countdown and the notices to the running guard.

Only the icon and its menu are built at the start. The rest exists while it is on screen.
"""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from bananalock.runtime.service import Service
from bananalock.session.events import Act, Decision
from bananalock.session.status import State, Status
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.common.widgets import bring_forward
from bananalock.ui.tray.actions import Actions
from bananalock.ui.tray.camera_offer import CameraOffer
from bananalock.ui.tray.icon import Tray
from bananalock.ui.tray.notices import Notices
from bananalock.ui.tray.windows import Windows

if TYPE_CHECKING:
    from bananalock.ui.common.overlay import Countdown
    from bananalock.ui.tray.status_window import StatusWindow


class TrayApp(QObject):
    quit_granted = Signal()

    def __init__(self, service: Service) -> None:
        super().__init__()
        self.link = ServiceLink(service, self)
        self.windows = Windows(self.link)
        # Created first, so that the actions are updated before the tray and the window read them.
        self.actions = Actions(self.link, self.windows)
        self.tray = Tray(self.link, self.actions, self.windows.show_main)
        self.window: StatusWindow | None = None
        self.countdown: Countdown | None = None
        self.notices = Notices(self.link)
        self.camera_offer = CameraOffer(self.link)
        self._started = self._asks_if_here = False
        self.windows.status_wanted.connect(lambda: bring_forward(self._built_window()))
        self.actions.refused.connect(self.notices.tell_refusal)
        self.camera_offer.first_made.connect(self.notices.tell_new_camera)
        self.notices.window_needed.connect(self._on_window_needed)
        self.windows.wizard_closed.connect(self._show_window_if_needed)
        self.link.changed.connect(self._on_status)
        self.link.decided.connect(self._on_decision)
        if not service.options.home.faces.exists():
            self.windows.prepare_wizard()
        self.tray.show()  # even with no tray: the icon appears if one starts later

    def close(self) -> None:
        self.link.close()
        self.link.blockSignals(True)
        self.windows.blockSignals(True)
        self.windows.close()
        self.actions.close_prompt()
        self.tray.hide()
        self.notices.close_toast()
        for part in filter(None, (self.window, self.countdown, self.tray.menu)):
            part.hide()
            part.deleteLater()
        self.deleteLater()

    def _built_window(self) -> "StatusWindow":
        from bananalock.ui.tray.status_window import StatusWindow

        if self.window is None:
            self.window = StatusWindow(self.link, self.actions, self.notices, self.camera_offer)
            self.window.add_look.clicked.connect(self._add_look)
            self.window.finished.connect(self._window_closed)
        return self.window

    def _window_closed(self) -> None:
        if self.window and not self.window.downloading:  # a new window would offer a second download
            self.window.deleteLater()
            self.window = None

    def _show_countdown(self, status: Status) -> None:
        ends = status.until if status.state is State.COUNTDOWN else None
        if self.countdown and (ends is None or status.discreet != self.countdown.discreet):
            self.countdown.discard()
            self.countdown = None
        if ends is not None:
            from bananalock.ui.common.overlay import Countdown

            self.countdown = self.countdown or Countdown(ends, discreet=status.discreet)
            self.countdown.show_status(status)

    def _on_status(self, status: Status) -> None:
        self._show_countdown(status)
        asked_before, self._asks_if_here = self._asks_if_here, self.actions.still_here.isVisible()
        if self._asks_if_here and not asked_before and not self.tray.isSystemTrayAvailable():
            self._built_window().show_without_focus()  # the countdown names a menu that is not there
        if self._started or status.state is State.STARTING or self.link.locked:
            return
        self._started = True
        if status.state is State.NOT_ENROLLED:
            self.windows.show_wizard()
        else:
            self._show_window_if_needed()

    def _add_look(self) -> None:
        if camera := self.camera_offer.camera:
            self.windows.show_add_camera(camera)

    def _show_window_if_needed(self) -> None:
        if self.link.status.problem or not self.tray.isSystemTrayAvailable():
            self._built_window().show_without_focus()

    def _on_window_needed(self) -> None:
        if "wizard" not in self.windows.open:  # which shows problems itself
            self._built_window().show_without_focus()

    def _on_decision(self, decision: Decision) -> None:
        if decision.act is Act.QUIT:
            self.quit_granted.emit()
