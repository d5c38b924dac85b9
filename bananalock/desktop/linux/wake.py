"""Turning the display back on. GNOME and KDE do that themselves as they unlock."""

import os
from contextlib import suppress

from bananalock.desktop import commands
from bananalock.desktop.linux import x11
from bananalock.desktop.protocols import DesktopError

COMPOSITOR_COMMANDS = {
    "SWAYSOCK": ("swaymsg", "output * dpms on"),
    "HYPRLAND_INSTANCE_SIGNATURE": ("hyprctl", "dispatch", "dpms", "on"),
}
"""By the variable that each compositor sets."""


def wake_display() -> None:
    with suppress(DesktopError):  # the session is open either way, and any key wakes the display
        if x11.in_use():
            x11.wake()
        for variable, command in COMPOSITOR_COMMANDS.items():
            if os.environ.get(variable):
                commands.run(command)
