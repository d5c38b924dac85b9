"""The whole program, in a process of its own."""

import json
import re
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from Xlib.display import Display
from Xlib.error import BadWindow

from bananalock.auth.store.file import Store
from bananalock.errors import UserError
from bananalock.settings.schema import KeyStorage
from bananalock.ui import libraries
from bananalock.ui.demo.window import DemoWindow
from tests import lab
from tests.footage_fixtures import bananalock, command_line
from tests.lockscreen.parts import openbox
from tests.scenarios.rig import running_app
from tests.ui.parts import until

NO_CAMERA = ("--camera", "/dev/video-unplugged")
MENU_ROWS = ("state", "lock", "lock until password", "pause", "people", "settings", "log", "quit")
TALLEST_TOOLTIP_PX = 100


def state_of(home):
    answer = bananalock(home, "status", "--json")
    return json.loads(answer.stdout).get("state") if answer.returncode == 0 else None


def windows(env, app):
    return set(lab.xdotool(env, "search", "--onlyvisible", "--pid", app.process.pid).split())


def under_the_pointer():
    with closing(Display()) as display, suppress(BadWindow):
        window = display.screen().root
        while child := window.query_pointer().child:
            window = child
        return str(window.id)


def choose_from_tray(env, app, row):
    """Each click is made once, when it can land: a second one would close a menu that was only slow."""

    def menu():
        for window in windows(env, app) - before:
            height = re.search(r"HEIGHT=(\d+)", lab.xdotool(env, "getwindowgeometry", "--shell", window))
            if height and int(height[1]) > TALLEST_TOOLTIP_PX:
                return window, int(height[1])
        return None

    lab.xdotool(env, "mousemove", 16, 16)
    lab.wait_until(lambda: under_the_pointer() in windows(env, app), "the tray's icon")
    before = windows(env, app)
    lab.xdotool(env, "click", 3)
    window, height = lab.wait_until(menu, "the tray's menu")
    y = round(height * (MENU_ROWS.index(row) + 0.5) / len(MENU_ROWS))
    lab.xdotool(env, "mousemove", "--window", window, 40, y - 1, "mousemove_relative", 1, 1, "click", 1)


def test_a_real_tray_locks_and_quits_by_its_menu(mate_screensaver, trayer, webcam, enrolled_home):
    with running_app(enrolled_home) as app:
        app.is_well()
        choose_from_tray(trayer, app, "lock")
        app.reaches("locked")  # MATE is active sooner, while the app has a second Lock still to send
        assert lab.mate_is_active(trayer)
        lab.unlock_mate(trayer)
        app.is_well()
        # With nobody enrolled there is no owner check, which would need frames in real time.
        Store(enrolled_home, KeyStorage.FILE).update(lambda _: ())
        app.reload()
        app.reaches("not-enrolled")
        choose_from_tray(trayer, app, "quit")
        assert app.process.wait(lab.PATIENCE_S) == 0


@pytest.mark.slow
def test_the_countdown_leaves_the_focus_alone_and_outlasts_input(mate_screensaver, webcam, enrolled_home):
    env = mate_screensaver
    with openbox(env), running_app(enrolled_home, "--set", "always_watch=true") as app:
        app.is_well()
        (status_window,) = lab.wait_until(lambda: windows(env, app), "the status window")
        lab.xdotool(env, "windowactivate", "--sync", status_window)
        webcam.show("empty")
        countdown = lab.wait_until(lambda: windows(env, app) - {status_window}, "the countdown")
        focus = lab.xdotool(env, "key", "shift", "mousemove", 5, 5, "getwindowfocus")
        still_shown = countdown <= windows(env, app)
        # On a busy machine the three seconds may have run out meanwhile.
        assert (focus == status_window and still_shown) or app.status()["state"] in ("locking", "locked")
        lab.wait_until(lambda: lab.mate_is_active(env), "the lock")
        lab.wait_until(lambda: not countdown & windows(env, app), "the countdown to go")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_it_holds_no_vision_library_answers_a_second_start_and_ends_on_a_signal(env, home, ending):
    with lab.running(command_line(home, *NO_CAMERA), env, stderr=subprocess.PIPE) as app:
        lab.wait_until(lambda: state_of(home) == "not-enrolled")
        assert bananalock(home).returncode == 0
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
def test_the_demo_window_shows_the_lock_and_the_unlock(qt, monkeypatch):
    window, headlines = DemoWindow(), []
    monkeypatch.setattr(window.headline, "say", headlines.append)
    window.play()
    window.show()
    try:
        until(lambda: "About to lock" in headlines)
        until(window.again.isEnabled)
    finally:
        window.stop()
        window.close()
    lines = [window.events.item(row).text() for row in range(window.events.count())]
    assert [line.split(": ")[1].split("\n")[0] for line in lines] == ["Countdown", "Locked", "Unlocked"]
    assert not window.picture.image.isNull() and not window.problem.text()
