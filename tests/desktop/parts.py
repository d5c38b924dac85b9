"""Helpers that the desktop tests share."""

import os
import shlex
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

import pytest
from Xlib import X
from Xlib.display import Display

from bananalock import clock
from bananalock.desktop.linux import bus, processes
from bananalock.desktop.protocols import LockState
from tests import lab

LOCKED, UNLOCKED, UNKNOWN = LockState.LOCKED, LockState.UNLOCKED, LockState.UNKNOWN

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, for a private mount namespace")


def reports(seen, *expected):
    lab.wait_until(lambda: len(seen) >= len(expected), f"the reports {expected}")
    assert seen == list(expected), seen


def last_report(seen, expected):
    lab.wait_until(lambda: seen[-1:] == [expected], f"the report {expected}")


@contextmanager
def hung(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        lab.wait_until(lambda: processes.snapshot(pid).stopped)
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


@contextmanager
def unanswering(pid):
    """Replies are given up on quickly, but only while the process is hung."""
    with mock.patch.object(bus, "REPLY_TIMEOUT_S", 1.0), hung(pid):
        yield


def keyboard_is_grabbed(name=None):
    with closing(Display(name)) as display:
        root = display.screen().root
        return root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime) == X.AlreadyGrabbed


@contextmanager
def app_that_locked(env, *choice):
    code = f"from bananalock.desktop.detect import *; find_locker{choice}.lock(''); print('locked'); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with lab.running([sys.executable, "-u", "-c", code], env, start_new_session=True, **pipes) as app:
        lab.first_line(app)
        yield app


def with_private_mounts(steps, command):
    """The command, after shell `steps` whose mounts nothing else sees."""
    script = "; ".join([*steps, f"exec {shlex.join(command)}"])
    return ["unshare", "--mount", "--propagation", "private", "sh", "-ec", script]


def accepting_any_password(env, command):
    rules = Path(env["HOME"], "pam.d")
    rules.mkdir()
    (rules / "other").write_text("auth required pam_permit.so\naccount required pam_permit.so\n")
    return with_private_mounts([f"mount --bind {rules} /etc/pam.d"], command)


def with_password(folder, password, command):
    """Real PAM, with rules of its own that accept that one password."""
    rules, check = folder / "pam.d", folder / "check-password"
    rules.mkdir()
    check.write_text(f"#!/bin/sh\n[ \"$(tr -d '\\0')\" = {shlex.quote(password)} ]\n")
    check.chmod(0o755)
    (rules / "other").write_text(
        f"auth required pam_exec.so expose_authtok quiet {check}\nauth required pam_permit.so\n"
    )
    return with_private_mounts([f"mount --bind {rules} /etc/pam.d"], command)


def notices_input(idleness, give_input):
    """Checks the whole contract of an Idleness, twice over."""
    for _ in range(2):
        lab.wait_until(lambda: (idleness.seconds() or 0) > 1, "a quiet second")
        replaced, touches = [], []
        idleness.on_next_input(lambda calls=replaced: calls.append(None))
        idleness.on_next_input(lambda calls=touches: calls.append(idleness.seconds()))
        assert touches == []
        began = clock.now()
        # Nothing shows when the rest after the last input has ended, so the first may go unheard.
        lab.wait_until(lambda calls=touches: (give_input(), calls)[1], "the input")
        give_input()
        assert replaced == []
        assert len(touches) == 1
        assert touches[0] <= clock.now() - began
