"""The commands, against the running app."""

import json
import os
import signal

import pytest

from bananalock import clock
from bananalock.auth import counters
from bananalock.auth.counters import Counters
from bananalock.auth.store.file import Store
from bananalock.camera.device import hardware_of
from bananalock.demo import footage
from bananalock.settings import file
from bananalock.settings.schema import KeyStorage
from tests import lab
from tests.cli.parts import following, in_a_terminal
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
        assert refused.returncode == 1 and "confirm that it is you" in refused.stderr, command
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


def with_typed(password, command):
    return in_a_terminal(command, "Your password: ", password)


@pytest.mark.slow
@needs_root
def test_during_a_call_the_password_is_proof(mate_screensaver, webcam, start, tmp_path):
    with webcam.in_a_call():
        app = start(wrap=lambda command: with_password(tmp_path, "ripe", command))
        app.reaches("camera-in-use")
        assert with_typed("green", command_line(app.home, "pause")) == 1
        app.logs("not-verified", "wrong-password")
        assert with_typed("ripe", command_line(app.home, "pause")) == 0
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


@pytest.mark.slow
def test_a_status_bar_follows_the_app_from_before_its_start_to_after_its_restart(
    mate_screensaver, home, start
):
    with following(home, "status", "--watch", "--json") as watch:

        def until(state):
            while (line := json.loads(watch.line()))["state"] != state:
                pass
            return line

        absent = until("not-running")
        app = start("--set", "lock_after=60")
        assert until("guarding").keys() == absent.keys()
        assert "call or film" in app.run("pause", "--until-call-ends").stdout
        assert until("paused")["reason"] == "call-or-film"
        assert app.run("quit").returncode == 0
        until("not-running")
        assert app.process.wait(PATIENCE_S) == 0
        start()
        until("guarding")


@pytest.mark.slow
def test_options_that_the_running_app_would_ignore_are_not_taken_in_silence(app):
    for arguments in (
        ("--set", "lock_after=30"),
        ("--camera", "0"),
        ("--verbose",),
        ("--set", "match_threshold=0.2", "verify"),
        ("--set", "camera=1", "enroll", "--name", "Alex"),
    ):
        done = app.run(*arguments)
        assert (done.returncode, "already running" in done.stderr) == (2, True), arguments
    app.is_well()
    done = app.run("--set", "lock_after=30", "status")
    assert (done.returncode, "do not change" in done.stderr) == (0, True)
    assert app.run("--set", "key_storage=file", "verify").returncode == 0


@pytest.mark.slow
def test_turning_off_the_start_at_login_needs_proof_while_the_app_runs(app, webcam):
    assert app.run("autostart", "on").stdout == "on\n"
    with webcam.in_a_call():
        assert app.run("autostart", "off").returncode == 1
        assert app.run("autostart", "status").stdout == "on\n"
    assert app.run("autostart", "off").stdout == "off\n"


@pytest.mark.slow
def test_verbose_survives_a_crash(mate_screensaver, start):
    app = start("--verbose")
    app.is_well()
    app.watchdog()
    os.kill(app.pid, signal.SIGKILL)
    app.is_restarted()
    app.reaches("password-needed")
    lab.unlock_mate(mate_screensaver)
    lab.wait_until(
        lambda: f" {app.pid} DEBUG " in app.home.diagnostics.read_text(), "detail from the new app"
    )


def cameras(home):
    lines = map(json.loads, bananalock(home, "cameras", "--json").stdout.splitlines())
    return {line["name"]: (line["connected"], line["people"]) for line in lines}


@pytest.mark.slow
@pytest.mark.parametrize("first_sees", ["owner", "nothing"])
def test_a_look_on_a_second_camera_revokes_nothing(mate_screensaver, webcam, start, first_sees):
    app = start("--set", "lock_after=60")
    app.ties_the_camera()
    dock = webcam.another(1, "SN2", "Dock camera")
    if first_sees == "nothing":
        webcam.unplug()
    done = app.run("--camera", "dock camera", "enroll", "--name", "Alex")
    assert done.stdout == "Enrolled Alex on Dock camera.\n", done.stderr
    app.is_well()
    dock.unplug()
    assert cameras(app.home) == {
        "Webcam": (first_sees == "owner", ["Alex"]),
        "Dock camera": (False, ["Alex"]),
    }
    assert "lock" not in [event for event, _ in app.log()]


@pytest.mark.slow
@needs_root
@pytest.mark.parametrize("app_runs", [True, False])
def test_a_missing_camera_does_not_block_its_repair(
    mate_screensaver, webcam, home, start, tmp_path, app_runs
):
    def with_pam(command):
        (folder := tmp_path / f"pam-{clock.now()}").mkdir()
        return with_password(folder, "ripe", command)

    def typed(*arguments):
        return with_typed("ripe", with_pam(command_line(home, *arguments)))

    app = start("--set", "lock_after=120", wrap=with_pam)
    app.ties_the_camera()
    if not app_runs:
        app.kill()
    webcam.unplug()
    spare = webcam.another(1, "SN2", "Spare")
    assert bananalock(home, "config", "set", "camera", "Spare").returncode == 1
    assert typed("config", "set", "camera", "Spare") == 0
    assert "SN2" in file.load(home).camera
    assert typed("config", "reset", "camera") == 0
    assert file.load(home).camera == ""
    assert typed("enroll", "--name", "Alex") == 0
    assert len(set(map(hardware_of, Store(home, KeyStorage.FILE).load()[0].cameras))) == 2
    assert cameras(home) == {"Webcam": (False, ["Alex"]), spare.name: (True, ["Alex"])}
    assert said(bananalock(home, "verify", "--json")) == {"person": "Alex"}
