"""The real app on a desktop that fails it."""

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
from tests.desktop.parts import hung, keyboard_is_grabbed, needs_root
from tests.scenarios.rig import unlocks_by_gesture

pytestmark = pytest.mark.slow


def locker_pid():
    return lab.owner_pid(os.environ, lab.MATE.bus_name)


def test_a_locker_that_goes_while_guarding_is_missed_and_taken_up_again(session_bus, xvfb, start):
    with lab.mate_screensaver(xvfb):
        app = start("--set", "locker=mate")
        app.is_well()
    app.complains("mate-screensaver")
    with lab.mate_screensaver(xvfb):
        app.is_well()


@pytest.mark.parametrize("when", ["open", "locked"])
@pytest.mark.parametrize("victim", [lab.MATE.bus_name, "org.freedesktop.DBus"], ids=["locker", "bus"])
def test_the_next_locker_takes_over_from_one_that_dies(app, webcam, victim, when):
    pid, mate = lab.owner_pid(os.environ, victim), locker_pid()
    webcam.show("empty")
    if when == "locked":
        app.reaches("locked")
    os.kill(pid, signal.SIGKILL)
    app.logs("lock", "absent" if when == "open" else "locker-lost")
    if when == "locked" and pid != mate:  # it outlives the bus, and goes on holding the screen
        assert keyboard_is_grabbed()
        os.kill(mate, signal.SIGKILL)
    app.reaches("locked")
    assert keyboard_is_grabbed()
    assert app.run("quit").returncode == 1
    webcam.show("gesture")
    app.reaches("guarding")
    assert not keyboard_is_grabbed()
    assert ("password", "password") not in app.log()


def test_a_locker_found_locked_late_needs_the_password(mate_screensaver, webcam, start):
    lab.lock_mate(mate_screensaver)
    webcam.show("empty")
    with hung(locker_pid()):
        app = start()
        app.complains("does not answer")
    assert app.reaches("locked", "password-needed")["reason"] == "started-locked"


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
def test_switching_user_locks_and_nothing_is_watched_until_we_are_back(system, app, webcam):
    system.ask("ActivateSession", "s", system.log_in())
    assert app.reaches("locked")["reason"] == "switched"
    app.frees(webcam)
    webcam.show("gesture")
    app.stays("locked", seconds=5)
    assert not webcam.held()
    system.ask("ActivateSession", "s", system.session)
    unlocks_by_gesture(app, webcam)
