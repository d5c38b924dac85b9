"""The real lock screen under a real window manager."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from Xlib import X

from bananalock import clock
from bananalock.desktop.builtin import locker as builtin
from bananalock.desktop.builtin.protocol import HandOver, Lift, Scene, Thumbnail, decode, encode
from bananalock.desktop.detect import find_locker
from bananalock.desktop.protocols import DesktopError, LockState
from tests import lab
from tests.lockscreen.parts import kill_the_screen, screens

LOCKED, UNLOCKED, UNKNOWN = LockState
slow = pytest.mark.slow


def test_nothing_gets_past_it_until_the_app_lifts_it(desk, bystander, watched):
    locker, heard = watched("builtin")
    lab.wait_until(bystander.exposed)
    locker.lock("")
    lab.wait_until(bystander.shut_out)
    for action in ("key alt+Tab", "key alt+F4", "key Escape", "key super+d", "key a", "click 1", "click 3"):
        lab.xdotool(desk, "mousemove", 100, 100, *action.split())
        assert bystander.shut_out(), action
    for kind in ({"above": True}, {"unmanaged": True}):
        window = bystander.open(**kind)
        window.set_input_focus(X.RevertToParent, X.CurrentTime)
        lab.wait_until(bystander.shut_out)
        lab.xdotool(desk, "key", "a", "click", 1)
    assert not bystander.reached()
    assert UNLOCKED not in heard

    lab.wait_until(lambda: locker.state() is LOCKED)
    locker.unlock()
    assert heard[-1] is UNLOCKED
    lab.wait_until(lambda: bystander.exposed() and not screens())
    lab.xdotool(desk, "click", 1)
    lab.wait_until(bystander.reached)


def test_a_killed_screen_comes_back_and_still_obeys_its_app(desk, bystander, watched):
    def lifted():
        with suppress(DesktopError):  # it drops the order while it is still seeking a locker to hand over to
            locker.unlock()
        return heard[-1] is UNLOCKED

    locker, heard = watched("builtin")
    locker.lock("")
    kill_the_screen()
    lab.wait_until(lambda: len(screens()) == 2 and not bystander.exposed())
    assert UNLOCKED not in heard
    lab.wait_until(lifted, "it to lift")


def test_a_killed_spare_is_replaced(desk, watched):
    watched("builtin")[0].lock("")
    spare = lab.wait_until(lambda: screens()[1:])[0]
    os.kill(spare.pid, signal.SIGKILL)
    lab.wait_until(lambda: [process for process in screens()[1:] if process.pid != spare.pid])


def test_the_death_of_both_processes_is_no_unlock(desk, watched):
    locker, heard = watched("builtin")
    locker.lock("")
    lab.wait_until(lambda: len(screens()) == 2)
    os.kill(screens()[1].pid, signal.SIGSTOP)
    for process in screens():
        os.kill(process.pid, signal.SIGKILL)
    lab.wait_until(lambda: heard[-1] is UNKNOWN)
    locker.lock("")
    assert heard == [LOCKED, UNKNOWN, LOCKED]


@slow
def test_it_outlives_its_app_and_only_that_app_could_lift_it(desk, bystander, watched):
    code = "from bananalock.desktop.detect import *; find_locker('builtin').lock(''); print('up'); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with lab.running([sys.executable, "-u", "-c", code], os.environ, **pipes) as app:
        lab.first_line(app)
        app.kill()
    for _ in range(2):
        kill_the_screen()
        lab.wait_until(lambda: len(screens()) == 2 and not bystander.exposed())
    locker, heard = watched("builtin")
    assert locker.state() is LOCKED
    with pytest.raises(DesktopError, match="Type your password"):
        locker.unlock()
    assert bystander.shut_out() and not heard


@slow
def test_a_lift_that_is_read_late_is_ignored(desk, bystander, watched):
    locker, heard = watched("builtin")
    locker.lock("")
    os.kill(pid := screens()[0].pid, signal.SIGSTOP)
    with pytest.raises(DesktopError):
        locker.unlock()
    os.kill(pid, signal.SIGCONT)
    time.sleep(1)
    assert bystander.shut_out() and UNLOCKED not in heard


@slow
def test_it_does_not_claim_a_screen_that_it_cannot_grab(desk, bystander, watched, monkeypatch):
    locker, heard = watched("builtin")
    bystander.root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
    monkeypatch.setattr(builtin, "COVER_WITHIN_S", 3)
    with pytest.raises(DesktopError, match="could not take the screen"):
        locker.lock("")
    bystander.display.ungrab_keyboard(X.CurrentTime)
    bystander.display.sync()
    lab.wait_until(lambda: heard == [LOCKED])


@slow
def test_monitors_that_come_later_are_covered(desk, bystander, watched):
    def xrandr(*arguments):
        subprocess.run(["xrandr", *arguments], env=desk, check=True, capture_output=True)

    def covers():
        sizes = [
            (window.get_geometry(), window.get_attributes())
            for window in bystander.root.query_tree().children
        ]
        return {(g.x, g.width) for g, a in sizes if a.override_redirect and a.map_state and g.height == 768}

    xrandr("--setmonitor", "left", "600/160x768/200+0+0", "screen")
    watched("builtin")[0].lock("")
    lab.wait_until(lambda: not bystander.exposed())
    xrandr("--setmonitor", "right", "424/110x768/200+600+0", "none")
    lab.wait_until(lambda: covers() >= {(0, 600), (600, 424)}, "a window on each")
    assert not bystander.exposed()


@slow
def test_the_systems_locker_takes_over_from_one_that_loses_the_top(mate, bystander, watched):
    watched("builtin")[0].lock("")
    window = bystander.open(unmanaged=True)
    bystander.root.change_attributes(event_mask=X.SubstructureNotifyMask)
    deadline = time.monotonic() + lab.PATIENCE_S
    while screens():
        assert time.monotonic() < deadline
        for _ in range(500):
            window.raise_window()
            bystander.reached()
    assert lab.mate_is_active(mate)


def test_wayland_is_refused_with_the_reason(monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    with pytest.raises(DesktopError, match="a window cannot hold the screen"):
        find_locker("builtin")


def test_it_loads_no_vision_library():
    code = (
        "import sys, bananalock.lockscreen.__main__; print({'cv2', 'dlib', 'onnxruntime'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "order",
    [Scene(landed=("eyes-shut",)), Thumbnail(b"\n\xff", True), Lift(clock.now()), HandOver()],
    ids=lambda order: type(order).__name__,
)
def test_an_order_is_read_whole_or_not_at_all(order):
    line = encode(order)
    assert decode(line) == order
    assert not any(decode(line[cut:]) for cut in range(1, len(line)))
