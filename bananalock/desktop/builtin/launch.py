"""Starting a lock screen process so that it outlives whoever starts it."""

import os
import subprocess
import sys
from collections.abc import Sequence

GUEST = "--guest-until"
SPARE = "--spare"


def start(
    guest_until: float | None, *, spare: bool = False, prefix: Sequence[str] = ()
) -> subprocess.Popen[bytes]:
    """The first screen gets a pair of pipes to the app, and each spare inherits them. Raises OSError."""
    # -P: nothing in the working folder may stand in for a module.
    command = [*prefix, sys.executable, "-P", "-m", "bananalock.lockscreen"]
    command += [GUEST, repr(guest_until)] if guest_until is not None else []
    command += [SPARE] if spare else []
    # Inherited, this could name a platform that draws nowhere and would still report success.
    variables = {name: value for name, value in os.environ.items() if name != "QT_QPA_PLATFORM"}
    flags = 0
    if sys.platform == "linux":
        variables["QT_QPA_PLATFORM"] = "xcb"
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        command,
        stdin=0 if spare else subprocess.PIPE,
        stdout=1 if spare else subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=variables,
        start_new_session=True,
        creationflags=flags,
    )
