"""A real xscreensaver, which can be locked but not unlocked."""

import os
import pwd
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from bananalock.desktop.protocols import DesktopError
from tests import lab
from tests.desktop.parts import LOCKED, UNKNOWN, UNLOCKED, reports

pytestmark = pytest.mark.slow


def command(env, option):
    arguments = ["xscreensaver-command", option]
    return subprocess.run(arguments, env=env, capture_output=True, text=True, timeout=lab.PATIENCE_S).stdout


@pytest.fixture
def xscreensaver(xvfb, monkeypatch):
    home, identity = Path(xvfb["HOME"]), {}
    (home / ".xscreensaver").write_text("mode: blank\nfade: False\nunfade: False\n")
    if os.geteuid() == 0:  # it will not lock for root, nor for nobody
        user = pwd.getpwnam("messagebus")
        identity = {"user": user.pw_uid, "group": user.pw_gid}
        home.parent.chmod(0o711)
        monkeypatch.setattr(os, "getuid", lambda: user.pw_uid)

    @contextmanager
    def start():
        with lab.running(["xscreensaver", "-no-splash"], xvfb, cwd="/", **identity) as daemon:
            lab.wait_until(lambda: "non-blanked" in command(xvfb, "-time"), "xscreensaver")
            yield daemon

    return start


def test_is_lock_only(xvfb, xscreensaver, watched):
    with xscreensaver():
        locker, seen = watched()
        assert (locker.name, locker.can_unlock, locker.state()) == ("xscreensaver", False, UNLOCKED)
        locker.lock("")
        locker.lock("")
        with pytest.raises(DesktopError, match="password"):
            locker.unlock()
        assert "locked" in command(xvfb, "-time")
        reports(seen, LOCKED)


def test_follows_the_user_and_a_restart_is_no_password(xvfb, xscreensaver, watched):
    with xscreensaver():
        locker, seen = watched()
        command(xvfb, "-lock")
        reports(seen, LOCKED)
    reports(seen, LOCKED, UNKNOWN)
    with xscreensaver():
        assert locker.state() is UNKNOWN
        command(xvfb, "-lock")
        reports(seen, LOCKED, UNKNOWN, LOCKED)
