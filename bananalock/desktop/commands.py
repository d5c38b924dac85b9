"""Running other programs, never through a shell."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from bananalock.desktop.protocols import DesktopError

COMMAND_TIMEOUT_S = 3.0
INHERITED_FD = 3
NO_CONSOLE: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""Windows would open a console for each command."""
OWN_SCOPE = ("systemd-run", "--user", "--scope", "--quiet", "--collect", "--")


class TimedOut(DesktopError):
    """The command was started, and had to be ended."""


def locate(program: str) -> str:
    if (path := shutil.which(program)) is None:
        raise DesktopError(f"Cannot find the program {program}. Install it, or choose another screen locker.")
    return path


def sanitize(text: str) -> str:
    """As much of the text as an argument, a variable or D-Bus can hold: UTF-8 with no NUL."""
    return text.replace("\0", "").encode(errors="replace").decode()


def run(
    command: Sequence[str],
    variables: Mapping[str, str] | None = None,
    timeout_s: float = COMMAND_TIMEOUT_S,
    *,
    with_stderr: bool = False,
    stdin: int = subprocess.DEVNULL,
) -> str:
    """What the command printed. Raises DesktopError unless it succeeds in time."""
    try:
        done = subprocess.run(
            command,
            stdin=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout_s,
            check=False,
            env={**os.environ, **(variables or {})},
            creationflags=NO_CONSOLE,
        )
    except subprocess.TimeoutExpired as error:
        raise TimedOut(
            f"{command[0]} took too long and was stopped. Check that it works in a terminal."
        ) from error
    except OSError as error:
        raise _cannot_run(command, error) from error
    if done.returncode:
        detail = " ".join(done.stderr.split()) or f"status {done.returncode}"
        raise DesktopError(f"{command[0]} failed ({detail}). Check that it works in a terminal.")
    return done.stdout + done.stderr if with_stderr else done.stdout


def scope_prefix() -> tuple[str, ...]:
    """When our service stops, systemd sends SIGTERM to all that is in it, and that unlocks i3lock."""
    if not Path(os.environ.get("XDG_RUNTIME_DIR", "/nonexistent"), "systemd", "private").exists():
        return ()
    try:
        run([*OWN_SCOPE, "true"])
    except DesktopError:
        return ()  # a lock that ends with us is better than none
    return OWN_SCOPE


def start_detached(command: Sequence[str], variables: Mapping[str, str], inherit: int) -> int:
    """Start a program that outlives us, with `inherit` as INHERITED_FD. The caller reaps it."""
    if sys.platform == "win32":
        raise DesktopError(f"Cannot start {command[0]} apart from BananaLock on Windows.")
    arguments = [*scope_prefix(), *command]
    null_streams = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
    try:
        # Not Popen, which warns when it is dropped while its child lives.
        return os.posix_spawnp(
            arguments[0],
            arguments,
            {**os.environ, **variables},
            file_actions=[(os.POSIX_SPAWN_DUP2, inherit, INHERITED_FD), *null_streams],
            setsid=True,
            setsigmask=(),
            setsigdef=(signal.SIGPIPE, signal.SIGTERM, signal.SIGUSR1),
        )
    except OSError as error:
        raise _cannot_run(command, error) from error


def _cannot_run(command: Sequence[str], error: OSError) -> DesktopError:
    return DesktopError(f"Cannot run {command[0]}: {error.strerror}. Check that it is installed.")
