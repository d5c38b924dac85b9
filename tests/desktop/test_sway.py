"""A real sway with no screen, and swaylock."""

import json
import os
import pwd
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from bananalock.desktop.detect import find_idleness
from bananalock.desktop.linux import processes
from bananalock.desktop.linux.programs import WAYLAND
from tests import lab
from tests.desktop.parts import LOCKED, UNKNOWN, UNLOCKED, app_that_locked, notices_input, reports

pytestmark = pytest.mark.slow


@contextmanager
def headless_sway(env):
    runtime, user = Path(env["XDG_RUNTIME_DIR"]), None
    if os.geteuid() == 0:  # it refuses to run as root
        user = pwd.getpwnam("nobody")
        runtime.parent.chmod(0o711)
        os.chown(runtime, user.pw_uid, user.pw_gid)
    identity = {"user": user.pw_uid, "group": user.pw_gid} if user else {}
    settings = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"}
    config = runtime / "sway.conf"
    config.write_text("xwayland disable\nswaybg_command -\n")
    with lab.running(["sway", "--config", config], env | settings, cwd="/", **identity):
        control = lab.wait_until(lambda: next(runtime.glob("sway-ipc.*"), None), "sway")
        inside = env | {"WAYLAND_DISPLAY": "wayland-1", "SWAYSOCK": str(control)}
        lab.wait_until(lambda: swaymsg(inside, "-t", "get_outputs"), "an output")
        yield inside


def swaymsg(env, *arguments):
    done = subprocess.run(
        ["swaymsg", "--raw", *arguments], env=env, capture_output=True, timeout=lab.PATIENCE_S
    )
    return json.loads(done.stdout or "null")


@pytest.fixture
def sway(add):
    return add(headless_sway)


def test_locks_and_unlocks(sway, watched):
    locker, seen = watched()
    assert locker.name == "swaylock"
    locker.lock("")
    locker.unlock()
    reports(seen, LOCKED, UNLOCKED)


def test_sees_the_swaylock_that_swayidle_would_start(sway, watched):
    locker, seen = watched()
    subprocess.run(["swaylock", "--daemonize"], env=sway, check=True, timeout=lab.PATIENCE_S)
    reports(seen, LOCKED)
    locker.unlock()
    reports(seen, LOCKED, UNLOCKED)


def test_the_lock_outlives_the_app(sway, watched):
    with app_that_locked(sway, "swaylock") as app:
        os.killpg(app.pid, signal.SIGKILL)
    locker, _ = watched()
    assert locker.state() is LOCKED
    locker.unlock()


def test_a_killed_swaylock_is_no_password(sway, watched):
    locker, seen = watched()
    locker.lock("")
    (swaylock,) = processes.find(lambda p: p.name == "swaylock" and p.catches(signal.SIGUSR1), WAYLAND)
    os.kill(swaylock.pid, signal.SIGKILL)
    reports(seen, LOCKED, UNKNOWN)


def test_notices_input_until_the_compositor_goes(env, closed, monkeypatch):
    with headless_sway(env) as sway:
        monkeypatch.setenv("WAYLAND_DISPLAY", sway["WAYLAND_DISPLAY"])
        idleness = closed(find_idleness())
        notices_input(idleness, lambda: subprocess.run(["wtype", "a"], env=sway, check=True))
    lab.wait_until(lambda: idleness.seconds() is None)
