"""Run as root in a throw-away mount namespace: makes a user there, becomes them, and does one job.

`lock` locks as the app would and prints each event. `check` prints whether each line of its input is the
password, while logins are barred as they are before a shutdown. `check-again` does so under a stack that
asks more than once.
"""

import os
import subprocess
import sys
import threading
from pathlib import Path

from bananalock.desktop.detect import password_checker
from bananalock.runtime.desktop_controller import DesktopController
from bananalock.settings.schema import DEFAULTS, changed

UID = 4242


def run(*command, **options):
    subprocess.run(command, check=True, env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}, **options)


def main(job, scratch, password):
    run("mount", "-t", "tmpfs", "tmpfs", scratch)
    run("cp", "-a", "/etc", scratch)
    run("mount", "--bind", f"{scratch}/etc", "/etc")
    run("useradd", "--no-log-init", "--no-create-home", "--system", "--uid", str(UID), "bltest")
    run("chpasswd", input=f"bltest:{password}".encode())
    if job == "check":
        Path("/etc/nologin").write_text("The system is going down.")
    if job == "check-again":
        # Each pam_stress asks for a password, and takes any.
        Path("/etc/pam.d/login").write_text(
            "auth required pam_stress.so\nauth required pam_stress.so\n@include common-auth\n"
        )
    os.chown(os.environ["XDG_RUNTIME_DIR"], UID, UID)
    Path(os.environ["XDG_RUNTIME_DIR"]).parent.chmod(0o755)
    # Python itself may be installed under root's home, so reading is the one right that is kept.
    keep = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    become = ["/usr/bin/setpriv", f"--reuid={UID}", f"--regid={UID}", "--clear-groups", *keep]
    os.execv(become[0], [*become, sys.executable, "-B", __file__, job])


def lock():
    settings = changed(DEFAULTS, {"locker": "builtin"})
    DesktopController(settings, lambda event: print(event, flush=True)).lock("")
    threading.Event().wait()


def check():
    print(*map(password_checker(), sys.stdin.read().splitlines()))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[2:] else {"lock": lock, "check": check, "check-again": check}[
        sys.argv[1]
    ]()
