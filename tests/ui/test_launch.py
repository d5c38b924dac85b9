"""The whole program, in a process of its own."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bananalock.demo import footage
from bananalock.errors import UserError
from bananalock.ui import libraries
from bananalock.ui.demo_window import DemoWindow
from tests import lab
from tests.footage_fixtures import bananalock, command_line
from tests.ui.parts import until

NO_CAMERA = ("--camera", "/dev/video-unplugged")
MENU_ROWS = ("state", "lock", "lock until password", "pause", "people", "settings", "log", "quit")


def state_of(home):
    answer = bananalock(home, "status", "--json")
    return json.loads(answer.stdout).get("state") if answer.returncode == 0 else None


def windows(env, app):
    return set(lab.xdotool(env, "search", "--onlyvisible", "--pid", app.pid).split())


def choose_from_tray(env, app, row):
    def menu():
        lab.xdotool(env, "mousemove", 16, 16, "click", 3, "sleep", 0.4)
        return windows(env, app) - before

    before = windows(env, app)
    for window in lab.wait_until(menu, "the tray's menu"):
        place = dict(
            line.split("=") for line in lab.xdotool(env, "getwindowgeometry", "--shell", window).split()
        )
        if int(place["HEIGHT"]) > 100:
            y = round(int(place["HEIGHT"]) * (MENU_ROWS.index(row) + 0.5) / len(MENU_ROWS))
            lab.xdotool(
                env, "mousemove", "--window", window, 40, y - 1, "mousemove_relative", 1, 1, "click", 1
            )


def test_a_real_tray_locks_and_quits_by_its_menu(mate_screensaver, trayer, enrolled_home, film):
    env, video = trayer, film(list(footage.owner(footage.talking(2.5))) * 12)
    with lab.running(command_line(enrolled_home, "--camera", video), env) as app:
        lab.wait_until(lambda: state_of(enrolled_home) == "guarding", "guarding")
        choose_from_tray(env, app, "lock")
        lab.wait_until(lambda: lab.mate_is_active(env), "the lock")
        lab.unlock_mate(env)
        lab.wait_until(lambda: state_of(enrolled_home) == "guarding", "guarding again")
        choose_from_tray(env, app, "quit")
        assert app.wait(lab.PATIENCE_S) == 0


@pytest.mark.slow
def test_the_countdown_leaves_the_focus_alone_and_outlasts_input(mate_screensaver, enrolled_home, film):
    env = mate_screensaver | {"QT_QPA_PLATFORM": "xcb"}
    video = film(footage.owner(footage.talking(4)), footage.empty(20))
    command = command_line(enrolled_home, "--camera", video, "--set", "always_watch=true")
    with lab.running(["openbox"], env), lab.running(command, env) as app:
        (status_window,) = lab.wait_until(lambda: windows(env, app), "the status window")
        lab.xdotool(env, "windowactivate", "--sync", status_window)
        countdown = lab.wait_until(lambda: windows(env, app) - {status_window}, "the countdown")
        lab.xdotool(env, "key", "shift", "mousemove", 5, 5)
        assert lab.xdotool(env, "getwindowfocus") == status_window
        assert countdown <= windows(env, app)
        lab.wait_until(lambda: lab.mate_is_active(env), "the lock")
        lab.wait_until(lambda: not countdown & windows(env, app), "the countdown to go")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_it_holds_no_vision_library_answers_a_second_start_and_ends_on_a_signal(env, home, ending):
    with lab.running(command_line(home, *NO_CAMERA), env, stderr=subprocess.PIPE) as app:
        lab.wait_until(lambda: state_of(home) == "not-enrolled")
        assert bananalock(home, *NO_CAMERA).returncode == 0
        loaded = Path(f"/proc/{app.pid}/maps").read_text()
        assert "QtWidgets" in loaded and not any(name in loaded for name in ("cv2", "dlib", "onnxruntime"))
        app.send_signal(ending)
        assert app.wait(lab.PATIENCE_S) == 0 and b"Traceback" not in app.stderr.read()


def test_no_window_imports_a_vision_library():
    program = (
        "import importlib, pkgutil, sys, bananalock.ui as ui\n"
        "for module in pkgutil.walk_packages(ui.__path__, 'bananalock.ui.'):\n"
        "    importlib.import_module(module.name)\n"
        "sys.exit(bool({'cv2', 'dlib', 'onnxruntime'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_a_window_system_that_cannot_be_reached_is_one_line(env, home, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    ended = bananalock(home, *NO_CAMERA)
    assert ended.returncode == 2 and len(ended.stderr.splitlines()) == 1 and "desktop session" in ended.stderr


def test_a_library_that_does_not_load_is_named(tmp_path, monkeypatch):
    (broken := tmp_path / "libbroken.so").write_bytes(b"")
    monkeypatch.setattr(libraries, "_needed", lambda qt: [broken])
    with pytest.raises(UserError, match=r"libbroken\.so.*Install"):
        libraries.check_qt()


@pytest.mark.slow
def test_the_demo_window_shows_the_lock_and_the_unlock(qt):
    window = DemoWindow()
    window.play()
    window.show()
    try:
        until(lambda: window.headline.text() == "About to lock")
        until(window.again.isEnabled)
    finally:
        window.stop()
        window.close()
    lines = [window.events.item(row).text() for row in range(window.events.count())]
    assert [line.split(": ")[1].split("\n")[0] for line in lines] == ["Countdown", "Locked", "Unlocked"]
    assert not window.picture.image.isNull() and not window.problem.text()
