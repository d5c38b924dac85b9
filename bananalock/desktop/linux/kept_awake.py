"""Whether another program keeps the screen awake. A full-screen window alone is no sign: editors have one."""

import sys

assert sys.platform == "linux"

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from jeepney import DBusAddress

from bananalock.desktop.linux import wayland, x11
from bananalock.desktop.linux.awake import INHIBIT_IDLE, LISTING_SCREENSAVERS, SESSION_MANAGER, WHO
from bananalock.desktop.linux.bus import Bus, BusKind, address_of
from bananalock.desktop.linux.wake import POWERDEVIL
from bananalock.desktop.protocols import DesktopError

POLICY_AGENT = DBusAddress(
    f"{POWERDEVIL.object_path}/PolicyAgent", POWERDEVIL.bus_name, f"{POWERDEVIL.interface}.PolicyAgent"
)
CHANGE_SCREEN_SETTINGS = 4


def by_another_program(we_inhibit: bool) -> bool:
    """Sources that cannot tell our inhibitor from another's are asked only while we hold none."""
    sources: list[Callable[[], bool]] = [_session_manager, _powerdevil]
    sources += [partial(_screensaver, service) for service in LISTING_SCREENSAVERS]
    if x11.in_use():
        sources.append(x11.suspended_by_another_program)
    elif os.environ.get("WAYLAND_DISPLAY") and not we_inhibit:  # some compositors serve D-Bus inhibitors too
        sources.append(wayland.idleness_is_inhibited)
    for source in sources:
        with suppress(DesktopError, OSError):  # no desktop has them all
            if source():
                return True
    return False


def _session_manager() -> bool:
    with Bus(BusKind.SESSION) as bus:
        for path in bus.call(address_of(SESSION_MANAGER), "GetInhibitors"):
            inhibitor = DBusAddress(path, SESSION_MANAGER, f"{SESSION_MANAGER}.Inhibitor")
            with suppress(DesktopError):  # it ended meanwhile
                if bus.call(inhibitor, "GetFlags") & INHIBIT_IDLE and bus.call(inhibitor, "GetAppId") != WHO:
                    return True
    return False


def _screensaver(service: str) -> bool:
    with Bus(BusKind.SESSION) as bus:
        descriptions = bus.call(address_of(service), "GetInhibitors")
    return any(not description.startswith(f'Application="{WHO}";') for description in descriptions)


def _powerdevil() -> bool:
    """Its list does not say which kind each inhibitor is, so beside ours, music would pass for a film."""
    with Bus(BusKind.SESSION) as bus:
        listed = bus.call(POLICY_AGENT, "ListInhibitions")
        only_others = listed and not any(WHO in who_and_why for who_and_why in listed)
        return bool(only_others and bus.call(POLICY_AGENT, "HasInhibition", "u", CHANGE_SCREEN_SETTINGS))
