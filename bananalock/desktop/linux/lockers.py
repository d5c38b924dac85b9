"""Finds out which lockers this desktop has, and opens one by name."""

import sys

assert sys.platform == "linux"

import ctypes.util
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress

from bananalock.desktop import commands
from bananalock.desktop.builtin.locker import BuiltinLocker
from bananalock.desktop.linux import logind, processes, x11
from bananalock.desktop.linux.bus import Bus, BusKind
from bananalock.desktop.linux.daemons import XscreensaverDriver, XssLockDriver
from bananalock.desktop.linux.programs import PROGRAMS, WAYLAND, X11, ProgramDriver, own_commands
from bananalock.desktop.linux.screensavers import SCREENSAVERS, ScreensaverDriver
from bananalock.desktop.linux.wake import wake_display
from bananalock.desktop.locker import ConfirmedLocker, Driver
from bananalock.desktop.protocols import NO_LOCKER, DesktopError, Locker

DAEMONS: dict[str, Callable[[], Driver]] = {"xscreensaver": XscreensaverDriver, "xss-lock": XssLockDriver}
WITHOUT_GNOME_SHELL = {"Budgie", "GNOME-Flashback"}
"""These also list GNOME in XDG_CURRENT_DESKTOP."""


def desktop_names() -> set[str]:
    names = set(os.environ.get("XDG_CURRENT_DESKTOP", "").split(":"))
    return names - {"GNOME"} if names & WITHOUT_GNOME_SHELL else names


def is_daemon(name: str) -> bool:
    return name in SCREENSAVERS or name in DAEMONS


def available_lockers() -> list[str]:
    names = [*_running(), *_expected(), *_installed(), *(["builtin"] if x11.in_use() else [])]
    return list(dict.fromkeys(names))


def open_locker(name: str, lock_command: Sequence[str], unlock_command: Sequence[str]) -> Locker:
    if name == "auto":
        raise DesktopError(NO_LOCKER)
    if name == "builtin":
        return _builtin()
    driver = _driver(name, lock_command, unlock_command)
    return ConfirmedLocker(driver, check_active=logind.ActiveCheck(), wake=wake_display)


def _running() -> list[str]:
    on_bus: list[str] = []
    with suppress(DesktopError), Bus(BusKind.SESSION) as bus:
        on_bus = bus.names()
    savers = [
        name
        for name, saver in SCREENSAVERS.items()
        if saver.service in on_bus and (saver.process is None or processes.named(saver.process))
    ]
    savers.sort(key=lambda name: name not in _expected())
    return savers + [name for name in DAEMONS if x11.in_use() and processes.named(name)]


def _expected() -> list[str]:
    """The desktop's own locker, which may still be starting."""
    return [name for name, saver in SCREENSAVERS.items() if saver.desktop in desktop_names()]


def _installed() -> list[str]:
    """One that is locking now comes first. hyprlock comes before swaylock only on Hyprland."""
    display = X11 if x11.in_use() else WAYLAND
    if not os.environ.get(display[0]):
        return []
    names = [name for name, program in PROGRAMS.items() if program.display == display and shutil.which(name)]
    locking = {process.name for process in processes.find(lambda process: process.name in names, display)}
    on_hyprland = "Hyprland" in desktop_names()
    return sorted(names, key=lambda name: (name not in locking, name == "hyprlock" and not on_hyprland))


def _driver(name: str, lock_command: Sequence[str], unlock_command: Sequence[str]) -> Driver:
    if name in SCREENSAVERS:
        return ScreensaverDriver(SCREENSAVERS[name])
    if name in DAEMONS:
        return DAEMONS[name]()
    program = PROGRAMS.get(name) or own_commands(lock_command, unlock_command)
    if name in PROGRAMS and not os.environ.get(program.display[0]):
        raise DesktopError(
            f"{name} needs {program.display[0]}, which is not set. Choose another screen locker."
        )
    if name in PROGRAMS and program.display == X11 and not x11.in_use():
        raise DesktopError(f"{name} does not work on Wayland. Choose another screen locker.")
    return ProgramDriver(program)


def _builtin() -> Locker:
    if os.environ.get("WAYLAND_DISPLAY"):
        raise DesktopError("The built-in lock screen does not work on Wayland. Choose another screen locker.")
    if not x11.in_use():
        raise DesktopError(
            "The built-in lock screen needs DISPLAY, which is not set. Choose another screen locker."
        )
    if not ctypes.util.find_library("pam"):
        raise DesktopError("The built-in lock screen needs PAM to check the password. Install libpam.")
    return BuiltinLocker(prefix=commands.scope_prefix, wake=wake_display)
