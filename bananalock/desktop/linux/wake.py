"""Turning the display back on, with no fake input: that would end a grace period, or pass for a person.

GNOME does it itself, as it unlocks and for each notification.
"""

import sys

assert sys.platform == "linux"

import os
from contextlib import suppress

from bananalock.desktop import commands
from bananalock.desktop.linux import x11
from bananalock.desktop.linux.bus import Bus, BusKind, address_of
from bananalock.desktop.protocols import DesktopError

POWERDEVIL = address_of("org.kde.Solid.PowerManagement")
COMPOSITOR_COMMANDS = {
    "SWAYSOCK": ("swaymsg", "output * dpms on"),
    "HYPRLAND_INSTANCE_SIGNATURE": ("hyprctl", "dispatch", "dpms", "on"),
}
"""By the variable that each compositor sets."""


def wake_display() -> None:
    with suppress(DesktopError):  # any key wakes it too
        if x11.in_use():
            x11.wake()
        for variable, command in COMPOSITOR_COMMANDS.items():
            if os.environ.get(variable):
                commands.run(command)
        if "KDE" in os.environ.get("XDG_CURRENT_DESKTOP", ""):
            with Bus(BusKind.SESSION) as bus:
                bus.send(POWERDEVIL, "wakeup")  # SimulateUserActivity does nothing on Wayland
