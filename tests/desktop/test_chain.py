"""Falling back from a real mate-screensaver to a real i3lock, and going back."""

import os
import signal
import threading
from unittest import mock

import pytest

from bananalock import clock
from bananalock.desktop import locker
from bananalock.desktop.linux import lockers, processes, programs
from bananalock.desktop.protocols import DesktopError, LockerReport
from tests import lab
from tests.desktop.parts import keyboard_is_grabbed, reports, unanswering

LOCKED, FOUND_LOCKED, UNLOCKED, DISMISSED, LOST = LockerReport


@pytest.fixture
def i3lock(installed):
    """The only locker program that is installed."""
    return installed("i3lock")


def mate_pid(env):
    return lab.owner_pid(env, lab.MATE.bus_name)


def test_a_working_locker_is_the_only_one_used(mate_screensaver, i3lock, chained):
    chain, seen = chained()
    assert seen == [UNLOCKED]
    assert (chain.ready, chain.healthy, chain.can_unlock) == (True, True, True)
    assert (chain.builtin, chain.problem) == (None, None)
    for _ in range(2):
        chain.lock("")
        chain.refresh()
        assert seen == [UNLOCKED, LOCKED]
    assert lab.mate_is_active(mate_screensaver) and not processes.named("i3lock")
    chain.unlock()
    chain.unlock()
    assert seen == [UNLOCKED, LOCKED, UNLOCKED]
    chain.lock("")
    chain.close()
    assert lab.mate_is_active(mate_screensaver)


@pytest.mark.parametrize(
    ("choice", "victim"),
    [("auto", lab.MATE.bus_name), ("mate", "org.freedesktop.DBus")],
    ids=["locker", "bus"],
)
def test_the_next_locker_locks_an_open_desk_after_a_kill(mate_screensaver, i3lock, chained, choice, victim):
    chain, seen = chained(choice)
    os.kill(lab.owner_pid(mate_screensaver, victim), signal.SIGKILL)
    chain.lock("")
    assert processes.named("i3lock") and keyboard_is_grabbed()
    assert chain.ready and not chain.healthy and "i3lock is used" in chain.problem
    chain.unlock()
    assert seen == [UNLOCKED, LOCKED, UNLOCKED]


def test_a_hung_locker_is_left_no_lock_to_obey_later(mate_screensaver, i3lock, chained):
    chain, seen = chained()
    with unanswering(mate_pid(mate_screensaver)):
        chain.lock("")
        assert keyboard_is_grabbed() and "mate-screensaver does not answer" in chain.problem
        chain.unlock()
    lab.wait_until(lambda: chain.healthy)
    assert not lab.mate_is_active(mate_screensaver)
    assert (seen, chain.problem) == ([UNLOCKED, LOCKED, UNLOCKED], None)


def test_a_locker_that_dies_while_locked_is_replaced_until_it_is_back(xvfb, session_bus, i3lock, chained):
    with lab.mate_screensaver(xvfb):
        chain, seen = chained()
        chain.lock("")
        os.kill(mate_pid(xvfb), signal.SIGKILL)
        reports(seen, UNLOCKED, LOCKED, LOST)
    with pytest.raises(DesktopError, match="has closed"):
        chain.unlock()
    chain.lock("")
    with lab.mate_screensaver(xvfb):
        lab.wait_until(lambda: chain.healthy)
        chain.refresh()
        chain.lock("")
        assert not lab.mate_is_active(xvfb)
        chain.unlock()
        assert seen == [UNLOCKED, LOCKED, LOST, LOCKED, UNLOCKED]
        threads = threading.active_count()
        chain.refresh()
        assert threading.active_count() == threads - 1  # the one that watched i3lock
        chain.lock("")
        assert lab.mate_is_active(xvfb) and seen[-1] is LOCKED


def test_the_users_own_lock_is_noticed_while_a_fallback_is_attached(xvfb, session_bus, i3lock, chained):
    chain, seen = chained("mate")
    assert chain.ready and not chain.healthy
    assert "mate-screensaver is not running" in chain.problem and "i3lock is used" in chain.problem
    with lab.mate_screensaver(xvfb):
        lab.wait_until(lambda: chain.healthy)
        lab.lock_mate(xvfb)
        reports(seen, UNLOCKED, LOCKED)
        lab.unlock_mate(xvfb)
        reports(seen, UNLOCKED, LOCKED, UNLOCKED)


def test_refreshing_notices_a_hang_and_attaches_a_fallback(mate_screensaver, i3lock, chained):
    chain, seen = chained()
    with unanswering(mate_pid(mate_screensaver)):
        chain.refresh()
        assert chain.ready and not chain.healthy and "i3lock is used" in chain.problem
    assert seen == [UNLOCKED]


def test_a_lock_that_a_fallback_holds_is_found_by_the_next_run(mate_screensaver, i3lock, chained):
    with lab.running(["i3lock", "--nofork"], mate_screensaver):
        lab.wait_until(lambda: (found := processes.named("i3lock")) and found.age_s > 1)
        chain, seen = chained()
        assert seen == [FOUND_LOCKED]
        chain.lock("")
        assert seen == [FOUND_LOCKED, LOCKED] and not lab.mate_is_active(mate_screensaver)
        chain.unlock()
        assert seen == [FOUND_LOCKED, LOCKED, UNLOCKED]


def test_a_locker_that_first_answers_locked_is_found_locked(mate_screensaver, i3lock, chained):
    lab.lock_mate(mate_screensaver)
    with unanswering(mate_pid(mate_screensaver)):
        _, seen = chained()
    reports(seen, UNLOCKED, FOUND_LOCKED)


def test_a_lock_that_was_followed_is_picked_up_after_a_hang(mate_screensaver, i3lock, chained, short_replies):
    chain, seen = chained()
    chain.lock("")
    with unanswering(mate_pid(mate_screensaver)), pytest.raises(DesktopError):
        chain.unlock()
    reports(seen, UNLOCKED, LOCKED, LOST, LOCKED)


def test_a_slow_unlock_is_not_reported_after_the_next_lock(mate_screensaver, chained):
    def lock_while_waking():
        lab.lock_mate(mate_screensaver)
        reports(seen, UNLOCKED, LOCKED, UNLOCKED, LOCKED)

    with mock.patch.object(lockers, "wake_display", lock_while_waking):
        chain, seen = chained()
    chain.lock("")
    chain.unlock()
    assert seen == [UNLOCKED, LOCKED, UNLOCKED, LOCKED]


def test_a_command_that_fails_is_passed_over_at_once(xvfb, installed, chained, monkeypatch):
    monkeypatch.setattr(programs, "SETTLE_S", lab.PATIENCE_S)
    installed("i3lock", "false")
    chain, seen = chained("command", ["false"])
    began = clock.now()
    chain.lock("")
    assert clock.now() - began < locker.CONFIRM_TIMEOUT_S
    assert seen == [UNLOCKED, LOCKED] and "false did not lock" in chain.problem


def test_with_no_locker_at_all_it_says_so_and_takes_one_that_comes(add, chained):
    chain, seen = chained()
    assert (seen, chain.ready, chain.can_unlock) == ([LOST], False, False)
    with pytest.raises(DesktopError, match="No screen locker was found"):
        chain.lock("")
    add(lab.xvfb)
    chain.refresh()
    assert (seen, chain.healthy, chain.problem) == ([LOST], True, None)


def test_budgie_does_not_wait_for_gnome_shell(xvfb, session_bus, i3lock, chained, monkeypatch):
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "Budgie:GNOME")
    chain, _ = chained()
    assert (chain.healthy, chain.problem) == (True, None)
