"""This user's processes on this display, whether or not we started them."""

import sys

assert sys.platform == "linux"

import fcntl
import os
import select
import signal
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from bananalock.clock import now
from bananalock.desktop.background import readable

NAME_LENGTH = 15
# From linux/pidfd.h: the 64 bytes of struct pidfd_info begin with a mask and end with the wait status.
PIDFD_INFO = struct.Struct("=Q52xi")
PIDFD_GET_INFO = 0xC040FF0B
PIDFD_INFO_EXIT = 1 << 3


@dataclass(frozen=True)
class Process:
    """A snapshot of /proc/PID/stat, as proc(5) describes it.

    psutil gives neither the signals that a process catches nor a zombie's wait status, and its start
    times move with the wall clock.
    """

    pid: int
    name: str
    state: str
    parent: int
    session: int
    started_ticks: int
    caught_signals: int
    wait_status: int

    @property
    def identity(self) -> tuple[int, int]:
        return self.pid, self.started_ticks

    @property
    def age_s(self) -> float:
        return now() - self.started_ticks / os.sysconf("SC_CLK_TCK")

    @property
    def ended(self) -> bool:
        return self.state in "ZX"

    @property
    def stopped(self) -> bool:
        return self.state in "Tt"

    def catches(self, number: signal.Signals) -> bool:
        return bool(self.caught_signals >> (number - 1) & 1)

    def arguments(self) -> list[str]:
        """Empty once it has begun to exit."""
        try:
            return psutil.Process(self.pid).cmdline()
        except psutil.Error:
            return []


def snapshot(pid: int) -> Process | None:
    try:
        head, _, tail = os.fsdecode(Path(f"/proc/{pid}/stat").read_bytes()).rpartition(") ")
    except OSError:
        return None
    field = dict(enumerate(tail.split(), start=3))
    return Process(pid, head.partition("(")[2], field[3], *(int(field[n]) for n in (4, 6, 22, 34, 52)))


def _display(value: str, variable: str) -> str:
    if variable == "DISPLAY":  # ":0" and ":0.0" are one server
        host, _, number = value.rpartition(":")
        return f"{host}:{number.partition('.')[0]}"
    return value


def _is_ours(process: Process, variables: Iterable[str]) -> bool:
    other = psutil.Process(process.pid)
    if other.uids().real != os.getuid():
        return False
    try:
        theirs = other.environ()
    except psutil.AccessDenied:  # a setuid locker hides it
        return bool(process.arguments())
    return bool(theirs) and all(
        _display(theirs.get(name, ""), name) == _display(os.environ.get(name, ""), name) for name in variables
    )


def find(wanted: Callable[[Process], bool], same: Iterable[str] = ("DISPLAY",)) -> Iterator[Process]:
    """Living processes whose environment agrees with ours in the variables `same`."""
    for process in map(snapshot, psutil.pids()):
        if process and not process.ended:
            with suppress(psutil.Error, OSError):  # it ended meanwhile
                if wanted(process) and _is_ours(process, same):
                    yield process


def named(name: str) -> Process | None:
    """The oldest program of that name on our X display."""
    return min(find(lambda process: process.name == name), key=lambda p: p.started_ticks, default=None)


class Handle:
    """A pidfd, which stays tied to one process even if its pid is reused. Readable once it ends."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self._descriptor = os.pidfd_open(process.pid)

    def fileno(self) -> int:
        return self._descriptor

    def send(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(self._descriptor, number)

    def renamed(self) -> bool:
        current = snapshot(self.process.pid)
        return current is not None and current.name != self.process.name

    def failed(self) -> bool:
        """Whether the ended process is known to have been killed, or to have reported an error.

        Before Linux 6.15 nothing is known about someone else's child once its parent has reaped it.
        """
        zombie = snapshot(self.process.pid)
        if zombie is not None and zombie.identity == self.process.identity:
            return zombie.wait_status != 0
        with suppress(OSError):
            reply = fcntl.ioctl(self._descriptor, PIDFD_GET_INFO, PIDFD_INFO.pack(PIDFD_INFO_EXIT, 0))
            known, wait_status = PIDFD_INFO.unpack(reply)
            return bool(known & PIDFD_INFO_EXIT and wait_status)
        return False

    def close(self) -> None:
        os.close(self._descriptor)


class Group:
    """The processes that make up a lock screen. Readable when one of them has ended."""

    def __init__(self) -> None:
        self._members: dict[tuple[int, int], Handle] = {}
        self._exits = select.epoll()
        self._exit_expected_until = 0.0
        self._member_failed = False
        self.failures = 0
        """How many lock screens have crashed or been killed by others. Counted when the last member exits."""

    def __bool__(self) -> bool:
        return bool(self._members)

    def fileno(self) -> int:
        return self._exits.fileno()

    def update(self, living: Iterable[Process]) -> None:
        for process in living:
            if process.identity not in self._members:
                with suppress(ProcessLookupError):
                    self._members[process.identity] = handle = Handle(process)
                    self._exits.register(handle, select.EPOLLIN)
        pids = {pid for pid, _ in self._members}
        for identity, handle in list(self._members.items()):
            # A helper looks like the locker between its fork and its exec, and may outlive the lock.
            helper = handle.process.parent in pids and handle.renamed()
            if helper or readable(handle):
                self._member_failed |= not helper and handle.failed()
                self._exits.unregister(handle)
                self._members.pop(identity).close()
        if not self._members:
            self.failures += self._member_failed and now() > self._exit_expected_until
            self._member_failed, self._exit_expected_until = False, 0.0

    def expect_exit(self, seconds: float) -> None:
        """For that long no exit counts as a failure, because we are unlocking."""
        self._exit_expected_until = now() + seconds

    def send(self, number: signal.Signals) -> None:
        for handle in self._members.values():
            handle.send(number)

    def close(self) -> None:
        while self._members:
            self._members.popitem()[1].close()
        self._exits.close()
