import cmath
import math
from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

import numpy as np
import platformdirs
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from bananalock.auth.enrolment import FaceSample
from bananalock.auth.spoof import usual_score
from bananalock.camera.frames import CameraBusy, CameraForbidden
from bananalock.demo import footage
from bananalock.desktop.detect import entries as autostart
from bananalock.desktop.protocols import Sound
from bananalock.home import Home
from bananalock.models.extra import files
from bananalock.models.preload import load_all
from bananalock.perception.measurements import Match, Sighting
from bananalock.perception.signs.holds import reach
from bananalock.perception.steps import DEFAULT_GESTURE, Calibration, Miss, Signs, Step
from bananalock.reasons import Reason
from bananalock.runtime.messages import Advice, Subject, View
from bananalock.session.events import Act, Decision
from bananalock.session.status import State, Status
from bananalock.settings import file
from bananalock.settings.schema import DEFAULTS, KeyStorage, UnlockMode
from bananalock.ui.common.advice import AdviceLabel
from bananalock.ui.common.camera_view import CameraView, FaceView
from bananalock.ui.common.choice_words import step_prompt
from bananalock.ui.common.questions import Question
from bananalock.ui.wizard import sweep
from bananalock.ui.wizard.done_page import DonePage
from bananalock.ui.wizard.face_page import FacePage
from bananalock.ui.wizard.intro_pages import WelcomePage
from bananalock.ui.wizard.key_page import KeyPage
from bananalock.ui.wizard.mode_page import ModePage
from bananalock.ui.wizard.rehearsal import Rehearsal, Slip
from bananalock.ui.wizard.rehearsal_pages import GesturePage, HandsFreePage
from bananalock.ui.wizard.screens_page import ScreensPage
from bananalock.ui.wizard.window import Wizard
from tests import lab
from tests.footage_fixtures import locks_and_unlocks, owner_person, replay, stranger_sitting
from tests.models.publisher import held, publisher  # noqa: F401
from tests.outside_data import MODELS, needs_models
from tests.ui.parts import announce, child_dialog, click, on, opened, people_in, press, until, words

NOBODY = Sighting(0, Match())


def wizard_of(app, download=False):
    wizard = until(lambda: app.windows.open.get("wizard"), "the wizard to open by itself")
    if isinstance(wizard.page, WelcomePage) and not download:
        wizard.page.download.setChecked(False)
    return wizard


def with_face(app):
    """On the page that saves, as if the owner had been captured."""
    wizard = wizard_of(app)
    wizard.context.draft.name, wizard.context.draft.template = "Alex", owner_person().templates[0]
    wizard.turn_to(GesturePage)
    return wizard


@pytest.mark.parametrize("models", [None, pytest.param(MODELS, marks=needs_models, id="extra")])
def test_from_first_start_to_a_store_that_unlocks(start, home, owner_video, film, models):
    app = start(home, owner_video, models_dir=str(models or ""))
    wizard = wizard_of(app)
    on(wizard, WelcomePage).entry.setText("Alex")
    press(wizard.page.entry, Qt.Key.Key_Return)
    click(on(wizard, KeyPage).use_file)
    on(wizard, FacePage)
    click(wizard.next)
    page = on(wizard, GesturePage)
    until(lambda: page.complete, "the gesture")
    assert not home.faces.exists()
    click(wizard.next)
    assert "shut your eyes and open them, then open your mouth" in words(on(wizard, DonePage))
    click(wizard.next)
    until(lambda: not app.windows.open and not app.link.status.camera_on, "the camera to be let go")

    (person,) = people = people_in(home)
    assert (person.name, len(person.templates)) == ("Alex", 1)
    assert person.calibration.eyes_shut > 0 and person.calibration.mouth_open > 0
    assert person.needs_extra_models is bool(models) is ((usual_score(person, None) or 0) > 0.7)
    load_all(models)
    settings = file.load(home)
    assert settings == replace(DEFAULTS, key_storage=KeyStorage.FILE)
    assert not autostart.is_enabled()  # with --home it is offered, but not ticked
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


def test_a_captured_face_is_discarded_only_after_asking_and_then_leaves_nothing(start, home):
    app = start(home)
    wizard = with_face(app)
    press(wizard, Qt.Key.Key_Escape)
    press(child_dialog(wizard, Question), Qt.Key.Key_Escape)
    assert wizard.isVisible() and wizard.context.draft.template
    wizard.close()
    click(child_dialog(wizard, Question).yes)
    until(lambda: not app.windows.open and not app.link.status.camera_on)
    assert not home.data.exists() and not autostart.is_enabled()
    assert app.window.isVisible() and "Not set up yet" in words(app.window)


def test_no_camera_points_to_the_demo_and_other_faults_to_their_remedy(start, home):
    wizard = wizard_of(start(home, key_storage="file"))
    click(wizard.next)
    page = on(wizard, FacePage)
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
    on(wizard, FacePage)
    assert not wizard.context.draft.changes


