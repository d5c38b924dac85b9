"""Idleness, blanking and waking on a real X server."""

import time
from contextlib import closing

import pytest
from Xlib import X
from Xlib.display import Display
from Xlib.ext import res, screensaver

from bananalock.desktop.detect import KeepAwake, find_announcer, find_idleness, find_session
from bananalock.desktop.linux import x11
from bananalock.desktop.linux.notify import notify
from bananalock.desktop.linux.wake import wake_display
from tests import lab
from tests.desktop.parts import LOCKED, needs_root, notices_input


@pytest.fixture
def display(xvfb):
    with closing(Display()) as connection:
        yield connection


def is_blank(display):
    return display.screen().root.screensaver_query_info().state == screensaver.StateOn


def test_a_program_that_leaves_while_suspensions_are_listed_is_passed_over(xvfb, monkeypatch):
    leaver, list_clients = Display(), res.query_client_ids

    def list_then_leave(display, specs):
        clients = list_clients(display, specs)
        leaver.close()
        lab.wait_until(lambda: len(list_clients(display, specs).ids) < len(clients.ids))
        return clients

    monkeypatch.setattr(res, "query_client_ids", list_then_leave)
    assert not x11.suspended_by_another_program()


def test_notices_keys(xvfb, closed):
    notices_input(closed(find_idleness()), lambda: lab.xdotool(xvfb, "key", "a"))


def test_notices_the_mouse_behind_a_lockers_grab(xvfb, closed, watched):
    watched("i3lock")[0].lock("")
    touches = []
    closed(find_idleness()).on_next_input(lambda: touches.append(None))
    lab.xdotool(xvfb, "mousemove_relative", 5, 5)
    lab.wait_until(lambda: touches)


def test_follows_a_display_that_goes_and_returns(env, closed, monkeypatch):
    with lab.xvfb(env) as first:
        monkeypatch.setenv("DISPLAY", first["DISPLAY"])
        idleness = closed(find_idleness())
        assert idleness.seconds() is not None
        monkeypatch.delenv("DISPLAY")  # another test may get that number next
    lab.wait_until(lambda: idleness.seconds() is None)
    with lab.xvfb(env) as second:
        monkeypatch.setenv("DISPLAY", second["DISPLAY"])
        lab.wait_until(lambda: idleness.seconds() is not None)


def test_keeping_awake_stops_blanking_and_is_not_input(display, closed):
    idleness, awake = closed(find_idleness()), closed(KeepAwake())
    began = time.monotonic()
    awake.hold(True)
    awake.hold(True)
    display.set_screen_saver(1, 0, X.PreferBlanking, X.AllowExposures)

    def stays_lit():
        display.force_screen_saver(X.ScreenSaverReset)
        display.sync()
        time.sleep(2)
        return not is_blank(display)

    lab.wait_until(stays_lit)  # holding starts in the background
    awake.hold(False)
    lab.wait_until(lambda: is_blank(display))
    assert time.monotonic() - began <= idleness.seconds()


def test_unlocking_wakes_the_display(display, watched):
    locker, _ = watched("i3lock")
    locker.lock("")
    display.force_screen_saver(X.ScreenSaverActive)
    assert is_blank(display)
    locker.unlock()
    assert not is_blank(display)


def test_waking_a_locked_display_is_not_input(display, closed, watched):
    locker, _ = watched("i3lock")
    locker.lock("")
    idleness, touches = closed(find_idleness()), []
    idleness.on_next_input(lambda: touches.append(None))
    display.force_screen_saver(X.ScreenSaverActive)
    assert is_blank(display)
    began = time.monotonic()
    closed(find_announcer()).wake_display()
    lab.wait_until(lambda: not is_blank(display))
    assert time.monotonic() - began <= idleness.seconds()
    assert (locker.state(), touches) == (LOCKED, [])


@needs_root
@pytest.mark.slow
def test_waking_does_not_dismiss_a_mate_that_any_key_would(xvfb, session_bus):
    with lab.service(["mate-screensaver", "--no-daemon"], xvfb, lab.MATE.bus_name):  # root needs no password
        lab.mate_is_active(xvfb)
        lab.lock_mate(xvfb)
        for _ in range(20):
            wake_display()
            assert lab.mate_is_active(xvfb)
        lab.wait_until(lambda: lab.xdotool(xvfb, "key", "space") or not lab.mate_is_active(xvfb))


def test_keeping_awake_inhibits_mate(mate_screensaver, closed):
    awake = closed(KeepAwake())
    awake.hold(True)
    lab.wait_until(lambda: lab.call(mate_screensaver, lab.MATE, "GetInhibitors")[0])
    awake.hold(False)
    lab.wait_until(lambda: not lab.call(mate_screensaver, lab.MATE, "GetInhibitors")[0])


def test_with_no_desktop_everything_does_nothing(closed):
    idleness, session = closed(find_idleness()), closed(find_session())
    idleness.on_next_input(pytest.fail)
    session.watch(pytest.fail)
    session.ready_to_sleep()
    closed(KeepAwake()).hold(True)
    assert idleness.seconds() is None
    assert not notify("Title", "Body")
