"""The real app on a desktop that fails it, and killed."""

import os
import signal
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from bananalock import clock
from bananalock.auth import counters
from bananalock.desktop.linux.screensavers import ScreensaverDriver
from bananalock.runtime.options import Options
from bananalock.runtime.service import Service
from tests import lab
from tests.desktop.parts import hung, needs_root
from tests.scenarios.rig import unlocks_by_gesture

pytestmark = pytest.mark.slow


def locker_pid():
    return lab.owner_pid(os.environ, lab.MATE.bus_name)


def test_an_absent_locker_is_said_loudly_and_used_once_it_comes(session_bus, webcam, add, start):
    app = start("--set", "locker=mate")
    assert "not running" in app.reaches("not-guarding")["problem"]
    app.logs("tie-camera", "seen")
    webcam.show("empty")
    app.reaches("lock-failed")
    add(lab.mate_screensaver)
    app.reaches("locked")
    unlocks_by_gesture(app, webcam)


def test_a_locker_that_goes_while_guarding_is_missed(session_bus, xvfb, start):
    with lab.mate_screensaver(xvfb):
        app = start("--set", "locker=mate")
        app.is_well()
    assert "mate-screensaver" in app.reaches("not-guarding")["problem"]
    with lab.mate_screensaver(xvfb):
        app.is_well()


def test_a_hung_locker_is_retried(app, webcam):
    with hung(locker_pid()):
        webcam.show("empty")
        assert "does not answer" in app.reaches("lock-failed")["problem"]
    app.reaches("locked")
    unlocks_by_gesture(app, webcam)


def test_a_locker_found_locked_late_needs_the_password(mate_screensaver, webcam, start):
    lab.lock_mate(mate_screensaver)
    webcam.show("empty")
    with hung(locker_pid()):
        app = start()
        app.reaches("not-guarding")
    assert app.reaches("locked", "password-needed")["reason"] == "started-locked"


@pytest.mark.parametrize("victim", [lab.MATE.bus_name, "org.freedesktop.DBus"], ids=["locker", "bus"])
def test_a_lock_that_was_lost_is_made_again_and_is_no_password(xvfb, webcam, start, monkeypatch, victim):
    with lab.session_bus(xvfb) as env, lab.mate_screensaver(env):
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", env["DBUS_SESSION_BUS_ADDRESS"])
        app = start("--set", "locker=mate")
        app.ties_the_camera()
        app.is_well()
        webcam.show("empty")
        app.reaches("locked")
        os.kill(lab.owner_pid(env, victim), signal.SIGKILL)
        app.reaches("lock-failed")
    with lab.session_bus(xvfb) as env, lab.mate_screensaver(env):
        app.reaches("locked")
        assert lab.mate_is_active(env)
        unlocks_by_gesture(app, webcam)
        assert ("password", "password") not in app.log()


def test_killed_in_any_state_it_leaves_the_desktop_as_it_was_and_starts_again(
    app, webcam, mate_screensaver, start
):
    def restarted(app, *, locked):
        app.kill()
        assert lab.mate_is_active(mate_screensaver) is locked
        lab.wait_until(lambda: not webcam.held(), "the camera process to notice")
        webcam.show("gesture" if locked else "owner")
        return start("--set", "lock_after=8")

    app = restarted(app, locked=False)
    app.is_well()
    assert app.run("pause").returncode == 0
    app = restarted(app, locked=False)
    app.is_well()
    webcam.show("empty")
    app.reaches("about-to-lock")
    app = restarted(app, locked=False)
    app.is_well()
    assert app.run("lock").returncode == 0
    for _ in ("locked", "password-needed"):
        app = restarted(app, locked=True)
        assert app.reaches("password-needed")["reason"] == "started-locked"
        app.stays("password-needed", seconds=3)
    lab.unlock_mate(mate_screensaver)
    app.is_well()


@pytest.mark.parametrize(
    ("stored", "reason"),
    [
        ({"failures": counters.MAX_FAILURES}, "too-many-attempts"),
        ({"password_at": -float("inf")}, "password-due"),
    ],
)
def test_what_asks_for_the_password_outlasts_a_restart(
    mate_screensaver, enrolled_home, start, stored, reason
):
    counters.save(enrolled_home, replace(counters.load(enrolled_home), **stored))
    app = start()
    app.is_well()
    app.kill()
    app = start()
    app.is_well()
    app.run("lock")
    assert app.reaches("password-needed")["reason"] == reason
    lab.unlock_mate(mate_screensaver)
    lab.wait_until(lambda: counters.load(enrolled_home).password_needed(clock.now()) is None)
    app.run("lock", "--until-password")
    lab.wait_until(lambda: counters.load(enrolled_home).password_asked)


@pytest.fixture
def at_sleep(system, mate_screensaver, webcam):
    """For each sleep, whether the screen was locked and whether the camera was held."""
    found = []
    system.suspends = SimpleNamespace(
        put=lambda unit: found.append((lab.mate_is_active(mate_screensaver), webcam.held()))
    )
    return found


@needs_root
def test_a_sleep_that_overtakes_an_unlock_finds_the_screen_locked(
    system, at_sleep, webcam, enrolled_home, monkeypatch
):
    unlocking, unlock = threading.Event(), ScreensaverDriver.request_unlock

    def unlock_as_sleep_begins(driver):
        unlocking.set()
        system.ask("Suspend", "b", False)
        lab.wait_until(lambda: not service.status.camera_on)
        unlock(driver)

    monkeypatch.setattr(ScreensaverDriver, "request_unlock", unlock_as_sleep_begins)
    with Service(Options(enrolled_home, camera="0")) as service:
        lab.wait_until(system.inhibitors)
        service.lock()
        webcam.show("gesture")
        lab.wait_until(unlocking.is_set)
        webcam.show("empty")
        assert lab.wait_until(lambda: at_sleep) == [(True, False)]


@needs_root
def test_it_locks_and_frees_the_camera_before_sleep(system, at_sleep, app, webcam):
    for sleeps, _ in enumerate(("while guarding", "while locked"), 1):
        lab.wait_until(lambda: system.inhibitors() and webcam.held())
        system.ask("Suspend", "b", False)
        lab.wait_until(lambda sleeps=sleeps: len(at_sleep) == sleeps)
    assert at_sleep == [(True, False)] * 2
    app.logs("lock", "sleep")
    unlocks_by_gesture(app, webcam)


@needs_root
def test_nothing_is_watched_or_unlocked_during_another_users_turn(system, app, webcam):
    app.run("lock")
    system.ask("ActivateSession", "s", system.log_in())
    app.frees(webcam)
    webcam.show("gesture")
    app.stays("locked", seconds=5)
    assert not webcam.held()
    system.ask("ActivateSession", "s", system.session)
    unlocks_by_gesture(app, webcam)
