"""Lockers that are one program, which runs for as long as the screen is locked."""

import sys

assert sys.platform == "linux"

import os
import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from signal import SIGTERM, SIGUSR1, Signals
from typing import BinaryIO

from inotify_simple import INotify, flags

from bananalock.desktop import commands
from bananalock.desktop.background import Wait, readable
from bananalock.desktop.linux import grace_option, processes, wayland
from bananalock.desktop.linux.processes import Process
from bananalock.desktop.locker import CONFIRM_TIMEOUT_S, FADE_OUT_S, Grace, Reading
from bananalock.desktop.protocols import DesktopError
from bananalock.errors import UserError
from bananalock.home import APP_NAME, write_private

SETTLE_S = 0.5
"""A locker that does not signal readiness counts as locked once it has run for this long."""
STARTUP_INTERVAL_S = 0.2
X11 = ("DISPLAY",)
WAYLAND = ("WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")


class Ready(Enum):
    CLOSES_DESCRIPTOR = auto()
    """The one named by XSS_SLEEP_LOCK_FD."""
    CATCHES_SIGNAL = auto()
    """It installs the handler once it has the lock. Any earlier, the signal would kill it."""
    COMPOSITOR_CONFIRMS = auto()
    """It installs the handler once it has asked for the lock, while the desktop may still be showing."""
    KEEPS_RUNNING = auto()


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    display: tuple[str, ...]
    """The variables that say which display it locks."""
    ready: Ready
    unlock_signal: Signals | None = None
    unlock_command: tuple[str, ...] = ()
    remedy: str = "Close any open menu, and check that it works in a terminal."


PROGRAMS = {
    "hyprlock": Program(
        ("hyprlock",),
        WAYLAND,
        Ready.COMPOSITOR_CONFIRMS,
        SIGUSR1,
        remedy="Check that it has a configuration file.",
    ),
    "swaylock": Program(
        ("swaylock",), WAYLAND, Ready.CATCHES_SIGNAL, SIGUSR1, remedy="Check that it is version 1.7 or later."
    ),
    "xsecurelock": Program(("xsecurelock",), X11, Ready.CLOSES_DESCRIPTOR, SIGTERM),
    "i3lock": Program(("i3lock", "--nofork"), X11, Ready.CLOSES_DESCRIPTOR, SIGTERM),
}


def own_commands(lock: Sequence[str], unlock: Sequence[str]) -> Program:
    if not lock:
        raise DesktopError(
            "The setting locker is `command`, but lock_command is empty. Fill it in, or set locker to `auto`."
        )
    if unlock:
        commands.locate(unlock[0])
    return Program(
        tuple(lock),
        WAYLAND if os.environ.get("WAYLAND_DISPLAY") else X11,
        Ready.KEEPS_RUNNING,
        unlock_command=tuple(unlock),
        remedy="lock_command must keep running for as long as the screen is locked.",
    )


@dataclass(frozen=True)
class _Child:
    pid: int
    pipe: BinaryIO
    """Reaches its end when the child closes the descriptor that it was given."""


def _identity_file() -> Path | None:
    folder = os.environ.get("XDG_RUNTIME_DIR")
    return Path(folder, f"{APP_NAME}-locker") if folder else None


def _save_identity(pid: int) -> None:
    """A script may exec another program, so a later run cannot find it by name."""
    if (path := _identity_file()) and (process := processes.snapshot(pid)):
        with suppress(UserError):  # a full disk must not fail the lock
            write_private(path, b"%d %d" % process.identity)


def _load_identity() -> tuple[int, ...]:
    with suppress(OSError, ValueError):
        if path := _identity_file():
            return tuple(map(int, path.read_bytes().split()))
    return ()


