"""Starting at login, and the Start menu, on Windows."""

import os
import subprocess
import sys
from pathlib import Path

from bananalock.desktop import autostart
from bananalock.desktop.protocols import DesktopError
from bananalock.desktop.windows import registry, shell
from bananalock.home import Home

assert sys.platform == "win32"

NAME = "BananaLock"
RUN = rf"{registry.CURRENT_VERSION}\Run"
APPROVED = rf"{registry.CURRENT_VERSION}\Explorer\StartupApproved\Run"
"""Where Task Manager switches an entry off, by making the first byte odd. Undocumented."""
LONGEST_RUN_CHARS = 260


def _command(home: Home | None) -> list[str]:
    """pythonw opens no console, the closing of which would end the app."""
    quiet = Path(sys.executable).with_name("pythonw.exe")
    return autostart.start_command(str(quiet) if quiet.exists() else sys.executable, home)


def _launcher_path() -> Path:
    roaming = os.environ.get("APPDATA") or Path.home() / "AppData/Roaming"
    return Path(roaming, "Microsoft/Windows/Start Menu/Programs", f"{NAME}.lnk")


def is_enabled() -> bool:
    approval = registry.read(APPROVED, NAME)
    switched_off = isinstance(approval, bytes) and any(byte & 1 for byte in approval[:1])
    return registry.read(RUN, NAME) is not None and not switched_off


def set_enabled(enabled: bool, home: Home | None = None) -> None:
    line = subprocess.list2cmdline(_command(home))
    if enabled and len(line) > LONGEST_RUN_CHARS:
        raise DesktopError(
            "The command for starting at login is too long. Move BananaLock or its folder to a shorter path."
        )
    registry.write(RUN, NAME, line if enabled else None)
    registry.write(APPROVED, NAME, None)


def has_launcher() -> bool:
    return _launcher_path().exists()


def install_launcher(home: Home | None = None) -> None:
    shell.make_shortcut(_launcher_path(), _command(home))


def remove_launcher() -> None:
    autostart.remove_entry(_launcher_path())
