import cmath
import math
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from bananalock.auth.enrolment import FaceSample
from bananalock.auth.spoof import usual_score
from bananalock.camera.frames import CameraBusy, CameraForbidden
from bananalock.demo import footage
from bananalock.desktop.detect import entries as autostart
from bananalock.home import Home
from bananalock.models.extra import files
from bananalock.models.preload import load_all
from bananalock.perception.measurements import Match, Sighting
from bananalock.perception.steps import DEFAULT_GESTURE, Calibration, Signs, Step
from bananalock.reasons import Reason
from bananalock.runtime.messages import Advice, Subject, View
from bananalock.session.events import Act, Decision
from bananalock.session.status import State, Status
from bananalock.settings import file
from bananalock.settings.schema import KeyStorage, UnlockMode
from bananalock.ui.common.advice import AdviceLabel
from bananalock.ui.common.camera_view import CameraView
from bananalock.ui.wizard import sweep
from bananalock.ui.wizard.camera_page import CameraPage
from bananalock.ui.wizard.choice_pages import ModePage, SharingPage
from bananalock.ui.wizard.closing_pages import DonePage, TrialPage
from bananalock.ui.wizard.face_page import FacePage
from bananalock.ui.wizard.intro_pages import WelcomePage
from bananalock.ui.wizard.key_page import KeyPage
from bananalock.ui.wizard.rehearsal import Rehearsal, Slip
from bananalock.ui.wizard.rehearsal_pages import GesturePage, HandsFreePage
from bananalock.ui.wizard.screens_page import ScreensPage, Target
from tests import lab
from tests.footage_fixtures import locks_and_unlocks, owner_person, replay, stranger_sitting
from tests.models.publisher import held, publisher  # noqa: F401
from tests.outside_data import MODELS, needs_models
from tests.ui.parts import announce, click, on, people_in, press, until, words

NOBODY = Sighting(0, Match())


def wizard_of(app, download=False):
    wizard = until(lambda: app.windows.open.get("wizard"), "the wizard to open by itself")
    if isinstance(wizard.page, WelcomePage) and not download:
        wizard.page.download.setChecked(False)
    return wizard


def at_last_page(app):
    """As if the owner had been through the camera's pages."""
    wizard = wizard_of(app)
    wizard.context.draft.name, wizard.context.draft.template = "Alex", owner_person().templates[0]
    wizard.turn_to(SharingPage)
    return wizard


@pytest.mark.parametrize("models", [None, pytest.param(MODELS, marks=needs_models, id="extra")])
def test_from_first_start_to_a_store_that_unlocks(start, home, owner_video, film, models):
    app = start(home, owner_video, models_dir=str(models or ""))
    wizard = wizard_of(app)
    on(wizard, WelcomePage).entry.setText("Alex")
    press(wizard.page.entry, Qt.Key.Key_Return)
    click(on(wizard, KeyPage).use_file)
    on(wizard, CameraPage)
    click(wizard.next)
    page = on(wizard, FacePage)
    until(lambda: page.complete, "enough shots")
    click(wizard.next)
    on(wizard, ScreensPage)
    on(wizard, ModePage)
    click(wizard.next)
    on(wizard, GesturePage)
    click(wizard.next)
    on(wizard, SharingPage).ways.cards[True].radio.click()
    assert not home.data.exists()
    click(wizard.next)
    on(wizard, TrialPage)
    click(wizard.skip)
    on(wizard, DonePage)
    click(wizard.next)
    until(lambda: not app.windows.open and not app.link.status.camera_on, "the camera to be let go")

    (person,) = people = people_in(home)
    assert (person.name, [look.label for look in person.templates]) == ("Alex", ["", "Screen 1"])
    assert person.calibration.eyes_shut > 0 and person.calibration.mouth_open > 0
    assert person.needs_extra_models is bool(models) is ((usual_score(person, None) or 0) > 0.7)
    load_all(models)
    settings = file.load(home)
    assert settings.always_watch and settings.key_storage is KeyStorage.FILE
    assert not autostart.is_enabled()  # it would start in another home
    scene = film(stranger_sitting(1), footage.empty(0.5), footage.owner(footage.gesture()))
    ((t, decision),) = locks_and_unlocks(replay(scene, people, settings, locked=True))
    assert (decision.act, decision.person) == (Act.UNLOCK, "Alex") and t > 1.5


def test_the_models_are_downloaded_by_default_and_a_failure_does_not_stop_the_wizard(start, home, publisher):  # noqa: F811
    publisher.answers[files.YUNET.name] = "not_found"
    wizard = wizard_of(start(home), download=True)
    page = on(wizard, WelcomePage)
    assert page.download.isChecked() and "MB from 127.0.0.1" in words(page) and publisher.requested == []
    click(wizard.next)
    until(lambda: "404" in words(wizard) and not page.download.isChecked(), "the failure to be shown")

    publisher.answers.clear()
    page.download.setChecked(True)
    click(wizard.next)
    on(wizard, KeyPage)
    assert held(files.folder("")) == publisher.contents


