"""The lockers of the big desktops, which share one D-Bus interface and differ in the details."""

import sys

assert sys.platform == "linux"

import math
from collections.abc import Callable, Generator
from contextlib import ExitStack
from dataclasses import dataclass
from enum import Enum, auto

from jeepney import DBusAddress

from bananalock.desktop import commands
from bananalock.desktop.background import Wait
from bananalock.desktop.linux import logind, passwordless
from bananalock.desktop.linux.bus import Bus, BusKind, NoAnswer
from bananalock.desktop.locker import FADE_OUT_S, Grace, Reading
from bananalock.desktop.protocols import DesktopError


class Evidence(Enum):
    ACTIVE = auto()
    """GetActive. Also true for a blank screen or a grace period, which a Lock turns into a real lock."""
    LOCKED_HINT = auto()
    """GetActive only shows that the locker is alive; logind's LockedHint has the state."""


class Unlock(Enum):
    LOGIND = auto()
    SET_INACTIVE = auto()


@dataclass(frozen=True)
class Screensaver:
    name: str
    service: str
    path: str
    interface: str
    evidence: Evidence
    unlock: tuple[Unlock, ...]
    """The methods that work, best first."""
    remedy: str
    desktop: str | None = None
    """The word in XDG_CURRENT_DESKTOP of a desktop that always uses this locker."""
    process: str | None = None
    """Tells it from other programs that take the same bus name."""
    lock_takes_hint: bool = False
    on_demand: bool = False
    """The bus starts it for each lock, and it may exit in between."""
    shell: str | None = None
    """The bus name of a shell that may serve the screensaver itself, and then only obeys logind's Unlock."""
    fades_out: bool = False
    """Once input has dismissed it, it stays active for a moment, and a Lock no longer stops it closing."""
    passwordless: Callable[[Bus], str | None] = lambda _: None

    @property
    def address(self) -> DBusAddress:
        return DBusAddress(self.path, self.service, self.interface)


SCREENSAVERS = {
    "cinnamon": Screensaver(
        "Cinnamon's screensaver",
        "org.cinnamon.ScreenSaver",
        "/org/cinnamon/ScreenSaver",
        "org.cinnamon.ScreenSaver",
        Evidence.ACTIVE,
        (Unlock.LOGIND, Unlock.SET_INACTIVE),
        "Check that `cinnamon-screensaver-command --lock` works.",
        desktop="X-Cinnamon",
        lock_takes_hint=True,
        shell="org.Cinnamon",
        on_demand=True,
        fades_out=True,
        passwordless=passwordless.cinnamon,
    ),
    "mate": Screensaver(
        "mate-screensaver",
        "org.mate.ScreenSaver",
        "/org/mate/ScreenSaver",
        "org.mate.ScreenSaver",
        Evidence.ACTIVE,
        (Unlock.SET_INACTIVE,),
        "Close any open menu, and check that disable-lock-screen is off in org.mate.lockdown.",
        desktop="MATE",
        passwordless=passwordless.mate,
    ),
    "xfce": Screensaver(
        "xfce4-screensaver",
        "org.xfce.ScreenSaver",
        "/org/xfce/ScreenSaver",
        "org.xfce.ScreenSaver",
        Evidence.ACTIVE,
        (Unlock.SET_INACTIVE,),
        "Turn on the lock screen in Xfce's screensaver preferences.",
        passwordless=passwordless.xfce,
    ),
    "kde": Screensaver(
        "KDE's screen locker",
        "org.kde.screensaver",
        "/ScreenSaver",
        "org.freedesktop.ScreenSaver",
        Evidence.ACTIVE,
        (Unlock.LOGIND,),
        "Check that no KDE Kiosk restriction forbids lock_screen.",
        desktop="KDE",
        fades_out=True,
        passwordless=passwordless.kde,
    ),
    "gnome": Screensaver(
        "GNOME Shell",
        # The shell itself: org.gnome.ScreenSaver is a relay that outlives it.
        "org.gnome.Shell",
        "/org/gnome/ScreenSaver",
        "org.gnome.ScreenSaver",
        Evidence.LOCKED_HINT,
        (Unlock.LOGIND,),
        "Log in through GDM, and check that disable-lock-screen is off in org.gnome.desktop.lockdown.",
        desktop="GNOME",
    ),
    "light-locker": Screensaver(
        "light-locker",
        "org.freedesktop.ScreenSaver",
        "/org/freedesktop/ScreenSaver",
        "org.freedesktop.ScreenSaver",
        Evidence.ACTIVE,
        (),
        "Check that you logged in through LightDM.",
        process="light-locker",
    ),
}


