"""The whole app behind its own lock screen."""

from dataclasses import replace

import pytest

from bananalock.auth.store.file import Store
from bananalock.perception.steps import Step
from bananalock.settings import file
from bananalock.settings.schema import KeyStorage
from tests import lab
from tests.lockscreen.parts import REFUSAL_COLOUR, Bystander, screens
from tests.scenarios.rig import running_app

pytestmark = pytest.mark.slow


def test_the_gesture_lifts_it_and_killing_the_app_does_not(desk, closed, webcam, enrolled_home):
    file.save(enrolled_home, {"lock_after": 4, "always_watch": True})
    bystander = closed(Bystander())
    with running_app(enrolled_home) as app:
        app.is_well()
        webcam.show("empty")
        app.reaches("locked")
        assert bystander.shut_out() and not bystander.sees_a_photo()
        webcam.show("stranger")
        lab.wait_until(bystander.sees_a_photo, "the preview")
        webcam.show("gesture")
        app.logs("unlock", "gesture")
        webcam.show("owner")
        lab.wait_until(lambda: bystander.exposed() and not screens())
        app.is_well()
        assert ("password", "password") not in app.log()
        assert app.run("lock").returncode == 0
        app.kill()
    with running_app(enrolled_home) as app:
        app.logs("password-only", "started-locked")
        assert bystander.shut_out()


def test_a_wrong_gesture_turns_the_ring_red(desk, closed, webcam, enrolled_home):
    turns = (Step.TURN_LEFT, Step.TURN_RIGHT)
    Store(enrolled_home, KeyStorage.FILE).update(lambda people: (replace(people[0], gesture=turns),))
    bystander = closed(Bystander())
    with running_app(enrolled_home) as app:
        app.ties_the_camera()
        app.is_well()
        assert app.run("lock").returncode == 0
        lab.wait_until(bystander.sees_a_photo, "the preview")
        assert not bystander.sees(REFUSAL_COLOUR)
        webcam.show("gesture")
        lab.wait_until(lambda: bystander.sees(REFUSAL_COLOUR), "a red ring", timeout=90)
        app.logs("refuse", "wrong-gesture")
        assert bystander.shut_out()


def test_it_refuses_a_recording_of_the_gesture_when_it_prompts(desk, closed, webcam, enrolled_home):
    file.save(enrolled_home, {"unlock_mode": "challenge"})
    bystander = closed(Bystander())
    with running_app(enrolled_home) as app:
        app.is_well()
        assert app.run("lock").returncode == 0
        webcam.show("gesture")
        lab.wait_until(lambda: "refuse" in dict(app.log()), "a refusal", timeout=120)
        assert bystander.shut_out()
