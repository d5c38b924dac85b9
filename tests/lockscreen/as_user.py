"""Run as root in a throw-away mount namespace: makes a user there, becomes them, and locks as the app would.

Prints each state that the locker reports.
"""

import os
import subprocess
import sys
import threading
from pathlib import Path

from bananalock.desktop.detect import find_locker

UID = 4242


def run(*command, **options):
    subprocess.run(command, check=True, env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}, **options)


def main(scratch, password):
    run("mount", "-t", "tmpfs", "tmpfs", scratch)
    run("cp", "-a", "/etc", scratch)
    run("mount", "--bind", f"{scratch}/etc", "/etc")
    run("useradd", "--no-log-init", "--no-create-home", "--system", "--uid", str(UID), "bltest")
    run("chpasswd", input=f"bltest:{password}".encode())
    os.chown(os.environ["XDG_RUNTIME_DIR"], UID, UID)
    Path(os.environ["XDG_RUNTIME_DIR"]).parent.chmod(0o755)
    # Python itself may be installed under root's home, so reading is the one right that is kept.
    keep = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    become = ["/usr/bin/setpriv", f"--reuid={UID}", f"--regid={UID}", "--clear-groups", *keep]
    os.execv(become[0], [*become, sys.executable, "-B", __file__])


def lock():
    locker = find_locker("builtin")
    locker.watch(lambda state: print(state.name, flush=True))
    locker.lock("")
    threading.Event().wait()


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else lock()