def test_cancelling_on_the_last_page_leaves_nothing(start, home, env):
    app = start(home)
    wizard = wizard_of(app)
    click(wizard.next)
    click(on(wizard, KeyPage).use_file)
    on(wizard, CameraPage)
    at_last_page(app).page.ways.cards[True].radio.click()
    press(wizard, Qt.Key.Key_Escape)
    until(lambda: not app.windows.open and not app.link.status.camera_on)
    assert not home.data.exists() and not autostart.is_enabled()
    assert app.window.isVisible() and "Not set up yet" in words(app.window)


def test_no_camera_points_to_the_demo_and_other_faults_to_their_remedy(start, home):
    wizard = wizard_of(start(home, key_storage="file"))
    click(wizard.next)
    page = on(wizard, CameraPage)
    until(page.trouble.isVisible)
    assert "bananalock demo" in words(page) and "--camera" in words(page) and not wizard.next.isEnabled()
    click(page.trouble.retry)
    assert not page.trouble.isVisible()
    until(page.trouble.isVisible)
    for error, heading in (
        (CameraBusy("Close it."), "in use"),
        (CameraForbidden("Join it."), "No permission"),
    ):
        wizard.context.feed.problem_received.emit(error)
        assert heading in words(page) and str(error) in words(page) and page.trouble.retry.isVisible()


def test_a_keyring_started_late_is_found_by_trying_again(start, home, session_bus, add):
    wizard = wizard_of(start(home))
    click(wizard.next)
    page = on(wizard, KeyPage)
    assert "no keyring" in words(page) and not page.unlock.isVisible()
    add(lab.gnome_keyring)
    click(page.retry)
    on(wizard, CameraPage)
    assert not wizard.context.draft.changes


def test_a_locked_keyring_is_not_taken_for_a_missing_one(start, home, gnome_keyring):
    lab.lock_keyring(gnome_keyring)
    wizard = wizard_of(start(home))
    click(wizard.next)
    page = on(wizard, KeyPage)
    assert "is locked" in words(page) and page.unlock.isVisible()


def test_a_lock_only_desktop_offers_only_the_password(start, home):
    wizard = wizard_of(start(home, desktop=True, locker="command", lock_command="true"))
    wizard.turn_to(ModePage)
    assert "not unlock" in words(wizard) and wizard.page.retry.isVisible()
    assert [mode for mode, card in wizard.page.modes.cards.items() if card.isEnabled()] == [UnlockMode.OFF]
    click(wizard.next)
    on(wizard, SharingPage)


def test_a_lock_only_desktop_is_offered_the_built_in_screen_as_the_weaker_one(xvfb, start, home):
    wizard = wizard_of(start(home, desktop=True, locker="command", lock_command="true"))
    wizard.turn_to(ModePage)
    prompts = wizard.page.modes.cards[UnlockMode.CHALLENGE]
    assert wizard.page.builtin.isVisible() and not prompts.isVisible()
    wizard.page.builtin.click()
    assert "weaker than the system's lock" in words(wizard)
    prompts.radio.click()
    assert wizard.context.draft.changes == {"locker": "builtin", "unlock_mode": UnlockMode.CHALLENGE}


def test_a_failed_trial_says_why_and_the_finish_installs_the_entries(start):
    app = start(Home.at(None), desktop=True, key_storage="file")
    wizard = at_last_page(app)
    click(wizard.next)
    page = on(wizard, TrialPage)
    assert not wizard.back.isVisible() and not wizard.cancel.isVisible()
    click(page.lock)
    until(lambda: page.lock.text() == "Try again")
    assert "locker" in page.problem.text() and not page.complete
    click(wizard.skip)
    click(wizard.next)
    until(lambda: not app.windows.open)
    assert autostart.is_enabled() and autostart.has_launcher()
    assert file.load(Home.at(None)).key_storage is KeyStorage.KEYRING  # --set stores nothing


def test_a_trial_is_not_blamed_on_the_refusal_of_an_earlier_one(start, home):
    wizard = wizard_of(app := start(home))
    wizard.turn_to(TrialPage)
    for refusals in ([Decision(Act.REFUSE, Reason.WRONG_GESTURE)], []):
        announce(app, Status(State.LOCKED), *refusals, Status(State.BLIND))
        announce(app, Decision(Act.PASSWORD, Reason.PASSWORD))
        assert "your password opened it" in words(wizard)
        assert ("The gesture was wrong" in words(wizard)) is bool(refusals)


