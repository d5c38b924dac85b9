"""The built-in screen in a LockerChain: as the last resort, and handing over to the system's locker."""

import os
import shutil
import signal

import pytest
from Xlib import X

from bananalock.desktop.builtin import locker as builtin
from bananalock.desktop.linux import lockers, processes
from bananalock.desktop.protocols import DesktopError, LockerReport
from tests import lab
from tests.desktop.parts import hung, reports
from tests.lockscreen.parts import kill_the_screen, screens

LOCKED, FOUND_LOCKED, UNLOCKED, DISMISSED, LOST = LockerReport

pytestmark = pytest.mark.slow


@pytest.fixture
def i3lock(desk, tmp_path):
    (tmp_path / "i3lock").symlink_to(shutil.which("i3lock", path=desk["PATH"]))


def test_it_is_the_last_resort_when_the_desktops_locker_is_killed(mate, bystander, chained):
    chain, seen = chained()
    assert chain.builtin is None
    os.kill(lab.owner_pid(mate, lab.MATE.bus_name), signal.SIGKILL)
    chain.lock("")
    assert bystander.shut_out() and chain.builtin.showing and builtin.NAME in chain.problem
    chain.unlock()
    assert seen == [UNLOCKED, LOCKED, UNLOCKED]


def test_a_locker_that_hangs_while_locked_stays_locked_and_needs_one_unlock(
    mate, i3lock, bystander, chained, monkeypatch
):
    monkeypatch.setattr(builtin, "LOCK_WITHIN_S", 2)
    chain, seen = chained()
    chain.lock("")
    lab.wait_until(bystander.shut_out)
    with hung(lab.owner_pid(mate, lab.MATE.bus_name)):
        for _ in range(2):
            with pytest.raises(DesktopError, match="mate-screensaver does not answer"):
                chain.lock("")
            chain.refresh()
            assert bystander.shut_out() and len(screens()) <= 2
            assert len(list(processes.find(lambda process: process.name == "i3lock"))) <= 1
    lab.wait_until(lambda: not screens() and not processes.named("i3lock"), "the fallbacks to go")
    assert bystander.shut_out() and seen == [UNLOCKED, LOCKED, LOST, LOCKED]
    chain.unlock()
    lab.wait_until(bystander.exposed)
    assert seen == [UNLOCKED, LOCKED, LOST, LOCKED, UNLOCKED]


def test_a_screen_that_waits_for_a_menu_to_close_is_still_followed(
    desk, i3lock, bystander, chained, monkeypatch
):
    """It must not start an i3lock meanwhile, which would pass for a lock until it gave up."""
    monkeypatch.setattr(builtin, "LOCK_WITHIN_S", 5)
    chain, seen = chained()
    bystander.root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
    with pytest.raises(DesktopError, match="Close any open menu"):
        chain.lock("")
    chain.refresh()
    assert seen == [UNLOCKED]
    bystander.display.ungrab_keyboard(X.CurrentTime)
    bystander.display.sync()
    reports(seen, UNLOCKED, LOCKED)
    chain.unlock()


def test_the_systems_locker_takes_over_from_one_that_dies(mate, chained):
    chain, seen = chained("builtin")
    chain.lock("")
    assert chain.builtin.showing and not lab.mate_is_active(mate)
    kill_the_screen()
    lab.wait_until(lambda: lab.mate_is_active(mate) and not screens())
    lab.wait_until(lambda: chain.builtin is None, "the app to hear of it")
    lab.unlock_mate(mate)
    lab.wait_until(lambda: seen[-1] is UNLOCKED and len(seen) > 1)
    assert seen == [UNLOCKED, LOCKED, UNLOCKED] and chain.builtin


def test_auto_uses_it_until_the_desktops_own_locker_is_there(desk, add, chained):
    add(lab.session_bus)
    chain, seen = chained()
    assert chain.builtin and chain.healthy
    add(lab.mate_screensaver)
    chain.lock("")
    assert lab.mate_is_active(desk) and not screens() and chain.builtin is None
    chain.unlock()
    assert seen == [UNLOCKED, LOCKED, UNLOCKED]


@pytest.mark.parametrize("cause", ["Use password", "time", "sleep", "sleep while open"])
def test_a_temporary_screen_hands_over_to_the_system(mate, chained, monkeypatch, cause):
    """As on Windows and macOS: Qt alone, and no PAM."""
    monkeypatch.setattr(
        lockers, "_builtin", lambda: builtin.BuiltinLocker(time_limit_s=4 if cause == "time" else 600)
    )
    chain, seen = chained("builtin")
    if cause != "sleep while open":
        chain.lock("")
    if cause == "Use password":
        lab.xdotool(mate, "key", "Return")
    elif cause != "time":
        chain.before_sleep()
        assert lab.mate_is_active(mate)
    lab.wait_until(lambda: lab.mate_is_active(mate) and not screens() and chain.builtin is None)
    assert seen == [UNLOCKED, LOCKED]
