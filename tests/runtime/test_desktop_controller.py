"""What the guard hears from a real locker."""

import threading
from contextlib import closing

from bananalock import clock
from bananalock.desktop.linux import lockers
from bananalock.desktop.protocols import LockerReport
from bananalock.runtime import desktop_controller
from bananalock.runtime.desktop_controller import UNLOCK_WITHIN_S, DesktopController
from bananalock.session.events import Failure
from bananalock.settings.schema import DEFAULTS
from tests import lab


def test_a_slow_unlock_is_not_reported_after_the_next_lock(mate_screensaver, monkeypatch):
    """It would pass for the password."""
    heard, waking, woken = [], threading.Event(), threading.Event()
    monkeypatch.setattr(lockers, "wake_display", lambda: (waking.set(), woken.wait(lab.PATIENCE_S)))
    with closing(DesktopController(DEFAULTS, heard.append)) as desktop:
        lab.lock_mate(mate_screensaver)
        # The watcher answers a lock with a Lock of its own, which must not overtake the unlock.
        lab.wait_until(lambda: heard[-1] is LockerReport.LOCKED)
        desktop.unlock(clock.now() + lab.PATIENCE_S)
        lab.wait_until(lambda: waking.is_set() and heard[-1] is LockerReport.UNLOCKED)
        lab.lock_mate(mate_screensaver)
        lab.wait_until(lambda: heard[-1] is LockerReport.LOCKED)
        woken.set()
    assert heard[-1] is LockerReport.LOCKED


def test_an_unlock_that_has_waited_is_dropped(mate_screensaver):
    heard = []
    with closing(DesktopController(DEFAULTS, heard.append)) as desktop:
        lab.lock_mate(mate_screensaver)
        desktop.unlock(clock.now() - 2 * UNLOCK_WITHIN_S)
    assert Failure.UNLOCK in heard
    assert lab.mate_is_active(mate_screensaver)


def test_a_call_that_spans_a_sleep_is_not_stuck(monkeypatch):
    began, woken = threading.Event(), threading.Event()
    with closing(DesktopController(DEFAULTS, lambda event: None)) as desktop:
        desktop.allow_sleep(lambda: (began.set(), woken.wait(lab.PATIENCE_S)))
        assert began.wait(lab.PATIENCE_S)
        an_hour_later = clock.now() + 3600
        monkeypatch.setattr(clock, "now", lambda: an_hour_later)
        stuck_after_sleep = desktop.stuck
        monkeypatch.setattr(desktop_controller, "STUCK_AFTER_S", 0.0)
        stuck_in_the_end = desktop.stuck
        woken.set()
    assert (stuck_after_sleep, stuck_in_the_end) == (False, True)
