"""The tray icon and its menu."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from bananalock.session.status import State, Status
from bananalock.ui.common import icons, status_words
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.tray.actions import Actions


class Tray(QSystemTrayIcon):
    def __init__(self, link: ServiceLink, actions: Actions, show_window: Callable[[], None]) -> None:
        super().__init__(link)
        self._actions = actions
        self._show_window = show_window
        self._state: State | None = None
        self.menu = QMenu()
        self._headline = self.menu.addAction("")
        self._headline.triggered.connect(lambda: show_window())
        self.menu.setDefaultAction(self._headline)
        self.menu.addSeparator()
        self.menu.addActions([actions.set_up, actions.open_keyring])
        self.menu.addActions([actions.lock, actions.lock_until_password, actions.resume, actions.still_here])
        self._pause = QMenu(self.tr("Pause"), self.menu)
        self._pause.addActions(actions.pauses)
        self.menu.addMenu(self._pause)
        self.menu.addSeparator()
        self.menu.addActions([actions.people, actions.settings, actions.log])
        self.menu.addSeparator()
        self.menu.addAction(actions.quit)
        self.setContextMenu(self.menu)
        self.activated.connect(self._activated)
        link.changed.connect(self._on_status)
        self._on_status(link.status)

    def _on_status(self, status: Status) -> None:
        headline = status_words.title(status)
        if status.state is not self._state:
            self._state = status.state
            self.setIcon(icons.tray_icon(status.state))
        self._headline.setText(
            self.tr("{state}, with a problem…").format(state=headline) if status.problem else headline
        )
        self._pause.menuAction().setVisible(self._actions.pauses[0].isVisible())
        tip = f"BananaLock: {headline}\n{status_words.sentence(status)}"
        if tip != self.toolTip():  # Qt would tell the desktop even of the same text, at every presence check
            self.setToolTip(tip)

    def _activated(self, how: QSystemTrayIcon.ActivationReason) -> None:
        if how is QSystemTrayIcon.ActivationReason.Trigger:
            self._show_window()
