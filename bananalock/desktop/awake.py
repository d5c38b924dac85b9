"""Keeps the screen from blanking, with inhibitors and never with fake input.

Each inhibitor ends with its connection, so a crash of ours leaves none behind.
"""

import sys

assert sys.platform == "linux"

from contextlib import nullcontext, suppress

from jeepney import DBusAddress

from bananalock.desktop import logind, x11
from bananalock.desktop.background import Background, Wait
from bananalock.desktop.bus import Bus, BusKind
from bananalock.desktop.protocols import DesktopError

WHO = "BananaLock"
WHY = "You are at your desk"
NO_WINDOW = 0
INHIBIT_IDLE = 8
SESSION_MANAGER = "org.gnome.SessionManager"
"""Cinnamon and MATE use this name too."""
SCREENSAVERS = ("org.freedesktop.ScreenSaver", "org.mate.ScreenSaver", "org.xfce.ScreenSaver")


def _inhibit_desktop(wait: Wait) -> None:
    with Bus(BusKind.SESSION) as bus:
        for service in (SESSION_MANAGER, *SCREENSAVERS):
            bus.subscribe_to_owner(service)
            address = DBusAddress("/" + service.replace(".", "/"), service, service)
            with suppress(DesktopError):  # no desktop has them all
                if service == SESSION_MANAGER:
                    bus.call(address, "Inhibit", "susu", WHO, NO_WINDOW, WHY, INHIBIT_IDLE)
                else:
                    bus.call(address, "Inhibit", "ss", WHO, WHY)
        bus.next_signals(wait)  # a service has come or gone, so start over


def _inhibit_logind(wait: Wait) -> None:
    """The inhibitor that swayidle and hypridle heed."""
    with Bus(BusKind.SYSTEM) as bus:
        logind.subscribe(bus, None)
        with logind.inhibit(bus, "idle", WHY, "block") or nullcontext():
            bus.next_signals(wait)


class KeepAwake:
    def __init__(self) -> None:
        self._holders: list[Background] = []

    def hold(self, awake: bool) -> None:
        """Costs nothing when `awake` is what it was before."""
        if not awake:
            while self._holders:
                self._holders.pop().close()
        elif not self._holders:
            ways = [_inhibit_desktop, _inhibit_logind, *([x11.keep_awake] if x11.in_use() else [])]
            self._holders = [Background(way) for way in ways]
            for holder in self._holders:
                holder.start()

    def close(self) -> None:
        self.hold(False)
