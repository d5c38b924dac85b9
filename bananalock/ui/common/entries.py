"""The switches for starting at login and for the applications menu."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QWidget

from bananalock.desktop.detect import entries as autostart
from bananalock.home import Home
from bananalock.ui.common.widgets import column


class EntrySwitches(QWidget):
    def __init__(self, home: Home) -> None:
        super().__init__()
        self._home = home
        self.at_login = QCheckBox(self.tr("Start BananaLock when I log in"))
        self.in_menu = QCheckBox(self.tr("Show BananaLock in the applications menu"))
        self.boxes = (self.at_login, self.in_menu)
        self.setLayout(column(*self.boxes))

    def set_checked(self, entries: tuple[bool, bool]) -> None:
        self.at_login.setChecked(entries[0])
        self.in_menu.setChecked(entries[1])

    def save_job(self, *boxes: QCheckBox) -> Callable[[], None]:
        """Returns a function that applies those switches to the desktop. It blocks, and raises UserError."""
        wanted = {box: box.isChecked() for box in boxes}

        def save() -> None:
            for box, on in wanted.items():
                if box is self.at_login:
                    autostart.set_enabled(on, self._home)
                elif on:
                    autostart.install_launcher(self._home)
                else:
                    autostart.remove_launcher()

        return save


def installed() -> tuple[bool, bool]:
    """Blocks."""
    return autostart.is_enabled(), autostart.has_launcher()
