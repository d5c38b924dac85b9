"""Runs `bananalock system` as root for the settings dialog."""

import subprocess

from bananalock.errors import Refused, UserError
from bananalock.system import paths

PKEXEC = "/usr/bin/pkexec"
DISMISSED, NOT_AUTHORISED = 126, 127


def run_as_root(action: str, password: str, camera: str | None = None) -> None:
    """Blocks. The command checks the password itself, since a face may have answered polkit."""
    command = [PKEXEC, "--disable-internal-agent", str(paths.LAUNCHER), "system", action]
    command += [f"--camera={camera}"] if camera else []
    try:
        done = subprocess.run(command, input=f"{password}\n", capture_output=True, text=True)
    except FileNotFoundError:
        raise UserError(f"pkexec is not installed. Run `sudo bananalock system {action}`.") from None
    if done.returncode in (DISMISSED, NOT_AUTHORISED):
        raise Refused("The admin prompt was cancelled or refused. Nothing was changed.")
    if done.returncode:
        raise UserError(done.stderr.strip().rpartition("\n")[2].removeprefix("bananalock: "))
