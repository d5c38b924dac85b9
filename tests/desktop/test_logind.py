"""Sleep, user switching, and the lockers that lean on a real logind."""

import os
import signal
from contextlib import contextmanager, suppress
from unittest import mock

import pytest

from bananalock.desktop.detect import KeepAwake, find_session
from bananalock.desktop.linux import processes
from bananalock.desktop.protocols import DesktopError, LockerReport, SessionEvent
from tests import lab
from tests.desktop.parts import (
    LOCKED,
    UNKNOWN,
    UNLOCKED,
    accepting_any_password,
    hung,
    keyboard_is_grabbed,
    last_report,
    needs_root,
    reports,
    unanswering,
)

pytestmark = [pytest.mark.slow, needs_root]


@pytest.fixture
def followed(system, closed):
    def follow():
        session, events = closed(find_session()), []
        session.watch(events.append)
        lab.wait_until(system.inhibitors, "the delay")
        return session, events

    return follow


def test_every_sleep_waits_until_we_are_ready(system, followed):
    session, events = followed()
    for _ in range(2):
        session.ready_to_sleep()  # out of turn, so it must give nothing up
        assert system.inhibitors() == [("sleep", "delay")]
        system.ask("Suspend", "b", False)
        reports(events, SessionEvent.SLEEPING)
        assert system.suspends.empty()
        session.ready_to_sleep()
        system.suspends.get(timeout=lab.PATIENCE_S)
        reports(events, SessionEvent.SLEEPING, SessionEvent.AWAKE)
        events.clear()
    session.close()
    lab.wait_until(lambda: not system.inhibitors())


def test_a_locker_that_we_start_does_not_delay_sleep(system, followed, watched):
    session, events = followed()
    system.ask("Suspend", "b", False)
    reports(events, SessionEvent.SLEEPING)
    watched("i3lock")[0].lock("")
    session.ready_to_sleep()
    system.suspends.get(timeout=lab.PATIENCE_S)


@pytest.mark.parametrize("session_id", ["ours", "stale", None])
def test_follows_user_switching(system, followed, monkeypatch, session_id):
    if session_id != "ours":
        monkeypatch.delenv("XDG_SESSION_ID")
    if session_id == "stale":
        monkeypatch.setenv("XDG_SESSION_ID", "c999")
    _, events = followed()
    system.ask("ActivateSession", "s", system.log_in())
    reports(events, SessionEvent.INACTIVE)
    system.ask("ActivateSession", "s", system.session)
    reports(events, SessionEvent.INACTIVE, SessionEvent.ACTIVE)


def test_says_at_once_that_the_session_is_inactive(system, followed):
    system.ask("ActivateSession", "s", system.log_in())
    reports(followed()[1], SessionEvent.INACTIVE)


def test_recovers_from_a_restart_of_logind(system, followed):
    session, events = followed()
    system.logind.kill()
    system.logind.wait()
    system.start_logind()
    lab.wait_until(lambda: len(system.inhibitors()) == 1)
    system.ask("Suspend", "b", False)
    lab.wait_until(lambda: SessionEvent.SLEEPING in events)
    session.ready_to_sleep()
    last_report(events, SessionEvent.AWAKE)


def test_keeping_awake_holds_an_idle_inhibitor(system, closed):
    awake = closed(KeepAwake())
    awake.hold(True)
    assert lab.wait_until(system.inhibitors) == [("idle", "block")]
    awake.hold(False)
    lab.wait_until(lambda: not system.inhibitors())


@pytest.mark.parametrize("choice", ["mate", "i3lock"])
def test_never_unlocks_an_inactive_session(system, mate_screensaver, watched, choice):
    locker, seen = watched(choice)
    locker.lock("")
    reports(seen, LOCKED)
    system.ask("ActivateSession", "s", system.log_in())
    with pytest.raises(DesktopError, match="Another session"):
        locker.unlock()
    assert locker.state() is LOCKED
    system.ask("ActivateSession", "s", system.session)
    locker.unlock()