def test_a_locked_keyring_is_not_taken_for_a_missing_one(start, home, gnome_keyring):
    lab.lock_keyring(gnome_keyring)
    wizard = wizard_of(start(home))
    click(wizard.next)
    page = on(wizard, KeyPage)
    assert "is locked" in words(page) and page.unlock.isVisible()


def test_a_lock_only_desktop_offers_only_the_password(start, home):
    wizard = wizard_of(start(home, desktop=True, locker="command", lock_command="true"))
    assert not ModePage.applies(wizard.context.draft)
    click(wizard.next)
    on(wizard, KeyPage)
    assert ModePage.applies(wizard.context.draft)
    wizard.turn_to(ModePage)
    assert "not unlock" in words(wizard) and wizard.page.retry.isVisible()
    assert [mode for mode, card in wizard.page.modes.cards.items() if card.isEnabled()] == [UnlockMode.OFF]
    assert wizard.next.text() == "Save"


def test_a_lock_only_desktop_is_offered_the_built_in_screen_as_the_weaker_one(xvfb, start, home):
    wizard = wizard_of(start(home, desktop=True, locker="command", lock_command="true"))
    wizard.turn_to(ModePage)
    prompts = wizard.page.modes.cards[UnlockMode.CHALLENGE]
    assert wizard.page.builtin.isVisible() and not prompts.isVisible()
    wizard.page.builtin.click()
    assert "less secure than" in words(wizard)
    prompts.radio.click()
    assert wizard.context.draft.changes == {"locker": "builtin", "unlock_mode": UnlockMode.CHALLENGE}


def test_a_failed_trial_says_why_and_the_finish_installs_the_entries(start):
    app = start(Home.at(None), desktop=True, key_storage="file")
    wizard = with_face(app)
    click(wizard.skip)
    page = on(wizard, DonePage)
    assert not wizard.back.isVisible() and not wizard.cancel.isVisible()
    click(page.lock)
    until(lambda: page.lock.text() == "Try again")
    assert "locker" in page.problem.text() and "all set" not in words(page)
    click(wizard.next)
    until(lambda: not app.windows.open)
    assert autostart.is_enabled() and autostart.has_launcher()
    assert file.load(Home.at(None)).key_storage is KeyStorage.KEYRING  # --set stores nothing


def test_the_start_at_login_keeps_the_home_and_leaves_the_other_entry_alone(start, home):
    autostart.install_launcher()
    wizard = with_face(app := start(home, key_storage="file"))
    click(wizard.skip)
    on(wizard, DonePage).entries.at_login.click()
    click(wizard.next)
    until(lambda: not app.windows.open)
    (entry,) = (platformdirs.user_config_path() / "autostart").glob("*.desktop")
    assert f"--home {home.data}" in entry.read_text() and autostart.has_launcher()


def test_a_trial_says_why_the_face_did_not_unlock(start, home):
    wizard = wizard_of(app := start(home))
    wizard.turn_to(DonePage)
    for why in ([Decision(Act.WHY_PASSWORD, Reason.WRONG_GESTURE)], []):
        announce(
            app, Status(State.LOCKED), Status(State.BLIND), Decision(Act.PASSWORD, Reason.PASSWORD), *why
        )
        assert ("The gesture was wrong" if why else "unlocked with your password") in words(wizard)


@pytest.mark.slow
@pytest.mark.parametrize("degrees", [0, 90])
def test_the_trial_locks_a_real_screen_and_the_gesture_opens_it(
    mate_screensaver, webcam, start, home, degrees
):
    webcam.turn(degrees)
    app = start(home, camera=None, desktop=True, key_storage="file")
    wizard = wizard_of(app)
    click(wizard.next)
    on(wizard, FacePage)
    click(wizard.next)
    on(wizard, GesturePage)
    click(wizard.skip)
    page = on(wizard, DonePage)
    assert people_in(home)[0].cameras and file.load(home).camera == ""
    click(page.lock)
    until(lambda: app.link.status.state is State.LOCKED and lab.mate_is_active(mate_screensaver))
    webcam.show("gesture")
    until(lambda: "It works" in words(page))
    assert not lab.mate_is_active(mate_screensaver)


@pytest.mark.slow
def test_hands_free_is_rehearsed_too(start, home, film):
    blink = [*footage.held(footage.RESTING, 0.8), *footage.BLINK, *footage.held(footage.BLINK[-1] + 1, 0.5)]
    wizard = with_face(start(home, film(list(footage.owner(blink + footage.talking(2))) * 8)))
    click(wizard.page.other_way)
    on(wizard, ModePage).modes.cards[UnlockMode.HANDS_FREE].radio.click()
    click(wizard.next)
    page = on(wizard, HandsFreePage)
    until(lambda: page.complete)


