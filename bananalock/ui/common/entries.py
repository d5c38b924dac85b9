"""The switches for starting at login and for the applications menu."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QWidget

from bananalock.desktop.detect import entries as autostart
from bananalock.ui.common.widgets import column


class EntrySwitches(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.at_login = QCheckBox(self.tr("Start BananaLock when I log in"))
        self.in_menu = QCheckBox(self.tr("Show BananaLock in the applications menu"))
        self.setLayout(column(self.at_login, self.in_menu))

    def set_checked(self, entries: tuple[bool, bool]) -> None:
        self.at_login.setChecked(entries[0])
        self.in_menu.setChecked(entries[1])

    def save_job(self) -> Callable[[], None]:
        """Returns a function that applies the switches to the desktop. It blocks, and raises UserError."""
        at_login, in_menu = self.at_login.isChecked(), self.in_menu.isChecked()

        def save() -> None:
            autostart.set_enabled(at_login)
            (autostart.install_launcher if in_menu else autostart.remove_launcher)()

        return save


def installed() -> tuple[bool, bool]:
    """Blocks."""
    return autostart.is_enabled(), autostart.has_launcher()
