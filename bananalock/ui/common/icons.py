"""The app's icon, and one for each state that differs in shape as well as colour."""

from functools import cache
from importlib.resources import files

from PySide6.QtGui import QIcon

from bananalock.home import APP_NAME
from bananalock.session.status import State

TRAY_SIZES_PX = (16, 22, 24, 32, 48, 64)


def _icon(name: str) -> QIcon:
    return QIcon(str(files("bananalock.resources") / f"{name}.svg"))


def app_icon() -> QIcon:
    return _icon(APP_NAME)


@cache
def state_icon(state: State) -> QIcon:
    return _icon(f"states/{state}")


@cache
def tray_icon(state: State) -> QIcon:
    """A StatusNotifier host is sent the sizes that an icon lists, and a scalable one lists none."""
    icon, drawing = QIcon(), state_icon(state)
    for size in TRAY_SIZES_PX:
        icon.addPixmap(drawing.pixmap(size))
    return icon