@pytest.mark.slow
def test_the_trial_locks_a_real_screen_and_the_gesture_opens_it(mate_screensaver, webcam, start, home):
    app = start(home, camera=None, desktop=True, key_storage="file")
    wizard = at_last_page(app)
    click(wizard.next)
    page = on(wizard, TrialPage)
    until(lambda: app.link.service.stored.people[0].camera, "him to be tied to the camera")
    click(page.lock)
    until(lambda: app.link.status.state is State.LOCKED and lab.mate_is_active(mate_screensaver))
    webcam.show("gesture")
    until(lambda: page.complete)
    assert "It works" in words(page) and not lab.mate_is_active(mate_screensaver)


@pytest.mark.slow
def test_hands_free_is_rehearsed_too(start, home, film):
    blink = [*footage.held(footage.RESTING, 0.8), *footage.BLINK, *footage.held(footage.BLINK[-1] + 1, 0.5)]
    wizard = wizard_of(start(home, film(list(footage.owner(blink + footage.talking(2))) * 8)))
    wizard.turn_to(ModePage)
    wizard.page.modes.cards[UnlockMode.HANDS_FREE].radio.click()
    click(wizard.next)
    page = on(wizard, HandsFreePage)
    until(lambda: page.complete)


@pytest.mark.slow
def test_each_screen_gives_a_look_unless_it_is_passed_over(start, home, owner_video, qt, monkeypatch):
    monkeypatch.setattr(QGuiApplication, "screens", lambda: [qt.primaryScreen()] * 3)
    wizard = at_last_page(start(home, owner_video))
    wizard.turn_to(ScreensPage)
    press(until(lambda: wizard.page.target), Qt.Key.Key_Escape)
    on(wizard, ModePage)
    assert list(wizard.context.draft.screen_templates) == ["Screen 1", "Screen 3"]
    assert not any(target.isVisible() for target in wizard.findChildren(Target))


def test_a_step_can_be_swapped_for_another_but_not_doubled(start, home):
    wizard = wizard_of(start(home))
    wizard.turn_to(GesturePage)
    page = wizard.page
    press(page.choices[0], Qt.Key.Key_Down)
    assert "twice" in page.advice_label.text() and not wizard.skip.isVisible() and not wizard.next.isEnabled()
    press(page.choices[0], Qt.Key.Key_Down)
    page.more.click()
    assert wizard.context.draft.gesture == (Step.TURN_LEFT, Step.MOUTH_OPEN, Step.EYES_SHUT)


def test_a_rehearsal_tells_each_slip_and_ends_with_a_calibration():
    rehearsal = Rehearsal(DEFAULT_GESTURE)
    for t, signs, made, slip in (
        (0.0, Signs(holding=frozenset({Step.EYES_SHUT})), 0, None),
        (0.2, Signs(), 0, Slip.TOO_SLIGHT),
        (1.0, Signs(step=Step.MOUTH_OPEN, step_reach=0.2), 0, Slip.OUT_OF_TURN),
        (2.0, Signs(step=Step.EYES_SHUT, step_reach=0.4), 1, None),
        (9.0, Signs(), 0, Slip.TOO_SLOW),
        (10.0, Signs(step=Step.EYES_SHUT, step_reach=0.5), 1, None),
        (11.0, Signs(step=Step.MOUTH_OPEN, step_reach=0.1), 2, None),
    ):
        rehearsal.see(t, signs)
        assert (rehearsal.made, rehearsal.slip) == (made, slip)
    assert rehearsal.calibration == Calibration(0.5, 0.1)


def test_the_ring_fills_on_the_side_that_the_mirror_shows():
    ring, shot = sweep.Sweep(), FaceSample(np.zeros((1, 128), np.float32), 1.0, "camera")

    def point(turn):
        yaw, pitch = 0.3 - turn.real * sweep.TURNED_YAW, 0.2 + turn.imag * sweep.TURNED_PITCH_WIDTHS
        ring.add(Subject(0.5, 0.4, 0.3, yaw, pitch, NOBODY), shot)

    for _ in range(500):
        point(0j)
    assert ring.enough and not ring.reached
    point(1.5)  # the nose goes to the picture's left
    assert ring.reached == {0}
    for step in range(500):
        point(cmath.rect(1.5, math.tau * step / 50))
    assert ring.full and len(ring.samples) < 100


def test_the_preview_is_mirrored_and_coaching_does_not_flicker(qt):
    bgr = np.zeros((48, 64, 3), np.uint8)
    bgr[:, :32, 2] = 255
    view, camera_view, advice_label = (
        View(0.0, bgr, None, None, None, None),
        CameraView(64, 48),
        AdviceLabel(),
    )
    camera_view.see(view)
    assert camera_view.grab().toImage().pixelColor(48, 24).name() == "#ff0000"
    said = []
    for t, advice in ((1.0, Advice.TOO_FAR), (1.1, None), (1.2, Advice.TOO_DARK), (2.0, Advice.TOO_DARK)):
        advice_label.see(replace(view, t=t, advice=advice), "Fine.")
        said.append(advice_label.text())
    assert said == ["Fine."] * 3 + ["It is too dark. Turn on a light."]
