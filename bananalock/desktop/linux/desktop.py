"""Picks the sources of input, sleep and tray information that suit this Linux desktop."""

import sys

assert sys.platform == "linux"

import os
from collections.abc import Callable
from contextlib import suppress

from bananalock.desktop.background import Wait
from bananalock.desktop.idleness import InputClock
from bananalock.desktop.linux import awake, kept_awake, mutter, network_manager, players, wake, wayland, x11
from bananalock.desktop.linux.bus import Bus, BusKind, NoAnswer
from bananalock.desktop.linux.lock_screen_text import LockScreenText
from bananalock.desktop.linux.lockers import desktop_names
from bananalock.desktop.linux.session import LogindSession
from bananalock.desktop.protocols import DesktopError, Idleness, Session

play = players.play
wake_display = wake.wake_display
screen_kept_awake = kept_awake.by_another_program
networks = network_manager.connected


def _on_bus(service: str) -> bool:
    with suppress(DesktopError), Bus(BusKind.SESSION) as bus:
        return bus.owner(service) is not None
    return False


def find_idleness() -> Idleness | None:
    if x11.in_use():
        return InputClock(x11.inputs)
    if "GNOME" in desktop_names() or _on_bus(mutter.SERVICE):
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


def lock_screen_text() -> Callable[[str], None]:
    return LockScreenText().show


def has_tray() -> bool:
    return _on_bus("org.kde.StatusNotifierWatcher") or (x11.in_use() and x11.has_tray())