@pytest.mark.slow
def test_each_screen_gives_a_look_unless_it_is_passed_over(
    start, enrolled_home, owner_video, qt, monkeypatch
):
    monkeypatch.setattr(QGuiApplication, "screens", lambda: [qt.primaryScreen()] * 3)
    window = opened(start(enrolled_home, owner_video), "people")
    click(window.card.add_look)
    wizard = child_dialog(window, Wizard)
    wizard.page.screens.click()
    click(wizard.next)
    on(wizard, FacePage)
    click(wizard.next)
    page = on(wizard, ScreensPage)
    press(until(lambda: page.target), Qt.Key.Key_Escape)
    until(lambda: not window.findChildren(Wizard))
    labels = [look.label for look in people_in(enrolled_home)[0].templates]
    assert labels[-3:] == ["Glasses", "Screen 1", "Screen 3"]


def view_with(t, signs):
    subject = Subject(0.5, 0.4, 0.3, 0, 0, replace(NOBODY, signs=signs))
    return View(t, np.zeros((64, 48, 3), np.uint8), None, subject, None, None)


@pytest.mark.parametrize("sounds", [True, False])
def test_the_text_the_cartoon_and_the_tone_keep_step(start, home, monkeypatch, sounds):
    announcer = mock.Mock()
    monkeypatch.setattr("bananalock.ui.wizard.rehearsal_pages.find_announcer", lambda: announcer)
    page = with_face(start(home, sounds=sounds)).page
    eyes = frozenset({Step.EYES_SHUT})
    for signs, text, pose in (
        (Signs(), "Shut your eyes", Step.EYES_SHUT),
        (Signs(holding=eyes), "Shut your eyes", Step.EYES_SHUT),
        (Signs(holding=eyes, held=eyes), "Open your eyes", None),
        (Signs(holding=eyes, held=eyes), "Open your eyes", None),
        (Signs(step=Step.EYES_SHUT), "Open your mouth", Step.MOUTH_OPEN),
    ):
        page.view_received(view_with(0.0, signs))
        assert (page.advice_label.text(), page.example.step) == (text, pose)
    assert announcer.play.call_args_list == [mock.call(Sound.STEP)] * sounds
    assert ("tone" in words(page)) is sounds and not page.tasks[0].meter.isVisible()


@pytest.mark.slow
def test_real_blinks_and_talk_are_not_scolded(start, home, film):
    rest = footage.held(footage.RESTING, 0.5)
    blinks = [*rest, *footage.BLINK, *rest, *footage.eyes_shut(0.15), *rest]
    video = film(footage.owner(rest * 4 + blinks * 2 + footage.talking(1) + footage.gesture()))
    wizard = with_face(start(home, video))
    page, said, poses = wizard.page, set(), []

    def note(view):
        said.add(page.advice_label.text())
        poses.extend(view.subject.sighting.signs.holding if view.subject and not page.rehearsal.made else ())

    wizard.context.feed.view_received.connect(note)
    until(lambda: page.complete, "the gesture")
    prompts = {"Shut your eyes", "Open your eyes", "Open your mouth", "Close your mouth"}
    assert Step.EYES_SHUT in poses and said <= {*prompts, "Done. That is your gesture."}


def test_a_turn_points_the_way_that_the_mirror_moves(qt):
    assert step_prompt(Step.TURN_LEFT).startswith("←") and step_prompt(Step.TURN_RIGHT).endswith("→")
    ring, shot = sweep.Sweep(), FaceSample(np.zeros((1, 128), np.float32), 1.0, "camera")
    turned = SimpleNamespace(yaw=-0.4)
    assert reach(Step.TURN_RIGHT, turned, rest=0.0) > 0
    for yaw in [0.0] * sweep.RESTING_SHOTS + [turned.yaw]:
        ring.add(Subject(0.5, 0.4, 0.3, yaw, 0, NOBODY), shot)
    assert ring.reached == {0}  # the right of the mirrored picture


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
        (0.2, Signs(), 0, None),
        (0.3, Signs(missed=((Step.EYES_SHUT, Miss.TOO_SHORT),)), 0, None),
        (0.4, Signs(step=Step.MOUTH_OPEN, step_reach=0.2), 0, None),
        (0.5, Signs(missed=((Step.EYES_SHUT, Miss.TOO_SLIGHT),)), 0, Slip.TOO_SLIGHT),
        (0.6, Signs(step=Step.EYES_SHUT, too_few_frames=True), 0, Slip.TOO_FEW_FRAMES),
        (0.8, Signs(step=Step.EYES_SHUT), 1, None),
        (1.0, Signs(step=Step.TURN_LEFT), 0, Slip.OUT_OF_TURN),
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


def test_a_face_at_the_top_of_a_portrait_picture_is_in_view(qt):
    bgr = np.zeros((640, 480, 3), np.uint8)
    bgr[40:140, 190:290, 2] = 255
    view = View(0.0, bgr, None, Subject(0.5, 90 / 480, 100 / 480, 0, 0, NOBODY), None, None)
    for widget, x, y in ((CameraView(280, 210), 140, 52), (FaceView(200), 100, 80)):
        widget.see(view)
        assert widget.grab().toImage().pixelColor(x, y).name() == "#ff0000"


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
