"""Our session, as systemd-logind or elogind sees it."""

import sys

assert sys.platform == "linux"

import os
from contextlib import suppress
from typing import BinaryIO

from jeepney import DBusAddress

from bananalock.desktop.linux.bus import Bus, BusKind, NoAnswer
from bananalock.desktop.protocols import DesktopError

LOGIND = "org.freedesktop.login1"
MANAGER = DBusAddress("/org/freedesktop/login1", LOGIND, f"{LOGIND}.Manager")


def _session_path(bus: Bus) -> str:
    if wanted := os.environ.get("XDG_SESSION_ID"):
        for name, uid, _, _, path in bus.call(MANAGER, "ListSessions"):
            if (name, uid) == (wanted, os.getuid()):
                return str(path)
    # A service of `systemd --user` belongs to no session, and may have inherited the name of an old one.
    user = DBusAddress(bus.call(MANAGER, "GetUser", "u", os.getuid()), LOGIND, f"{LOGIND}.User")
    _, path = bus.properties(user)["Display"]
    return str(path)


def our_session() -> DBusAddress | None:
    """None where there is no logind or no local session. Raises NoAnswer if logind hangs."""
    try:
        with Bus(BusKind.SYSTEM) as bus:
            session = DBusAddress(_session_path(bus), LOGIND, f"{LOGIND}.Session")
            facts = bus.properties(session)
    except NoAnswer:
        raise
    except DesktopError:
        return None
    # The type is not checked: a desktop begun with startx keeps the type "tty".
    return session if facts.get("Class") == "user" and not facts["Remote"] else None


def required_session(needed_by: str) -> DBusAddress:
    if (session := our_session()) is None:
        raise DesktopError(
            f"{needed_by} needs a login session from logind, and there is none. "
            "Log in at this machine, with systemd-logind or elogind running."
        )
    return session


def flag(session: DBusAddress, name: str) -> bool:
    with Bus(BusKind.SYSTEM) as bus:
        return bool(bus.properties(session)[name])


class ActiveCheck:
    """Calling it raises DesktopError while another session has the screen, or logind hangs."""

    def __init__(self) -> None:
        self._session = None
        with suppress(NoAnswer):  # a hung logind must not prevent locking
            self._session = our_session()

    def __call__(self) -> None:
        self._session = self._session or our_session()
        if self._session is not None and not flag(self._session, "Active"):
            raise DesktopError("Another session is on the screen. Switch back to yours, then unlock it.")


def broadcast(session: DBusAddress, request: str) -> None:
    """Send "Lock" or "Unlock". Succeeds whether or not a locker listens."""
    with Bus(BusKind.SYSTEM) as bus:
        bus.call(session, request)


def subscribe(bus: Bus, session: DBusAddress | None) -> None:
    bus.subscribe_to_owner(LOGIND)
    if session is not None:
        bus.subscribe(session, "PropertiesChanged")


def inhibit(bus: Bus, what: str, why: str, mode: str) -> BinaryIO | None:
    """A file that holds the inhibitor until it is closed, or None if logind grants none."""
    try:
        descriptor = bus.call(MANAGER, "Inhibit", "ssss", what, "BananaLock", why, mode).to_raw_fd()
    except DesktopError:
        return None
    os.set_inheritable(descriptor, False)  # or a locker that we start would go on holding it
    return os.fdopen(descriptor, "wb")
