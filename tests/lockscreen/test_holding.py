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
from bananalock.desktop.builtin.protocol import Cue, HandOver, Scene, Thumbnail, Unlock, decode, encode
from bananalock.desktop.detect import find_locker
from bananalock.desktop.protocols import DesktopError, LockState
from tests import lab
from tests.lockscreen.parts import REFUSAL_COLOUR, kill_the_screen, screens

LOCKED, UNLOCKED, UNKNOWN = LockState
slow = pytest.mark.slow


def test_nothing_gets_past_it_until_the_app_unlocks_it(desk, bystander, watched):
    locker, seen = watched("builtin")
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
    assert UNLOCKED not in seen

    lab.wait_until(lambda: locker.state() is LOCKED)
    locker.unlock()
    assert seen[-1] is UNLOCKED
    lab.wait_until(lambda: bystander.exposed() and not screens())
    lab.xdotool(desk, "click", 1)
    lab.wait_until(bystander.reached)


def test_a_killed_screen_comes_back_and_still_obeys_its_app(desk, bystander, watched, monkeypatch):
    monkeypatch.setattr(builtin, "CONFIRM_WITHIN_S", 0.5)

    def unlocked():
        # It drops the message while it is still looking for a locker to hand over to.
        with suppress(DesktopError):
            locker.unlock()
        return seen[-1] is UNLOCKED

    locker, seen = watched("builtin")
    locker.lock("")
    kill_the_screen()
    lab.wait_until(lambda: len(screens()) == 2 and not bystander.exposed())
    assert UNLOCKED not in seen
    lab.wait_until(unlocked, "it to unlock")


def test_a_killed_standby_is_replaced(desk, watched):
    watched("builtin")[0].lock("")
    standby = lab.wait_until(lambda: screens()[1:])[0]
    os.kill(standby.pid, signal.SIGKILL)
    lab.wait_until(lambda: [process for process in screens()[1:] if process.pid != standby.pid])


def test_the_death_of_both_processes_is_no_unlock(desk, watched):
    locker, seen = watched("builtin")
    locker.lock("")
    lab.wait_until(lambda: len(screens()) == 2)
    os.kill(screens()[1].pid, signal.SIGSTOP)
    for process in screens():
        os.kill(process.pid, signal.SIGKILL)
    lab.wait_until(lambda: seen[-1] is UNKNOWN)
    locker.lock("")
    assert seen == [LOCKED, UNKNOWN, LOCKED]


@slow
def test_it_outlives_its_app_and_only_that_app_could_unlock_it(desk, bystander, watched, monkeypatch):
    monkeypatch.setattr(builtin, "CONFIRM_WITHIN_S", 0.5)
    code = "from bananalock.desktop.detect import *; find_locker('builtin').lock(''); print('up'); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with lab.running([sys.executable, "-u", "-c", code], os.environ, **pipes) as app:
        lab.first_line(app)
        app.kill()
    for _ in range(2):
        kill_the_screen()
        lab.wait_until(lambda: len(screens()) == 2 and not bystander.exposed())
    locker, seen = watched("builtin")
    assert locker.state() is LOCKED
    with pytest.raises(DesktopError, match="Type your password"):
        locker.unlock()
    assert bystander.shut_out() and not seen


@slow
def test_an_unlock_that_is_read_late_is_ignored(desk, bystander, watched, monkeypatch):
    monkeypatch.setattr(builtin, "UNLOCK_WITHIN_S", 0.25)
    monkeypatch.setattr(builtin, "CONFIRM_WITHIN_S", 0.5)
    locker, seen = watched("builtin")
    locker.lock("")
    os.kill(pid := screens()[0].pid, signal.SIGSTOP)
    with pytest.raises(DesktopError):
        locker.unlock()
    os.kill(pid, signal.SIGCONT)
    locker.show(Scene(Cue.REFUSED))
    lab.wait_until(lambda: bystander.sees(REFUSAL_COLOUR), "the next message to be read")
    assert bystander.shut_out() and UNLOCKED not in seen


@slow
def test_it_does_not_claim_a_screen_that_it_cannot_grab(desk, bystander, watched, monkeypatch):
    locker, seen = watched("builtin")
    bystander.root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
    monkeypatch.setattr(builtin, "LOCK_WITHIN_S", 3)
    with pytest.raises(DesktopError, match="could not lock the screen"):
        locker.lock("")
    bystander.display.ungrab_keyboard(X.CurrentTime)
    bystander.display.sync()
    lab.wait_until(lambda: seen == [LOCKED])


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
    with pytest.raises(DesktopError, match="does not work on Wayland"):
        find_locker("builtin")


def test_it_loads_neither_numpy_nor_a_vision_library():
    code = (
        "import sys, bananalock.lockscreen.__main__; print({'numpy', 'dlib', 'onnxruntime'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "message",
    [Scene(landed=1, prompt="eyes-shut"), Thumbnail(b"\n\xff", True), Unlock(clock.now()), HandOver()],
    ids=lambda message: type(message).__name__,
)
def test_a_message_is_read_whole_or_not_at_all(message):
    line = encode(message)
    assert decode(line) == message
    assert not any(decode(line[cut:]) for cut in range(1, len(line)))
