"""Lockers for X11 that run all the time and have no D-Bus interface: xss-lock and xscreensaver."""

import sys

assert sys.platform == "linux"

import os
import subprocess
from collections.abc import Generator
from contextlib import closing

from bananalock.desktop import commands
from bananalock.desktop.background import Wait
from bananalock.desktop.linux import logind, processes
from bananalock.desktop.linux.bus import Bus, BusKind
from bananalock.desktop.linux.processes import Handle, Process
from bananalock.desktop.linux.programs import SETTLE_S, STARTUP_INTERVAL_S
from bananalock.desktop.locker import CONFIRM_TIMEOUT_S, Grace, Reading
from bananalock.desktop.protocols import DesktopError


def _running(name: str) -> Process:
    if (daemon := processes.named(name)) is None:
        raise DesktopError(f"{name} is not running. Start it, or choose another screen locker.")
    if daemon.stopped:
        raise DesktopError(f"{name} has been suspended. To resume it, send it the signal SIGCONT.")
    return daemon


class XssLockDriver:
    """xss-lock sets LockedHint while its child runs, whether or not that child ever locks."""

    name = "xss-lock"
    can_unlock = True
    remedy = "Check that `loginctl lock-session` works, and that its screen locker stays in the foreground."

    def __init__(self) -> None:
        self._session = logind.required_session(self.name)
        self._group = processes.Group()
        self._starting = False

    def read(self) -> Reading:
        daemon = _running(self.name)
        # Without the hint, a child is the program that dims the screen beforehand.
        hinted = logind.flag(self._session, "LockedHint")
        children = list(processes.find(lambda process: process.parent == daemon.pid)) if hinted else []
        self._group.update(child for child in children if child.age_s >= SETTLE_S)
        self._starting = bool(children) and not self._group
        if any(child.stopped for child in children):
            raise DesktopError(
                f"{self.name}'s screen locker has been suspended. To resume it, send it the signal SIGCONT."
            )
        return Reading(bool(self._group), (daemon.identity, self._group.failures))

    def request_lock(self, hint: str) -> None:
        logind.broadcast(self._session, "Lock")

    def require_password(self, *, requested: bool) -> Grace:
        return Grace()

    def request_unlock(self) -> None:
        self._group.expect_exit(CONFIRM_TIMEOUT_S)
        logind.broadcast(self._session, "Unlock")

    def changes(self, wait: Wait) -> Generator[None, None, None]:
        with closing(Handle(_running(self.name))) as daemon, Bus(BusKind.SYSTEM) as bus:
            logind.subscribe(bus, self._session)
            while True:
                bus.signals()
                yield
                if daemon in wait(
                    daemon, bus, self._group, timeout=STARTUP_INTERVAL_S if self._starting else None
                ):
                    return

    def close(self) -> None:
        self._group.close()


class XscreensaverDriver:
    name = "xscreensaver"
    can_unlock = False
    remedy = "Check that `xscreensaver-command -lock` works."

    def read(self) -> Reading:
        daemon = _running(self.name)
        return Reading("screen locked" in commands.run(["xscreensaver-command", "-time"]), daemon.identity)

    def request_lock(self, hint: str) -> None:
        if not self.read().locked:  # it takes a second lock for an error
            commands.run(["xscreensaver-command", "-lock"])

    def require_password(self, *, requested: bool) -> Grace:
        return Grace()

    def request_unlock(self) -> None:
        raise DesktopError(f"{self.name} cannot be unlocked by another program. Type your password.")

    def changes(self, wait: Wait) -> Generator[None, None, None]:
        command = ["xscreensaver-command", "-watch"]
        with (
            closing(Handle(_running(self.name))) as daemon,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watcher,
        ):
            assert watcher.stdout is not None
            try:
                while True:
                    yield
                    ready = wait(daemon, watcher.stdout)
                    if daemon in ready or (ready and not os.read(watcher.stdout.fileno(), 4096)):
                        return
            finally:
                watcher.kill()

    def close(self) -> None:
        pass
