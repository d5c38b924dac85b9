"""Adds our two profiles to PAM and removes them. The package's scripts run it as `-m ... refresh|off`."""

import subprocess
import sys
from pathlib import Path

from bananalock.errors import UserError
from bananalock.system import paths

PROFILES = ("bananalock", "bananalock-password")
TEMPLATES = Path("/usr/share/pam")
STACKS = (
    "common-auth",
    "common-account",
    "common-password",
    "common-session",
    "common-session-noninteractive",
)
MIDDLE = ("# here's the fallback if no module succeeds", "# and here are more per-package modules")
TOOL_ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND": "noninteractive"}
EDITED = "The files /etc/pam.d/common-* were edited by hand, so BananaLock did not change them."


def run_tool(*command: str) -> None:
    done = subprocess.run(
        command, env=TOOL_ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        raise UserError(f"`{' '.join(command)}` failed: {' '.join(done.stderr.split())}")


def middle_rules(stack: str) -> list[list[str]]:
    """Those between the two blocks that pam-auth-update writes."""
    middle = stack.partition(MIDDLE[0])[2].partition(MIDDLE[1])[0]
    return [words for line in middle.splitlines() if (words := line.partition("#")[0].split())]


def _update(*options: str) -> None:
    """pam-auth-update would keep a rule in the middle and reset the jumps over it, locking everyone out."""
    for name in STACKS:
        present, stock = (
            (folder / name).read_text(errors="replace") for folder in (paths.PAM_STACK.parent, TEMPLATES)
        )
        if middle_rules(present) != middle_rules(stock):
            return
    run_tool("pam-auth-update", "--package", *options)


def turn_on() -> None:
    _update("--enable", *PROFILES)
    if not paths.is_turned_on():
        raise UserError(
            f"Your face is enrolled, but sudo cannot use it. {EDITED} Undo the edits, then enrol again."
        )


def turn_off() -> None:
    if paths.is_turned_on():
        _update("--remove", *PROFILES)
    if paths.is_turned_on():
        raise UserError(
            f"{EDITED} BananaLock's lines in {paths.PAM_STACK} no longer accept any face. "
            "Your password still works. To remove the lines, undo the edits and run `sudo pam-auth-update`."
        )


if __name__ == "__main__":
    try:
        turn_off() if sys.argv[1] == "off" else _update()
    except UserError as error:
        sys.exit(f"bananalock: {error}")
