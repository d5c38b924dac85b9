"""Tells the user's tray app that the camera is free, and adds to their access log.

It is a process of its own that runs as the user, so that root touches nothing of theirs. Nobody waits for it.
"""

import sys

assert sys.platform == "linux"

import pwd
import subprocess
from contextlib import suppress

from bananalock.errors import UserError
from bananalock.system import paths

APP_WAIT_S = 2.0


def start(account: pwd.struct_passwd, event: str, reason: str) -> None:
    subprocess.Popen(
        [paths.PYTHON, "-I", "-m", "bananalock.system.user_notice", event, reason, account.pw_name],
        user=account.pw_uid,
        group=account.pw_gid,
        extra_groups=[],
        env={"HOME": account.pw_dir},
        cwd="/",
        start_new_session=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def main(event: str, reason: str, name: str) -> None:
    # Imported here, since the PAM helper imports this module at every login.
    from bananalock.home import Home
    from bananalock.runtime.access_log import AccessLog
    from bananalock.runtime.control.channel import request

    home = Home.at(None)
    with suppress(UserError):
        request(home, {"command": "camera-free"}, APP_WAIT_S)
    AccessLog(home).add(event, reason, name)


if __name__ == "__main__":
    main(*sys.argv[1:])
