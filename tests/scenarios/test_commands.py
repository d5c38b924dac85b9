"""The commands, against the running app."""

import json

import pytest

from bananalock.auth.store.file import Store
from bananalock.demo import footage
from bananalock.settings import file
from bananalock.settings.schema import KeyStorage
from tests import lab
from tests.footage_fixtures import bananalock
from tests.scenarios.rig import command_of


def said(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def names(home):
    return [person.name for person in Store(home, KeyStorage.FILE).load()]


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
    assert app.run("quit").returncode == 0
    assert app.process.wait(lab.PATIENCE_S) == 0
    assert not command_of(child)
    assert app.run("status").returncode == 2


@pytest.mark.slow
@pytest.mark.parametrize("command", ["pause", "quit"])
def test_without_the_owner_it_locks_instead(mate_screensaver, webcam, start, command):
    webcam.show("stranger")
    app = start()
    app.reaches("cannot-see-you")
    assert app.run(command).returncode == 1
    assert app.reaches("locked")["reason"] == "owner-not-seen"
    assert lab.mate_is_active(mate_screensaver)


@pytest.mark.slow
def test_letting_someone_in_needs_the_owners_face_or_password(mate_screensaver, webcam, start):
    webcam.show("stranger")
    app = start()
    app.reaches("cannot-see-you")
    stored = app.home.faces.read_bytes(), app.home.settings.read_bytes()
    assert app.run("enroll", "--name", "Mallory").returncode == 1
    assert app.run("enroll", "--name", "Mallory", "--from", footage.carphone_path()).returncode == 1
    assert app.run("config", "set", "lock_after", "100").returncode == 1
    assert (app.home.faces.read_bytes(), app.home.settings.read_bytes()) == stored
    app.logs("not-verified", "owner-not-seen")
    assert app.run("config", "set", "stranger_after", "1.5").returncode == 0

    webcam.show("owner")
    assert app.run("config", "set", "lock_after", "100").returncode == 0
    assert file.load(app.home).lock_after == 100
    app.logs("config", "lock_after = 100")

    webcam.show("stranger")
    app.reaches("locked")
    lab.unlock_mate(mate_screensaver)
    app.reaches("cannot-see-you")
    assert said(app.run("enroll", "--name", "Eileen", "--json"))["person"] == "Eileen"
    assert names(app.home) == ["Alex", "Eileen"]
    app.logs("enroll", "face added")
    app.is_well()


@pytest.mark.slow
def test_the_camera_commands_need_no_running_app_and_no_display(webcam, home):
    assert bananalock(home, "--set", "key_storage=file", "enroll", "--name", "Alex").returncode == 0
    assert said(bananalock(home, "verify", "--json")) == {"person": "Alex"}
    webcam.show("frozen")
    refused = bananalock(home, "verify", "--json")
    assert (refused.returncode, json.loads(refused.stdout)) == (1, {"person": None})
    assert not webcam.held()
