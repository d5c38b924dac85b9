"""Works out which of Linux's many desktops this is."""

import sys

assert sys.platform == "linux"

import ctypes.util
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress

from bananalock.desktop import commands
from bananalock.desktop.background import Wait
from bananalock.desktop.builtin.locker import BuiltinLocker
from bananalock.desktop.idleness import InputClock
from bananalock.desktop.linux import awake, mutter, processes, wayland, x11
from bananalock.desktop.linux.bus import Bus, BusKind, NoAnswer
from bananalock.desktop.linux.daemons import XscreensaverDriver, XssLockDriver
from bananalock.desktop.linux.programs import PROGRAMS, WAYLAND, X11, ProgramDriver, own_commands
from bananalock.desktop.linux.screensavers import SCREENSAVERS, ScreensaverDriver
from bananalock.desktop.linux.session import LogindSession
from bananalock.desktop.linux.wake import wake_display
from bananalock.desktop.locker import ConfirmedLocker, Driver
from bananalock.desktop.protocols import DesktopError, Idleness, Locker, Session

DAEMONS: dict[str, Callable[[], Driver]] = {"xscreensaver": XscreensaverDriver, "xss-lock": XssLockDriver}


def _desktop_words() -> list[str]:
    return os.environ.get("XDG_CURRENT_DESKTOP", "").split(":")


def _on_bus(service: str) -> bool:
    with suppress(DesktopError), Bus(BusKind.SESSION) as bus:
        return bus.owner(service) is not None
    return False


def _running_locker() -> str | None:
    # The desktop's own locker comes first, should another be running beside it.
    for choice, saver in sorted(
        SCREENSAVERS.items(), key=lambda item: item[1].desktop not in _desktop_words()
    ):
        if _on_bus(saver.service) and (saver.process is None or processes.named(saver.process)):
            return choice
    return next((name for name in DAEMONS if x11.in_use() and processes.named(name)), None)


def _expected_locker() -> str | None:
    """It may still be starting, and no other should be picked meanwhile."""
    return next((choice for choice, saver in SCREENSAVERS.items() if saver.desktop in _desktop_words()), None)


def _installed_locker() -> str | None:
    display = X11 if x11.in_use() else WAYLAND
    if not os.environ.get(display[0]):
        return None
    choices = [
        name for name, program in PROGRAMS.items() if program.display == display and shutil.which(name)
    ]
    if locking := next(processes.find(lambda process: process.name in choices, display), None):
        return locking.name
    if "swaylock" in choices and "Hyprland" not in _desktop_words():
        return "swaylock"
    return next(iter(choices), None)


def _driver(choice: str, lock_command: Sequence[str], unlock_command: Sequence[str]) -> Driver:
    if choice in SCREENSAVERS:
        return ScreensaverDriver(SCREENSAVERS[choice])
    if choice in DAEMONS:
        return DAEMONS[choice]()
    program = PROGRAMS.get(choice) or own_commands(lock_command, unlock_command)
    if choice in PROGRAMS and not os.environ.get(program.display[0]):
        raise DesktopError(f"{choice} needs {program.display[0]}, which is not set. Choose another locker.")
    if choice in PROGRAMS and program.display == X11 and not x11.in_use():
        raise DesktopError(f"{choice} cannot lock a Wayland desktop. Choose another locker.")
    return ProgramDriver(program)


def _own_locker() -> str | None:
    return _running_locker() or _expected_locker() or _installed_locker()


def _builtin(*, stand_in: bool) -> Locker:
    if os.environ.get("WAYLAND_DISPLAY"):
        raise DesktopError(
            "The built-in lock screen cannot lock a Wayland desktop, where a window cannot hold the screen. "
            "Choose another locker."
        )
    if not x11.in_use():
        raise DesktopError("The built-in lock screen needs DISPLAY, which is not set. Choose another locker.")
    if not ctypes.util.find_library("pam"):
        raise DesktopError("The built-in lock screen needs PAM to check the password. Install libpam.")
    return BuiltinLocker(
        find_system_locker, stand_in=stand_in, prefix=commands.scope_prefix, wake=wake_display
    )


def find_locker(choice: str, lock_command: Sequence[str], unlock_command: Sequence[str]) -> Locker:
    found = _own_locker() if choice == "auto" else choice
    if found == "builtin" or (found is None and x11.in_use()):
        return _builtin(stand_in=found is None)
    return _confirmed(found, lock_command, unlock_command)


def find_system_locker() -> Locker:
    return _confirmed(_own_locker(), (), ())


def _confirmed(found: str | None, lock_command: Sequence[str], unlock_command: Sequence[str]) -> Locker:
    if found is None:
        raise DesktopError(
            "No screen locker was found. Start BananaLock from your desktop session, "
            "install xsecurelock (X11) or swaylock (Wayland), or set locker and lock_command."
        )
    driver = _driver(found, lock_command, unlock_command)
    try:
        driver.read()
        return ConfirmedLocker(driver)
    except DesktopError:
        driver.close()
        raise


def find_idleness() -> Idleness | None:
    if x11.in_use():
        return InputClock(x11.inputs)
    if "GNOME" in _desktop_words() or _on_bus(mutter.SERVICE):
        return InputClock(mutter.inputs)
    if os.environ.get("WAYLAND_DISPLAY"):
        return InputClock(wayland.inputs)
    return None


def find_session() -> Session | None:
    try:
        with Bus(BusKind.SYSTEM):
            return LogindSession()
    except NoAnswer:
        return LogindSession()
    except DesktopError:
        return None


def inhibitors() -> list[Callable[[Wait], None]]:
    return [awake.inhibit_desktop, awake.inhibit_logind, *([x11.keep_awake] if x11.in_use() else [])]


def has_tray() -> bool:
    return _on_bus("org.kde.StatusNotifierWatcher") or (x11.in_use() and x11.has_tray())
