"""The inhibitors that keep the screen from blanking. Each ends with its connection."""

import sys

assert sys.platform == "linux"

from contextlib import nullcontext, suppress

from bananalock.desktop.awake import WHY
from bananalock.desktop.background import Wait
from bananalock.desktop.linux import logind
from bananalock.desktop.linux.bus import Bus, BusKind, address_of
from bananalock.desktop.protocols import DesktopError

WHO = "BananaLock"
NO_WINDOW = 0
INHIBIT_IDLE = 8
SESSION_MANAGER = "org.gnome.SessionManager"
"""Cinnamon and MATE use this name too."""
LISTING_SCREENSAVERS = ("org.mate.ScreenSaver", "org.xfce.ScreenSaver")
"""These can also list their inhibitors."""
SCREENSAVERS = ("org.freedesktop.ScreenSaver", *LISTING_SCREENSAVERS)


def inhibit_desktop(wait: Wait) -> None:
    with Bus(BusKind.SESSION) as bus:
        for service in (SESSION_MANAGER, *SCREENSAVERS):
            bus.subscribe_to_owner(service)
            address = address_of(service)
            with suppress(DesktopError):  # no desktop has them all
                if service == SESSION_MANAGER:
                    bus.call(address, "Inhibit", "susu", WHO, NO_WINDOW, WHY, INHIBIT_IDLE)
                else:
                    bus.call(address, "Inhibit", "ss", WHO, WHY)
        bus.next_signals(wait)  # a service has come or gone, so start over


def inhibit_logind(wait: Wait) -> None:
    """The inhibitor that swayidle and hypridle respect."""
    with Bus(BusKind.SYSTEM) as bus:
        logind.subscribe(bus, None)
        with logind.inhibit(bus, "idle", WHY, "block") or nullcontext():
            bus.next_signals(wait)
