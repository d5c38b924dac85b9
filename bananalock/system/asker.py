"""The process that runs PAM: whose it is, and whether anyone would see its prompts.

It reads /proc itself: psutil gives neither a terminal's foreground group nor pending signals, and it guesses
where arguments end.
"""

import getopt
import os
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

# From parse_args.c in sudo 1.9. An option that is not listed means the password.
SUDO_SHORT = "ABbC:D:Eeg:HiklNnPp:R:r:SsT:t:U:u:v"
SUDO_LONG = (
    *("askpass", "background", "bell", "edit", "list", "login", "no-update", "non-interactive"),
    *("preserve-env", "preserve-groups", "reset-timestamp", "set-home", "shell", "stdin", "validate"),
    *("chdir=", "chroot=", "close-from=", "command-timeout=", "group=", "other-user=", "prompt="),
    *("role=", "type=", "user="),
)
SUDO_UNATTENDED = frozenset({"-A", "--askpass", "-n", "--non-interactive", "-S", "--stdin"})
"""With -S, a pass would also leave the piped password for the command to read."""


class Asker(NamedTuple):
    identity: str
    """Unlike the pid, it is not used again before the next boot."""
    real_uid: int
    in_foreground: bool
    """Of a terminal."""
    arguments: list[str]


def asker(pid: int) -> Asker:
    process = Path("/proc", str(pid))
    # The fields of proc_pid_stat(5) from the third on. The name before them may hold anything.
    fields = (process / "stat").read_bytes().rpartition(b")")[2].split()
    group, terminal_group, started = int(fields[2]), int(fields[5]), int(fields[19])
    real_uid = int((process / "status").read_bytes().partition(b"\nUid:")[2].split()[0])
    arguments = os.fsdecode((process / "cmdline").read_bytes()).split("\0")[1:-1]
    return Asker(f"{pid}-{started}", real_uid, group == terminal_group, arguments)


def is_interrupted(pid: int) -> bool:
    """sudo blocks Ctrl+C while PAM runs, so it shows only as a pending signal."""
    pending = Path("/proc", str(pid), "status").read_bytes().partition(b"\nShdPnd:")[2].split()[0]
    return bool(int(pending, 16) >> (signal.SIGINT - 1) & 1)


def sudo_is_attended(arguments: Sequence[str]) -> bool:
    # getopt has no optional values.
    rest = ["--preserve-env" if one.startswith("--preserve-env=") else one for one in arguments]
    while True:
        try:
            options, rest = getopt.getopt(rest, SUDO_SHORT, SUDO_LONG)
        except getopt.GetoptError:
            return False
        if any(name in SUDO_UNATTENDED for name, _ in options):
            return False
        if not rest or "=" not in rest.pop(0):  # more options may follow VARIABLE=value
            return True
