"""The real app through docking, turned cameras, visitors, sounds, films and calls."""

import os
from contextlib import contextmanager

import pytest
from jeepney import new_method_call
from jeepney.io.blocking import open_dbus_connection

from bananalock.auth.counters import MAX_FAILURES
from bananalock.auth.store.file import Store
from bananalock.desktop.protocols import Sound
from bananalock.session.pauses import CALL_OVER_AFTER_S
from bananalock.settings import file
from bananalock.settings.schema import KeyStorage
from tests import lab, speakers
from tests.scenarios.rig import PATIENCE_S, unlocks_by_gesture

pytestmark = pytest.mark.slow


def watches_with(app, name):
    def settled():
        status = app.status()
        return (status["state"], status["camera"], status["problem"]) == ("guarding", name, None)

    lab.wait_until(settled, f"it to watch with {name}")


def looks(app):
    return Store(app.home, KeyStorage.FILE).load()[0].templates


def locks(app):
    return [reason for event, reason in app.log() if event == "lock"]


def unlocks_on(app, webcam):
    assert app.run("lock").returncode == 0
    app.reaches("locked")
    unlocks_by_gesture(app, webcam)


def test_docking_and_undocking_bring_no_lock_and_the_gesture_unlocks_on_each_camera(app, webcam):
    file.save(app.home, {"lock_after": 8})
    dock = webcam.another(2, "DOCK", "Dock camera")
    done = app.run("--camera", "Dock camera", "enroll", "--name", "Alex")
    assert done.returncode == 0, done.stderr
    assert len({look.camera for look in looks(app)}) == 2

    for _ in range(2):
        webcam.show("black")  # the lid is shut
        watches_with(app, "Dock camera")
        app.stays("guarding", seconds=9)
        webcam.show("owner")
        dock.unplug()
        watches_with(app, "Webcam")
        app.stays("guarding", seconds=9)
        dock.plug()
    assert locks(app) == []

    webcam.show("empty")
    unlocks_on(app, dock)
    dock.show("empty")
    unlocks_on(app, webcam)
    app.reload()
    assert app.log().count(("unlock", "gesture")) == 2


def test_a_sideways_camera_is_learned_from_someone_enrolled_from_upright_files(
    mate_screensaver, webcam, start
):
    webcam.turn(90)
    app = start()
    app.ties_the_camera()
    assert {look.rotation for look in looks(app)} == {90}
    app.is_well()
    webcam.show("stranger")
    app.logs("lock", "stranger")
    app.reaches("locked")
    unlocks_by_gesture(app, webcam)


def test_a_stranger_at_the_locked_desk_is_logged_and_the_password_is_explained(app, webcam):
    webcam.show("empty")
    app.reaches("locked")
    webcam.show("stranger")
    app.logs("visitor", "stranger")
    lab.unlock_mate(os.environ)
    app.logs("why-password", "uncertain")


@pytest.fixture
def heard(add, mate_screensaver):
    env = add(speakers.null_sink)
    return lambda: speakers.heard(env)


def test_each_outcome_at_the_lock_screen_has_its_own_sound(heard, app, webcam):
    webcam.show("empty")
    app.reaches("locked")
    webcam.show("resting")  # a gesture that began before the face was found would lack its first step
    lab.wait_until(heard, "the greeting")
    unlocks_by_gesture(app, webcam)
    lab.wait_until(lambda: len(heard()) >= 3, "three sounds")
    assert heard()[:3] == [Sound.SEEN, Sound.STEP, Sound.STEP]

    assert app.run("people", "gesture", "Alex", "turn-left", "eyes-shut").returncode == 0
    webcam.show("empty")
    app.reaches("locked")
    webcam.show("gesture")
    lab.wait_until(lambda: Sound.PASSWORD in heard(), "the lockout", PATIENCE_S)
    assert heard().count(Sound.REFUSED) == MAX_FAILURES - 1
    assert app.status()["state"] == "password-needed"
    since_private = app.home.diagnostics.read_text().partition("Ask.CHANGE")[2]
    assert "made step None, reach None" in since_private and "mouth-open" not in since_private


def test_the_sounds_can_be_silenced(heard, app, webcam):
    assert app.run("config", "set", "sounds", "false").returncode == 0
    webcam.show("empty")
    app.reaches("locked")
    unlocks_by_gesture(app, webcam)
    assert heard() == []


@contextmanager
def film():
    with open_dbus_connection(os.environ["DBUS_SESSION_BUS_ADDRESS"]) as player:
        player.send_and_get_reply(new_method_call(lab.MATE, "Inhibit", "ss", ("Player", "A film")))
        yield


def test_a_film_keeps_an_empty_desk_open_until_it_ends_but_not_for_a_stranger(app, webcam):
    file.save(app.home, {"lock_after": 8})  # the film must be noticed before the countdown would start
    app.reload()
    with film():
        webcam.show("empty")
        app.stays("guarding", seconds=12)
    app.logs("lock", "absent")
    app.reaches("locked")
    unlocks_by_gesture(app, webcam)
    with film():
        webcam.show("stranger")
        app.logs("lock", "stranger")


def test_a_pause_lasts_until_the_call_ends(app, webcam):
    assert app.run("pause", "--until-call-ends").returncode == 0
    app.frees(webcam)
    with webcam.in_a_call():
        webcam.show("empty")
        app.stays("paused", seconds=CALL_OVER_AFTER_S + 8)
    app.logs("lock", "absent")
