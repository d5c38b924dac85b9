"""The entries that put BananaLock in the applications menu and start it at login."""

import configparser
import re
import sys
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import platformdirs

from bananalock.desktop.autostart import remove_entry, start_command
from bananalock.home import APP_NAME, Home, write_private

ENTRY_NAME = f"{APP_NAME}.desktop"
SECTION = "Desktop Entry"
ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\t": r"\t", "\r": r"\r"})


def _quoted(argument: str) -> str:
    """The quoting of an Exec line, which comes on top of the escapes that every value has."""
    if not re.fullmatch(r"[\w/.+-]+", argument):
        argument = '"' + re.sub(r'(["`$\\])', r"\\\1", argument) + '"'
    return argument.replace("%", "%%")


def entry(command: Sequence[str], icon: str) -> str:
    """Packagers' copy of the entry is made by this too."""
    values = {
        "Type": "Application",
        "Name": "BananaLock",
        "GenericName": "Face lock",
        "Comment": "Locks your screen when you leave and unlocks it when you come back",
        "Exec": " ".join(map(_quoted, command)),
        "Icon": icon,
        "Categories": "Utility;",
        "Keywords": "lock;unlock;face;camera;presence;",
        "StartupWMClass": APP_NAME,
    }
    lines = [f"[{SECTION}]", *(f"{key}={value.translate(ESCAPES)}" for key, value in values.items())]
    return "\n".join(lines) + "\n"


def _autostart_path() -> Path:
    return platformdirs.user_config_path() / "autostart" / ENTRY_NAME


def _launcher_path() -> Path:
    return platformdirs.user_data_path() / "applications" / ENTRY_NAME


def _write(path: Path, home: Home | None) -> None:
    icon = str(files("bananalock.resources") / f"{APP_NAME}.svg")
    write_private(path, entry(start_command(sys.executable, home), icon).encode(errors="surrogateescape"))


def is_enabled() -> bool:
    """The desktop's own settings switch an entry off by adding a key to it."""
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read(_autostart_path(), encoding="utf-8")
        values = parser[SECTION]
    except (configparser.Error, KeyError, UnicodeError):
        return False
    switches = (values.get("X-GNOME-Autostart-enabled"), values.get("X-MATE-Autostart-enabled"))
    return values.get("Hidden") != "true" and "false" not in switches


def set_enabled(enabled: bool, home: Home | None = None) -> None:
    if enabled:
        _write(_autostart_path(), home)
    else:
        remove_entry(_autostart_path())


def has_launcher() -> bool:
    return _launcher_path().exists()


def install_launcher(home: Home | None = None) -> None:
    _write(_launcher_path(), home)


def remove_launcher() -> None:
    remove_entry(_launcher_path())
