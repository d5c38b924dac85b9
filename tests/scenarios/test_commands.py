"""The commands, against the running app."""

import json
import os
import select

import pytest

from bananalock import clock
from bananalock.auth import counters
from bananalock.auth.counters import Counters
from bananalock.demo import footage
from bananalock.settings import file
from tests import lab
from tests.desktop.parts import needs_root, with_password
from tests.footage_fixtures import bananalock, command_line
from tests.scenarios.rig import PATIENCE_S, command_of


def said(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_owner_commands_the_app(mate_screensaver, start):
    app = start("--set", "lock_after=60")  # so that a stall starts no countdown between two commands
    app.ties_the_camera()
    app.is_well()
    child = app.camera_process()
    second = app.run()
    assert (second.returncode, second.stderr) == (0, "BananaLock is already running.\n")
    assert said(app.run("status", "--json"))["state"] == "guarding"
    assert said(app.run("verify", "--json")) == {"person": "Alex"}
    paused = said(app.run("pause", "15", "--json"))
    assert (paused["state"], paused["camera_on"]) == ("paused", False)
    assert 0 < paused["seconds_left"] <= 900
    assert said(app.run("resume", "--json"))["state"] == "guarding"
    assert said(app.run("lock", "--json"))["state"] == "locked"
    assert lab.mate_is_active(mate_screensaver)
    assert app.run("verify").returncode == 1
    lab.unlock_mate(mate_screensaver)
    app.is_well()
    assert app.camera_process() == child, "the models stay loaded while the camera is off"
    watchdog = app.watchdog()
    assert app.run("quit").returncode == 0
    assert app.process.wait(lab.PATIENCE_S) == 0
    assert not command_of(child) and not command_of(watchdog)
    assert not lab.mate_is_active(mate_screensaver)
    assert app.run("status").returncode == 2


@pytest.mark.slow
def test_the_camera_commands_need_no_running_app_and_no_display(webcam, home):
    assert bananalock(home, "--set", "key_storage=file", "enroll", "--name", "Alex").returncode == 0
    assert said(bananalock(home, "verify", "--json")) == {"person": "Alex"}
    webcam.show("frozen")
    refused = bananalock(home, "verify", "--json")
    assert (refused.returncode, json.loads(refused.stdout)) == (1, {"person": None})
    assert not webcam.held()


POWERS = (
    ("pause",),
    ("quit",),
    ("enroll", "--name", "Mallory"),
    ("enroll", "--name", "Mallory", "--from", footage.carphone_path()),
    ("config", "set", "lock_after", "100"),
    ("people", "remove", "Alex"),
    ("people", "rename", "Alex", "Mallory"),
    ("people", "role", "Alex", "presence"),
    ("people", "clear-learned", "Alex"),
    ("people", "forget-everything"),
)


@pytest.mark.slow
@pytest.mark.parametrize("when", ["after the password", "during a pause"])
def test_a_stranger_can_change_nothing(app, webcam, mate_screensaver, when):
    assert app.run("lock" if when == "after the password" else "pause").returncode == 0
    webcam.show("stranger")
    lab.unlock_mate(mate_screensaver)
    state = app.reaches("guarding", "paused")["state"]
    nearly_spent = Counters(clock.now(), counters.MAX_FAILURES - 2, counters.MAX_DOUBTS - 2)
    counters.save(app.home, nearly_spent)  # which keeps this short
    app.reload()
    stored = app.home.faces.read_bytes(), app.home.settings.read_bytes()
    for command in POWERS:
        refused = app.run(*command)
        assert refused.returncode == 1 and "proof of the owner" in refused.stderr, command
    assert (app.home.faces.read_bytes(), app.home.settings.read_bytes()) == stored
    assert app.status()["state"] == state, app.log()
    assert app.run("config", "set", "stranger_after", "1.5").returncode == 0


@pytest.mark.slow
def test_the_owners_face_is_proof(app):
    assert app.run("config", "set", "lock_after", "100").returncode == 0
    assert file.load(app.home).lock_after == 100
    app.logs("config", "lock_after = 100")
    assert said(app.run("enroll", "--name", "Alex", "--json"))["person"] == "Alex"
    app.is_well()


def in_a_terminal(app, password, *arguments):
    ours, theirs = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    try:
        with lab.running(
            command_line(app.home, *arguments), os.environ, start_new_session=True, **streams
        ) as command:
            shown = b""
            while b"Your password: " not in shown:
                assert select.select([ours], [], [], PATIENCE_S)[0], shown
                shown += os.read(ours, 1000)
            os.write(ours, f"{password}\n".encode())
            return command.wait(PATIENCE_S)
    finally:
        os.close(ours)
        os.close(theirs)


@pytest.mark.slow
@needs_root
def test_during_a_call_the_password_is_proof(mate_screensaver, webcam, start, tmp_path):
    with webcam.in_a_call():
        app = start(wrap=lambda command: with_password(tmp_path, "ripe", command))
        app.reaches("camera-in-use")
        assert in_a_terminal(app, "green", "pause") == 1
        app.logs("not-verified", "wrong-password")
        assert in_a_terminal(app, "ripe", "pause") == 0
        assert app.status()["state"] == "paused"
        assert app.run("quit").returncode == 1
    assert not lab.mate_is_active(mate_screensaver)


@pytest.mark.slow
def test_verify_counts_attempts_with_no_app_running(webcam, enrolled_home):
    counters.save(enrolled_home, Counters(clock.now(), failures=counters.MAX_FAILURES - 1))
    webcam.show("stranger")
    assert bananalock(enrolled_home, "verify").returncode == 1
    webcam.show("owner")
    assert "too many failed attempts" in bananalock(enrolled_home, "verify").stderr
