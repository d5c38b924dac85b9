"""A real mate-screensaver with no logind."""

import os
import signal
from pathlib import Path

import pytest

from bananalock.desktop.detect import find_idleness, find_locker
from bananalock.desktop.protocols import DesktopError
from tests import lab
from tests.desktop.parts import LOCKED, UNKNOWN, UNLOCKED, last_report, reports, unanswering


def test_locks_and_unlocks(mate_screensaver, watched):
    locker, seen = watched()
    assert (locker.name, locker.can_unlock, locker.state()) == ("mate-screensaver", True, UNLOCKED)
    locker.lock("Look at the camera")
    assert lab.mate_is_active(mate_screensaver)
    locker.lock("A second lock changes nothing")
    locker.unlock()
    assert not lab.mate_is_active(mate_screensaver)
    reports(seen, LOCKED, UNLOCKED)


def test_unlocking_types_nothing(mate_screensaver, watched, closed):
    locker, seen = watched()
    touches = []
    closed(find_idleness()).on_next_input(lambda: touches.append(None))
    locker.lock("")
    reports(seen, LOCKED)
    locker.unlock()
    assert touches == []


def test_follows_the_user_and_leaves_the_screen_locked_on_closing(mate_screensaver, watched):
    locker, seen = watched("mate")
    lab.lock_mate(mate_screensaver)
    reports(seen, LOCKED)
    lab.unlock_mate(mate_screensaver)
    reports(seen, LOCKED, UNLOCKED)
    locker.lock("")
    locker.close()
    assert lab.mate_is_active(mate_screensaver)


def test_a_key_cannot_pass_for_the_password_on_a_merely_blank_screen(mate_screensaver, watched):
    _, seen = watched()
    lab.call(mate_screensaver, lab.MATE, "SetActive", "b", True)
    reports(seen, LOCKED)

    def asks_for_password():
        assert lab.mate_is_active(mate_screensaver)  # its answer also shows that it has had our Lock
        lab.xdotool(mate_screensaver, "key", "space")
        return lab.xdotool(mate_screensaver, "search", "--class", "mate-screensaver-dialog")

    lab.wait_until(asks_for_password)
    assert lab.mate_is_active(mate_screensaver)
    assert seen == [LOCKED]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_restarted_locker_is_no_password(xvfb, session_bus, watched, ending):
    with lab.mate_screensaver(xvfb):
        locker, seen = watched()
        locker.lock("")
        reports(seen, LOCKED)
        os.kill(lab.owner_pid(xvfb, lab.MATE.bus_name), ending)
        reports(seen, LOCKED, UNKNOWN)
    with lab.mate_screensaver(xvfb):
        assert locker.state() is UNKNOWN
        locker.lock("")
        reports(seen, LOCKED, UNKNOWN, LOCKED)
        lab.unlock_mate(xvfb)
        reports(seen, LOCKED, UNKNOWN, LOCKED, UNLOCKED)


def test_an_absent_locker_is_named_and_picked_up_on_its_return(xvfb, session_bus, watched, impatient):
    with pytest.raises(DesktopError, match="mate-screensaver is not running"):
        find_locker("mate")
    with lab.mate_screensaver(xvfb):
        locker, seen = watched()
    reports(seen, UNKNOWN)
    with pytest.raises(DesktopError, match="not running"):
        locker.lock("")
    with lab.mate_screensaver(xvfb):
        last_report(seen, UNLOCKED)


def test_a_hung_locker_is_left_no_unlock_to_obey_later(mate_screensaver, watched, short_replies):
    locker, seen = watched()
    locker.lock("")
    reports(seen, LOCKED)
    with unanswering(lab.owner_pid(mate_screensaver, lab.MATE.bus_name)):
        assert locker.state() is UNKNOWN
        with pytest.raises(DesktopError, match="does not answer"):
            locker.unlock()
    reports(seen, LOCKED, UNKNOWN, LOCKED)
    assert lab.mate_is_active(mate_screensaver)


def test_a_hung_bus_is_unknown(mate_screensaver, watched):
    locker, seen = watched()
    with unanswering(lab.owner_pid(mate_screensaver, "org.freedesktop.DBus")):
        assert locker.state() is UNKNOWN
    reports(seen, UNKNOWN, UNLOCKED)


def test_recovers_from_a_lost_bus(xvfb, watched, monkeypatch):
    with lab.session_bus(xvfb) as env, lab.mate_screensaver(env):
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", env["DBUS_SESSION_BUS_ADDRESS"])
        locker, seen = watched()
        locker.lock("")
        reports(seen, LOCKED)
        os.kill(lab.owner_pid(env, "org.freedesktop.DBus"), signal.SIGKILL)
        reports(seen, LOCKED, UNKNOWN)
    with lab.session_bus(xvfb) as env, lab.mate_screensaver(env):
        assert locker.state() is UNKNOWN
        lab.lock_mate(env)
        reports(seen, LOCKED, UNKNOWN, LOCKED)


def test_a_lock_that_the_administrator_disabled_is_an_error(xvfb, session_bus, watched, impatient):
    settings = Path(xvfb["HOME"], ".config/glib-2.0/settings/keyfile")
    settings.parent.mkdir(parents=True)
    Path(xvfb["HOME"]).parent.chmod(0o711)
    settings.write_text("[org/mate/desktop/lockdown]\ndisable-lock-screen=true\n")
    with lab.mate_screensaver(xvfb | {"GSETTINGS_BACKEND": "keyfile"}):
        locker, _ = watched()
        with pytest.raises(DesktopError, match="disable-lock-screen"):
            locker.lock("")
