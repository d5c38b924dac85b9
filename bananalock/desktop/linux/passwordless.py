"""Detects settings under which a desktop's screensaver reports itself active but opens to any input.

Each check returns what is wrong, with the remedy, or None. A setting that cannot be read has its default.
"""

import sys

assert sys.platform == "linux"

import grp
import os
import pwd
from contextlib import suppress
from pathlib import Path

import platformdirs
from jeepney import DBusAddress, message_bus

from bananalock.desktop import commands
from bananalock.desktop.linux.bus import Bus
from bananalock.desktop.protocols import DesktopError

XFCONF = DBusAddress("/org/xfce/Xfconf", "org.xfce.Xfconf", "org.xfce.Xfconf")
KCONFIG_FALSE = ("false", "no", "off", "0")
KCONFIG_IMMUTABLE = "[$i]"


def kde(bus: Bus) -> str | None:
    if not _kconfig_flag("kscreenlockerrc", "Daemon", "RequirePassword"):
        return "KDE unlocks without a password. Require one under Screen Locking in System Settings."
    # Lock is then ignored, so it does not end the idle lock's grace period.
    if not _kconfig_flag("kdeglobals", "KDE Action Restrictions", "action/lock_screen"):
        return (
            "A KDE Kiosk restriction forbids locking the screen. Ask your administrator to allow lock_screen."
        )
    return None


def xfce(bus: Bus) -> str | None:
    with suppress(DesktopError):
        _, enabled = bus.call(XFCONF, "GetProperty", "ss", "xfce4-screensaver", "/lock/enabled", start=True)
        if not enabled:
            return "Xfce's lock screen is off. Turn it on in the screensaver preferences."
    return None


def mate(bus: Bus) -> str | None:
    if bus.call(message_bus, "GetConnectionUnixUser", "s", "org.mate.ScreenSaver") == 0:
        return "mate-screensaver does not ask root for a password. Log in as another user."
    with suppress(DesktopError):
        if commands.run(["gsettings", "get", "org.mate.lockdown", "disable-lock-screen"]).strip() == "true":
            return "MATE's lock screen is off. Turn off disable-lock-screen in org.mate.lockdown."
    return None


def cinnamon(bus: Bus) -> str | None:
    with suppress(KeyError):
        if pwd.getpwuid(os.getuid()).pw_name in grp.getgrnam("nopasswdlogin").gr_mem:
            return "Cinnamon asks for no password while you are in the group nopasswdlogin. Leave it."
    return None


def _kconfig_flag(file: str, group: str, key: str) -> bool:
    """True by default. The user's file overrides the system's, unless that marks the entry immutable."""
    system = (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")
    flag = True
    for folder in [*reversed(system), platformdirs.user_config_dir()]:
        with suppress(OSError):
            value, immutable = _kconfig_entry(Path(folder, file).read_text("utf-8", "replace"), group, key)
            if value is not None:
                flag = value.lower() not in KCONFIG_FALSE
            if immutable:
                break
    return flag


def _kconfig_entry(text: str, group: str, key: str) -> tuple[str | None, bool]:
    """The value, and whether the file, the group or the key is marked immutable."""
    value, immutable, in_group = None, False, False
    for line in map(str.strip, text.splitlines()):
        name, _, rest = (part.strip() for part in line.partition("="))
        plain = name.removesuffix(KCONFIG_IMMUTABLE)
        if line.startswith("["):
            in_group = plain == f"[{group}]"
            immutable |= plain != name and (in_group or not plain)
        elif in_group and plain == key:
            value = rest
            immutable |= plain != name
    return value, immutable
