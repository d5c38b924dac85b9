"""Opens each window at most once. Each is imported when first asked for, and deleted when closed."""

import importlib
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QDialog

from bananalock.camera.device import Device
from bananalock.ui.common.background import defer
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.common.widgets import bring_forward


class Windows(QObject):
    status_wanted = Signal()
    wizard_closed = Signal()

    def __init__(self, link: ServiceLink) -> None:
        super().__init__(link)
        self.open: dict[str, QDialog] = {}
        self._link = link

    def show_main(self) -> None:
        if self._link.locked:  # with no window manager, it would come up over the lock screen
            return
        if wizard := self.open.get("wizard"):
            bring_forward(wizard)
        else:
            self.status_wanted.emit()

    def prepare_wizard(self) -> None:
        """Importing it is the slowest thing that the interface does, so a first start does it up front."""
        importlib.import_module("bananalock.ui.wizard.flows")

    def show_wizard(self) -> None:
        from bananalock.ui.wizard.flows import first_setup

        self._show("wizard", lambda: first_setup(self._link))

    def show_add_camera(self, camera: Device) -> None:
        from bananalock.ui.wizard.flows import add_camera

        self._show("wizard", lambda: add_camera(self._link, camera))

    def show_settings(self) -> None:
        from bananalock.ui.settings.dialog import SettingsDialog

        self._show("settings", lambda: SettingsDialog(self._link))

    def show_people(self) -> None:
        from bananalock.ui.people.window import PeopleWindow

        self._show("people", lambda: PeopleWindow(self._link, self.show_wizard))

    def show_log(self) -> None:
        from bananalock.ui.log.window import LogWindow

        self._show("log", lambda: LogWindow(self._link))

    def close(self) -> None:
        for window in list(self.open.values()):
            window.done(QDialog.DialogCode.Rejected)

    def _show(self, name: str, make: Callable[[], QDialog]) -> None:
        """Not at once, since importing and building take tens of milliseconds each."""
        defer(self, lambda: self._build(name, make))

    def _build(self, name: str, make: Callable[[], QDialog]) -> None:
        if name not in self.open:
            window = self.open[name] = make()
            window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            window.finished.connect(lambda: self._closed(name))
        bring_forward(self.open[name])

    def _closed(self, name: str) -> None:
        self.open.pop(name, None)
        if name == "wizard":
            self.wizard_closed.emit()