def test_does_not_unlock_while_logind_cannot_say_whose_turn_it_is(system, mate_screensaver, watched):
    locker, _ = watched()
    locker.lock("")
    with unanswering(system.logind.pid), pytest.raises(DesktopError):
        locker.unlock()
    assert lab.mate_is_active(mate_screensaver)


@contextmanager
def xss_lock(system, wrap=lambda env, command: command):
    command = ["xss-lock", "--session", system.session, "--", "i3lock", "--nofork"]
    with lab.running(wrap(system.env, command), system.env) as daemon:
        lab.wait_until(lambda: daemon.pid in (pid for *_, pid in system.ask("ListInhibitors")[0]), "xss-lock")
        yield daemon


def lock_once_heard(locker):
    """xss-lock gives no sign when it begins to listen, and misses a request that comes sooner."""

    def locked():
        with mock.patch("bananalock.desktop.locker.CONFIRM_TIMEOUT_S", 2), suppress(DesktopError):
            locker.lock("")
            return True

    lab.wait_until(locked, "xss-lock to lock")


def test_xss_lock_locks_unlocks_and_takes_the_password(system, watched):
    with xss_lock(system, accepting_any_password):
        locker, seen = watched()
        assert locker.name == "xss-lock"
        lock_once_heard(locker)
        lab.wait_until(keyboard_is_grabbed)
        locker.unlock()
        reports(seen, LOCKED, UNLOCKED)
        seen.clear()
        lab.wait_until(lambda: not keyboard_is_grabbed())
        system.ask("LockSession", "s", system.session)
        reports(seen, LOCKED)
        lab.wait_until(keyboard_is_grabbed)
        lab.xdotool(system.env, "key", "a", "Return")
        reports(seen, LOCKED, UNLOCKED)


def test_one_process_that_two_lockers_watch_needs_one_unlock(system, installed, chained, monkeypatch):
    with xss_lock(system) as daemon:
        installed("i3lock")
        chain, seen = chained()
        with hung(daemon.pid):
            chain.refresh()  # attaches i3lock as the fallback
        lab.wait_until(lambda: chain.healthy)
        lab.wait_until(lambda: system.ask("LockSession", "s", system.session) or seen[1:], "xss-lock to lock")
        lab.wait_until(lambda: len(chain._tracker.holders) == 2 and keyboard_is_grabbed())
        tracker = chain._tracker
        first, _ = tracker.holders = tuple(sorted(tracker.holders, key=lambda one: one.name == "i3lock"))

        def return_late(unlock=first.unlock):
            unlock()
            lab.wait_until(lambda: not tracker.holders, "the other watcher to notice")

        monkeypatch.setattr(first, "unlock", return_late)
        chain.unlock()
        assert seen == [LockerReport.UNLOCKED, LockerReport.LOCKED, LockerReport.UNLOCKED]


def test_a_hung_logind_does_not_prevent_locking(system, installed, chained):
    installed("i3lock")
    with unanswering(system.logind.pid):
        chained()[0].lock("")
    assert keyboard_is_grabbed()


def test_xss_lock_dying_while_locked_is_no_password(system, watched):
    with xss_lock(system):
        locker, seen = watched()
        lock_once_heard(locker)
    reports(seen, LOCKED, UNKNOWN)
    with xss_lock(system):
        assert locker.state() is UNKNOWN
        lock_once_heard(locker)
        locker.unlock()
        reports(seen, LOCKED, UNKNOWN, LOCKED, UNLOCKED)


@pytest.mark.skipif(
    tuple(map(int, os.uname().release.split(".")[:2])) < (6, 15),
    reason="older kernels forget how someone else's child ended",
)
def test_xss_locks_locker_dying_is_no_password(system, watched):
    with xss_lock(system):
        locker, seen = watched()
        lock_once_heard(locker)
        os.kill(processes.named("i3lock").pid, signal.SIGKILL)
        reports(seen, LOCKED, UNKNOWN)
