"""Starting a lock screen process so that it outlives whoever starts it."""

import os
import subprocess
import sys
from collections.abc import Sequence

HAND_OVER_AT = "--hand-over-at"
STANDBY = "--standby"


def start(
    hand_over_at: float | None, *, standby: bool = False, prefix: Sequence[str] = ()
) -> subprocess.Popen[bytes]:
    """The first screen gets a pair of pipes to the app, and each standby inherits them. Raises OSError."""
    # -P: nothing in the working folder may shadow a module.
    command = [*prefix, sys.executable, "-P", "-m", "bananalock.lockscreen"]
    command += [HAND_OVER_AT, repr(hand_over_at)] if hand_over_at is not None else []
    command += [STANDBY] if standby else []
    # If inherited, this could name a platform that draws nowhere and would still report success.
    variables = {name: value for name, value in os.environ.items() if name != "QT_QPA_PLATFORM"}
    flags = 0
    if sys.platform == "linux":
        variables["QT_QPA_PLATFORM"] = "xcb"
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        command,
        stdin=0 if standby else subprocess.PIPE,
        stdout=1 if standby else subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=variables,
        start_new_session=True,
        creationflags=flags,
    )
