"""Our words on the lock screens that can show any: GNOME's and KDE's."""

import sys

assert sys.platform == "linux"

from jeepney import DBusAddress

from bananalock.desktop.commands import sanitize
from bananalock.desktop.linux import notify
from bananalock.desktop.linux.bus import Bus, BusKind

GNOME_SHELL = "org.gnome.Shell"
PLASMA_OSD = DBusAddress("/org/kde/osdService", "org.kde.plasmashell", "org.kde.osdService")
"""KDE's lock screen repeats what this shows, for a moment."""
PLASMA_ICON = "camera-web"


class LockScreenText:
    def __init__(self) -> None:
        self._notification: int | None = None

    def show(self, text: str) -> None:
        """In place of the last. "" removes it. Raises DesktopError."""
        # Not replaced in place, since GNOME redraws and wakes when the number of notifications changes.
        earlier, self._notification = self._notification, None
        if earlier is not None:
            notify.withdraw(earlier)
        if text:
            with Bus(BusKind.SESSION) as bus:
                if bus.owner(GNOME_SHELL):
                    self._notification = notify.show_on_lock_screen(text)
                elif bus.owner(PLASMA_OSD.bus_name):
                    bus.call(PLASMA_OSD, "showText", "ss", PLASMA_ICON, sanitize(text))