class ScreensaverDriver:
    def __init__(self, screensaver: Screensaver) -> None:
        self.name = screensaver.name
        self.remedy = screensaver.remedy
        self._screensaver = screensaver
        self._hinted = screensaver.evidence is Evidence.LOCKED_HINT
        self._session = logind.required_session(self.name) if self._hinted else logind.our_session()
        self._methods = [
            method for method in screensaver.unlock if method is not Unlock.LOGIND or self._session
        ]
        self.can_unlock = bool(self._methods)
        self._hint = ""

    def read(self) -> Reading:
        with Bus(BusKind.SESSION) as bus:
            owner = bus.owner(self._screensaver.service)
            if owner is None:
                if self._screensaver.on_demand:
                    return Reading(locked=False, run=None)
                raise DesktopError(f"{self.name} is not running. Start it, or choose another screen locker.")
            this_run = DBusAddress(self._screensaver.path, owner, self._screensaver.interface)
            try:
                locked = bool(bus.call(this_run, "GetActive"))
            except NoAnswer as error:
                raise NoAnswer(f"{self.name} does not answer. Restart it, or log in again.") from error
            except DesktopError as error:
                raise DesktopError(f"{self.name} has no lock screen available. {self.remedy}") from error
            if self._hinted:
                locked = logind.flag(self._session, "LockedHint")
            if self._screensaver.shell:
                in_shell = owner == bus.owner(self._screensaver.shell)
                self.can_unlock = Unlock.LOGIND in self._methods or not in_shell
            return Reading(locked, (bus.identity(), owner))

    def request_lock(self, hint: str) -> None:
        self._hint = hint
        with Bus(BusKind.SESSION) as bus:
            self._send_lock(bus)

    def require_password(self, *, requested: bool) -> Grace:
        if self._hinted:
            return Grace()
        with Bus(BusKind.SESSION) as bus:
            secured = requested or self._secure(bus)
            if warning := self._screensaver.passwordless(bus):
                return Grace(math.inf, warning)
        return Grace(0.0 if secured else FADE_OUT_S)

    def request_unlock(self) -> None:
        if self._methods[0] is Unlock.LOGIND:
            logind.broadcast(self._session, "Unlock")
        else:
            with Bus(BusKind.SESSION) as bus:
                bus.send(self._screensaver.address, "SetActive", "b", False)

    def changes(self, wait: Wait) -> Generator[None, None, None]:
        with ExitStack() as stack:
            buses = [stack.enter_context(Bus(BusKind.SESSION))]
            buses[0].subscribe_to_owner(self._screensaver.service)
            buses[0].subscribe(self._screensaver.address, "ActiveChanged")
            if self._hinted:
                buses.append(stack.enter_context(Bus(BusKind.SYSTEM)))
                logind.subscribe(buses[1], self._session)
            while True:
                for bus in buses:
                    bus.signals()
                yield
                wait(*buses)

    def close(self) -> None:
        pass

    def _secure(self, bus: Bus) -> bool:
        """Lock a screensaver that is already active. False if input may have come first."""
        self._send_lock(bus)
        still_active = bool(bus.call(self._screensaver.address, "GetActive"))
        return still_active and not self._screensaver.fades_out

    def _send_lock(self, bus: Bus) -> None:
        if self._screensaver.lock_takes_hint:
            bus.send(self._screensaver.address, "Lock", "s", commands.sanitize(self._hint))
        else:
            bus.send(self._screensaver.address, "Lock")