class ProgramDriver:
    def __init__(self, program: Program) -> None:
        commands.locate(program.command[0])
        self.name = Path(program.command[0]).name
        self.remedy = program.remedy
        self.can_unlock = bool(program.unlock_signal or program.unlock_command)
        self._program = program
        self._mutex = threading.RLock()
        self._group = processes.Group()
        self._child: _Child | None = None
        self._inherited = _load_identity()
        self._starting = False
        self._child_failed = False
        self._grace_s = 0.0

    def read(self) -> Reading:
        with self._mutex:
            # Checked before the search: once a child is reaped, its exit status cannot be read.
            child_exit = self._child and self._exit_of(self._child)
            found = self._find()
            ready = [process for process in found if self._is_ready(process)]
            self._starting = any(self._may_get_ready(process) for process in found if process not in ready)
            if ready and not self._group:
                self._grace_s = max(map(grace_option.seconds, ready))
            self._group.update(ready)
            if child_exit:
                self._child_failed = child_exit.si_status != 0
                self._forget_child()
            if any(process.stopped for process in found):
                raise DesktopError(
                    f"{self.name} has been suspended. To resume it, send it the signal SIGCONT."
                )
            return Reading(bool(self._group), self._group.failures, gave_up=self._child_failed and not found)

    def request_lock(self, hint: str) -> None:
        with self._mutex:
            if self.read().locked or self._child is not None:
                return
            self._child_failed = False
            variables = {}
            if self._program.ready is Ready.CLOSES_DESCRIPTOR:
                variables["XSS_SLEEP_LOCK_FD"] = str(commands.INHERITED_FD)
            ours, theirs = os.pipe()
            with os.fdopen(ours, "rb"), os.fdopen(theirs, "wb"):
                pid = commands.start_detached(self._program.command, variables, theirs)
                self._child = _Child(pid, os.fdopen(os.dup(ours), "rb"))
            if self._program.ready is Ready.KEEPS_RUNNING:
                _save_identity(pid)

    def require_password(self, *, requested: bool) -> Grace:
        """Nothing ends such a grace period early."""
        return Grace(self._grace_s + FADE_OUT_S if self._grace_s else 0.0)

    def request_unlock(self) -> None:
        with self._mutex:
            # Under the mutex, so that no reading takes this exit for a crash before it is expected.
            if self._program.unlock_signal:
                self._group.send(self._program.unlock_signal)
            else:
                commands.run(self._program.unlock_command)
            self._group.expect_exit(CONFIRM_TIMEOUT_S)

    def changes(self, wait: Wait) -> Generator[None, None, None]:
        """Running a program opens its file, so nothing has to poll the process table."""
        with INotify() as program:
            while True:
                # An upgrade unlinks the file, which raises IN_ATTRIB; then the new one is watched.
                program.add_watch(commands.locate(self._program.command[0]), flags.OPEN | flags.ATTRIB)
                launched = any(event.mask & flags.OPEN for event in program.read(timeout=0))
                yield
                # The file is opened a moment before the process takes its name.
                wait(program, self._group, timeout=STARTUP_INTERVAL_S if launched or self._starting else None)

    def close(self) -> None:
        with self._mutex:
            self._group.close()
            self._forget_child()

    def _find(self) -> list[Process]:
        return list(processes.find(self._is_locker, self._program.display))

    def _is_locker(self, process: Process) -> bool:
        if self._program.ready is not Ready.KEEPS_RUNNING:
            return process.name == self.name
        if process.identity == self._inherited or (self._child and process.pid == self._child.pid):
            return True
        return process.name == self.name[: processes.NAME_LENGTH] and self._has_our_arguments(process)

    def _has_our_arguments(self, process: Process) -> bool:
        """The kernel puts a script's interpreter in front of them."""
        _, *wanted = self._program.command
        given = process.arguments()
        head, tail = given[: len(given) - len(wanted)], given[len(given) - len(wanted) :]
        return tail == wanted and bool(head) and Path(head[-1]).name == self.name

    def _may_get_ready(self, process: Process) -> bool:
        """With the display off, Hyprland can take longer to confirm than we wait for a lock."""
        unconfirmed = self._program.ready is Ready.COMPOSITOR_CONFIRMS and process.catches(SIGUSR1)
        return unconfirmed or process.age_s < CONFIRM_TIMEOUT_S

    def _is_ready(self, process: Process) -> bool:
        if self._program.ready is Ready.CATCHES_SIGNAL:
            return process.catches(SIGUSR1)
        if self._program.ready is Ready.COMPOSITOR_CONFIRMS:
            return process.catches(SIGUSR1) and (bool(self._group) or not wayland.lock_is_unconfirmed())
        ours = self._child if self._child and process.session == self._child.pid else None
        if ours and self._program.ready is Ready.CLOSES_DESCRIPTOR:
            # Dying closes the descriptor too, but a dying process has no arguments any more.
            return bool(readable(ours.pipe) and process.arguments())
        # While locked, a new process is the locker forking into the background.
        return bool(self._group) or process.age_s >= SETTLE_S

    @staticmethod
    def _exit_of(child: _Child) -> os.waitid_result | None:
        return os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)

    def _forget_child(self) -> None:
        if self._child is not None:
            os.waitpid(self._child.pid, os.WNOHANG)
            self._child.pipe.close()
            self._child = None
