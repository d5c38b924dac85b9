"""Lockers that are one process: i3lock, xsecurelock and the user's own command."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from bananalock.desktop.detect import find_locker
from bananalock.desktop.linux import processes
from bananalock.desktop.protocols import DesktopError
from tests import lab
from tests.desktop.parts import (
    LOCKED,
    UNKNOWN,
    UNLOCKED,
    accepting_any_password,
    app_that_locked,
    hung,
    keyboard_is_grabbed,
    needs_root,
    reports,
)

BOTH = pytest.mark.parametrize("name", ["i3lock", pytest.param("xsecurelock", marks=pytest.mark.slow)])


@BOTH
def test_locks_and_unlocks(xvfb, watched, name):
    locker, seen = watched(name)
    for _ in range(2):
        locker.lock("")
        assert keyboard_is_grabbed()
        locker.lock("")
        locker.unlock()
        lab.wait_until(lambda: not keyboard_is_grabbed())
    reports(seen, LOCKED, UNLOCKED, LOCKED, UNLOCKED)


@BOTH
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_the_lock_outlives_the_app_and_the_next_run_takes_it_over(xvfb, watched, name, ending):
    with app_that_locked(xvfb, name) as app:
        os.killpg(app.pid, ending)
    assert keyboard_is_grabbed()
    locker, _ = watched(name)
    lab.wait_until(lambda: locker.state() is LOCKED)
    locker.unlock()
    lab.wait_until(lambda: not keyboard_is_grabbed())


@BOTH
def test_a_killed_locker_is_no_password(xvfb, watched, name):
    locker, seen = watched(name)
    locker.lock("")
    killed = processes.named(name).pid
    helpers = list(processes.find(lambda process: process.parent == killed and process.name != name))
    os.kill(killed, signal.SIGKILL)
    reports(seen, LOCKED, UNKNOWN)
    for helper in helpers:
        with suppress(ProcessLookupError):
            os.killpg(helper.pid, signal.SIGTERM)
    locker.lock("")
    locker.unlock()
    reports(seen, LOCKED, UNKNOWN, LOCKED, UNLOCKED)


def test_a_helper_that_outlives_the_locker_is_no_lock(xvfb, watched, tmp_path):
    """Between its fork and its exec, a helper cannot be told from the locker."""
    script = '(until [ -e "$0" ]; do sleep 0.02; done; exec tail -f /dev/null) & wait'
    locker, seen = watched("command", ["sh", "-c", script, str(tmp_path / "exec")])
    locker.lock("")
    parent = processes.named("sh").pid
    try:
        lab.wait_until(lambda: processes.named("sleep"), "the fork")
        assert locker.state() is LOCKED
        (tmp_path / "exec").touch()
        lab.wait_until(lambda: processes.named("tail"), "the exec")
        os.kill(parent, signal.SIGKILL)
        reports(seen, LOCKED, UNKNOWN)
    finally:
        os.killpg(parent, signal.SIGKILL)


@pytest.mark.parametrize("command", [["i3lock"], ["i3lock", "--nofork"]])
def test_sees_a_locker_that_the_user_started(xvfb, watched, command):
    locker, seen = watched("i3lock")
    with lab.running(command, xvfb):
        reports(seen, LOCKED)
        lab.wait_until(keyboard_is_grabbed)
        locker.unlock()
        reports(seen, LOCKED, UNLOCKED)


def test_the_users_locker_being_killed_is_no_password(xvfb, watched):
    _, seen = watched("i3lock")
    with lab.running(["i3lock", "--nofork"], xvfb) as i3lock:
        reports(seen, LOCKED)
        i3lock.kill()
        reports(seen, LOCKED, UNKNOWN)


@pytest.mark.slow
@needs_root
@pytest.mark.parametrize("command", [["i3lock"], ["i3lock", "--nofork"]])
def test_the_password_is_an_unlock(xvfb, watched, command):
    _, seen = watched("i3lock")
    with lab.running(accepting_any_password(xvfb, command), xvfb):
        reports(seen, LOCKED)
        lab.wait_until(keyboard_is_grabbed)  # the report goes by its age alone
        lab.xdotool(xvfb, "key", "a", "Return")
        reports(seen, LOCKED, UNLOCKED)


def test_many_cycles_leave_nothing_behind(xvfb, watched):
    def holdings():
        tasks = list(Path("/proc/self/task").iterdir())
        return len(tasks), len(list(Path("/proc/self/fd").iterdir()))

    locker, seen = watched("i3lock")
    for cycle in range(10):
        locker.lock("")
        locker.unlock()
        if cycle == 0:
            reports(seen, LOCKED, UNLOCKED)  # so the watcher holds all that it needs
            threads, descriptors = holdings()
    reports(seen, *[LOCKED, UNLOCKED] * 10)
    lab.wait_until(lambda: holdings()[0] <= threads and holdings()[1] <= descriptors)


def test_ignores_a_locker_on_another_display(xvfb, watched):
    locker, _ = watched("i3lock")
    with lab.xvfb(xvfb) as other, app_that_locked(other, "i3lock"):
        locker.lock("")
        assert keyboard_is_grabbed()
        locker.unlock()
        assert keyboard_is_grabbed(other["DISPLAY"])


def test_a_stopped_locker_is_left_no_signal_to_obey_later(xvfb, watched):
    locker, seen = watched("i3lock")
    locker.lock("")
    with hung(processes.named("i3lock").pid), pytest.raises(DesktopError):
        locker.unlock()
    reports(seen, LOCKED, UNKNOWN, LOCKED)


def test_a_locker_that_cannot_reach_the_display_is_an_error(watched, impatient, monkeypatch):
    monkeypatch.setenv("DISPLAY", "no display")
    locker, seen = watched("i3lock")
    with pytest.raises(DesktopError, match="did not lock"):
        locker.lock("")
    assert seen == []


def test_own_commands_get_their_arguments_untouched(xvfb, watched, tmp_path):
    key = tmp_path / "$HOME; *"
    wait_for_key = "import os, sys, time\nwhile not os.path.exists(sys.argv[1]): time.sleep(0.02)"
    lock = [sys.executable, "-c", wait_for_key, str(key)]
    locker, seen = watched("command", lock, ["touch", str(key)])
    locker.lock("")
    locker.unlock()
    key.unlink()
    locker.lock("")
    key.touch()  # it ends by itself, as after a password
    reports(seen, LOCKED, UNLOCKED, LOCKED, UNLOCKED)


def test_an_own_command_without_its_opposite_is_lock_only(xvfb, watched):
    locker, _ = watched("command", ["i3lock", "--nofork", "--color", "123456"])
    locker.lock("")
    assert not locker.can_unlock
    with pytest.raises(DesktopError, match="password"):
        locker.unlock()
    assert locker.state() is LOCKED


def test_the_next_run_knows_an_own_command_that_became_another_program(xvfb, watched):
    command = ["sh", "-c", "exec i3lock --nofork"]
    with app_that_locked(xvfb, "command", command) as app:
        app.kill()
    assert watched("command", command)[0].state() is LOCKED


def test_an_own_command_that_returns_at_once_has_not_locked(xvfb, watched, impatient):
    locker, seen = watched("command", ["true"])
    with pytest.raises(DesktopError, match="must keep running"):
        locker.lock("")
    assert seen == []


def test_a_failed_unlock_command_does_not_hide_a_later_crash(xvfb, watched):
    locker, seen = watched("command", ["i3lock", "--nofork"], ["false"])
    locker.lock("")
    with pytest.raises(DesktopError, match="false failed"):
        locker.unlock()
    os.kill(processes.named("i3lock").pid, signal.SIGKILL)
    reports(seen, LOCKED, UNKNOWN)


@pytest.mark.parametrize(
    ("arguments", "error_text"),
    [
        (["auto"], "No screen locker was found"),
        (["banana"], "Choose one of: auto, gnome"),
        (["command"], "lock_command is empty"),
        (["command", ["no-such-locker"]], "Cannot find the program no-such-locker"),
        (["gnome"], "logind"),
        (["kde"], "session bus"),
        (["i3lock"], "needs DISPLAY"),
        (["swaylock"], "needs WAYLAND_DISPLAY"),
        (["xscreensaver"], "not running"),
        (["xss-lock"], "logind"),
    ],
)
def test_says_why_there_is_no_locker(arguments, error_text):
    with pytest.raises(DesktopError, match=error_text):
        find_locker(*arguments)


def test_auto_takes_an_installed_locker_on_a_bare_display(xvfb, watched):
    assert watched()[0].name in ("xsecurelock", "i3lock")


def test_auto_prefers_the_desktops_own_locker_even_before_it_runs(xvfb, session_bus, monkeypatch):
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "MATE")
    with pytest.raises(DesktopError, match="mate-screensaver is not running"):
        find_locker("auto")


def test_an_x11_locker_is_refused_on_wayland(xvfb, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    with pytest.raises(DesktopError, match="does not work on Wayland"):
        find_locker("i3lock")
