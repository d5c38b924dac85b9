"""Checks for missing system libraries before Qt loads, since Qt would abort."""

import ctypes
import importlib.util
import os
import sys
from pathlib import Path

from bananalock.errors import UserError


def _needed(qt: Path) -> list[Path]:
    wayland = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    on_x11 = (os.environ.get("QT_QPA_PLATFORM") or wayland) == "xcb"
    return [qt / "lib/libQt6Widgets.so.6", *([qt / "plugins/platforms/libqxcb.so"] if on_x11 else [])]


def check_qt() -> None:
    """Raises UserError. A Qt from the system's package manager is not checked."""
    spec = importlib.util.find_spec("PySide6")
    if spec is None or spec.origin is None:
        raise UserError(
            "BananaLock needs PySide6 to show its windows. Install it with `pip install PySide6-Essentials`."
        )
    if sys.platform != "linux":
        return
    for library in filter(Path.exists, _needed(Path(spec.origin).parent / "Qt")):
        try:
            ctypes.CDLL(str(library))
        except OSError as error:
            raise UserError(
                f"BananaLock cannot show its windows, because a system library did not load ({error}). "
                "Install the package that provides it. In a clone, `python3 run.py` does that for you."
            ) from error
