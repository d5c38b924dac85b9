"""The settings, the people and the log."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bananalock.auth.completion import tied_to
from bananalock.auth.people import Role
from bananalock.auth.store.file import Store
from bananalock.camera.device import Device
from bananalock.desktop.detect import entries as autostart
from bananalock.perception.steps import Step
from bananalock.runtime import known_cameras
from bananalock.runtime.access_log import AccessLog
from bananalock.session.status import State
from bananalock.settings import file
from bananalock.settings.schema import DEFAULTS, SETTINGS, KeyStorage
from bananalock.ui.common.proof import ProofPrompt
from bananalock.ui.wizard.face_page import FacePage
from bananalock.ui.wizard.rehearsal_pages import GesturePage
from bananalock.ui.wizard.swap_page import SwapPage
from bananalock.ui.wizard.window import Wizard
from tests.footage_fixtures import owner_person
from tests.ui.parts import MARKUP, child_dialog, click, on, opened, people_in, press, until, words


def settings_of(app):
    dialog = opened(app, "settings")
    until(lambda: dialog.all_stored and dialog.tabs.count() > 1)
    return dialog


def rows(window):
    model = window.model
    return [[model.index(row, column).data() for column in (1, 2, 3)] for row in range(model.rowCount())]


def test_moving_the_threshold_changes_the_decision(start, home, owner_video):
    """His enrolled look is nudged away, as another day's light would, to lie between the slider's ends."""
    look = owner_person().templates[0]
    nudge = np.random.default_rng(0).normal(size=128)
    moved = look.embedding + 0.19 * nudge / np.linalg.norm(nudge)
    far = replace(look, embedding=(moved / np.linalg.norm(moved)).astype(np.float32))
    Store(home, KeyStorage.FILE).update(lambda _: (replace(owner_person(), templates=(far,)),))
    file.save(home, {"match_threshold": 0.3})
    app = start(home, owner_video)
    dialog = settings_of(app)
    until(lambda: dialog.live.verdict.text() == "Alex: close enough to unlock")
    press(dialog.fields["match_threshold"].slider, Qt.Key.Key_Home)
    until(lambda: dialog.all_stored)
    assert file.load(home).match_threshold == app.link.service.stored.settings.match_threshold == 0.18
    until(lambda: dialog.live.verdict.text() == "Alex: not close enough to unlock")
    assert "The limit is 0.180" in words(dialog)
    dialog.tabs.setCurrentIndex(1)
    until(lambda: not app.link.status.camera_on, "the camera to be let go")


def test_a_weaker_setting_is_stored_once_the_owner_is_seen(
    start, enrolled_home, owner_video, recording_clock
):
    with recording_clock.held():
        dialog = settings_of(start(enrolled_home, owner_video))
        click(dialog.presets["relaxed"])
        assert "blink" in words(child_dialog(dialog, ProofPrompt))
        assert not enrolled_home.settings.exists()
    until(lambda: dialog.all_stored)
    assert file.load(enrolled_home).match_threshold > DEFAULTS.match_threshold
    assert dialog.presets["relaxed"].isChecked() and not dialog.problem.isVisible()


def test_without_proof_a_weaker_setting_springs_back(start, enrolled_home):
    dialog = settings_of(start(enrolled_home))
    slider = dialog.fields["lock_after"].slider
    before = slider.value()
    press(slider, Qt.Key.Key_End)
    press(child_dialog(dialog, ProofPrompt), Qt.Key.Key_Escape)
    until(lambda: dialog.all_stored)
    assert slider.value() == before and dialog.problem.isVisible() and not enrolled_home.settings.exists()


def test_turning_off_the_start_at_login_needs_proof(start, enrolled_home):
    autostart.set_enabled(True)
    dialog = settings_of(start(enrolled_home))
    until(dialog.entries.at_login.isChecked)
    dialog.entries.at_login.click()
    press(child_dialog(dialog, ProofPrompt), Qt.Key.Key_Escape)
    until(dialog.entries.at_login.isChecked)
    assert autostart.is_enabled()


def test_every_setting_has_a_control_and_edits_outlast_closing(start, home):
    app = start(home, stranger_after=3)
    dialog = settings_of(app)
    assert dialog.fields.keys() == SETTINGS.keys() and not dialog.fields["stranger_after"].isEnabled()
    press(dialog.fields["unlock_mode"].box, Qt.Key.Key_Up)  # past the prompts, which no locker here can show
    dialog.fields["always_watch"].box.click()
    QTest.keyClicks(dialog.fields["lock_command"].line, "i3lock -n\r")
    dialog.entries.at_login.click()
    dialog.close()
    until(lambda: "settings" not in app.windows.open and autostart.is_enabled())
    assert file.load(home) == replace(
        DEFAULTS, unlock_mode="off", always_watch=True, lock_command=("i3lock", "-n")
    )
    dialog = settings_of(app)
    click(dialog.restore)
    press(child_dialog(dialog), Qt.Key.Key_Return)
    assert dialog.all_stored and file.load(home) != DEFAULTS
    click(dialog.restore)
    click(child_dialog(dialog).yes)
    until(lambda: dialog.all_stored)
    assert file.load(home) == DEFAULTS and not dialog.fields["always_watch"].box.isChecked()


def test_the_locker_is_not_changed_under_random_prompts_without_asking(xvfb, start, home):
    file.save(home, {"locker": "builtin"})
    dialog = settings_of(start(home))
    mode, locker = dialog.fields["unlock_mode"], dialog.fields["locker"]
    assert "standard gesture: shut your eyes" in mode.help.text() and "prompts" not in mode.help.text()
    press(mode.box, Qt.Key.Key_Up)
    until(lambda: dialog.all_stored)
    assert "prompts" in mode.help.text() and "standard gesture" not in mode.help.text()
    for answer, stored in (("no", ("builtin", "challenge")), ("yes", ("hyprlock", "gesture"))):
        press(locker.box, Qt.Key.Key_Up)
        click(getattr(child_dialog(dialog), answer))
        until(lambda: dialog.all_stored)
        assert (file.load(home).locker, file.load(home).unlock_mode) == stored
        assert (locker.box.currentData(), mode.box.currentData()) == stored


def test_prompts_that_the_file_asks_for_in_vain_are_pointed_out(start, home):
    file.save(home, {"locker": "i3lock", "unlock_mode": "challenge"})
    assert "Face unlock cannot work" in settings_of(start(home)).problem.text()


def test_the_face_match_mark_moves_with_its_slider(start, home):
    dialog = settings_of(start(home))
    before = dialog.live.match.mark
    press(dialog.fields["match_threshold"].slider, Qt.Key.Key_Right)
    assert dialog.live.match.mark > before
    until(lambda: dialog.all_stored)


def test_the_connected_network_is_offered_and_others_can_be_typed(start, home, monkeypatch):
    sensors = SimpleNamespace(networks=lambda: frozenset({MARKUP}))
    monkeypatch.setattr("bananalock.ui.settings.networks_field.find_sensors", lambda: sensors)
    dialog = settings_of(start(home))
    dialog.tabs.setCurrentIndex(1)
    field = dialog.fields["trusted_networks"]
    item = until(lambda: field.networks.item(0))
    assert item.text() == f"{MARKUP} (connected now)" and not home.settings.exists()
    field.networks.setCurrentRow(0)
    press(field.networks, Qt.Key.Key_Space)
    QTest.keyClicks(field.line, "Al's, 5G\r")
    until(lambda: dialog.all_stored)
    assert file.load(home).trusted_networks == (MARKUP, "Al's, 5G")
    press(field.networks, Qt.Key.Key_Space)
    until(lambda: dialog.all_stored)
    assert file.load(home).trusted_networks == ("Al's, 5G",)


def test_a_camera_is_shown_by_name_in_every_window(start, home):
    camera = Device("usb:1:2:SN2:00:0@1-2", "Desk Webcam", "", False)
    known_cameras.remember(home, camera)
    Store(home, KeyStorage.FILE).update(lambda _: (tied_to(owner_person(), camera.id, 0),))
    file.save(home, {"camera": camera.id})
    AccessLog(home).add("config", f"camera = {camera.id}")
    app = start(home)
    box, people, log = settings_of(app).fields["camera"].box, opened(app, "people"), opened(app, "log")
    until(lambda: box.currentText() == "Desk Webcam (not connected)")
    until(lambda: "Desk Webcam" in people.card.looks.item(0).text())
    until(lambda: rows(log) == [["Settings changed", "", "Camera: Desk Webcam"]])
    assert "shut your eyes and open them" in words(people)


def test_a_broken_file_is_named_and_left_alone(start, home):
    home.config.mkdir()
    home.settings.write_text("lock_after = banana")
    dialog = settings_of(start(home))
    dialog.fields["always_watch"].box.click()
    until(lambda: dialog.all_stored)
    assert "settings.toml" in dialog.problem.text() and home.settings.read_text() == "lock_after = banana"


def test_renaming_and_a_lesser_role_each_need_proof_and_are_logged(start, enrolled_home, owner_video):
    app = start(enrolled_home, owner_video)
    window = opened(app, "people")
    click(window.card.rename)
    question = child_dialog(window)
    question.body.setText(MARKUP)
    press(question.body, Qt.Key.Key_Return)
    until(lambda: window.card.name.text() == MARKUP)
    press(window.card.role, Qt.Key.Key_Down)
    until(lambda: people_in(enrolled_home)[0].role is Role.PRESENCE)
    until(lambda: len(AccessLog(enrolled_home).entries()) == 4)
    log = opened(app, "log")
    until(lambda: rows(log))
    assert rows(log) == [
        ["Person changed", MARKUP, "Only keeps the screen unlocked"],
        ["Owner check passed", MARKUP, "An enrolled person was recognised"],
        ["Person changed", "Alex", f"Renamed to {MARKUP}"],
        ["Owner check passed", "Alex", "An enrolled person was recognised"],
    ]


def test_forgetting_everything_asks_first_and_leaves_no_face_key_or_log(start, enrolled_home, owner_video):
    app = start(enrolled_home, owner_video)
    AccessLog(enrolled_home).add("lock", "absent")
    window = opened(app, "people")
    click(window.forget)
    press(child_dialog(window), Qt.Key.Key_Return)
    assert enrolled_home.faces.exists()
    click(window.forget)
    click(child_dialog(window).yes)
    until(lambda: app.link.status.state is State.NOT_ENROLLED and "Nobody is enrolled" in words(window))
    assert not any(path.exists() for path in (enrolled_home.faces, enrolled_home.key, enrolled_home.log))


@pytest.mark.slow
def test_looks_and_the_gesture_can_be_changed(start, enrolled_home, owner_video):
    window = opened(start(enrolled_home, owner_video), "people")
    before = len(people_in(enrolled_home)[0].templates)
    click(window.card.add_look)
    wizard = child_dialog(window, Wizard)
    click(wizard.next)
    on(wizard, FacePage)
    click(wizard.next)
    until(lambda: window.card.looks.count() == before + 1)
    assert people_in(enrolled_home)[0].templates[-1].label == "Glasses"

    window.card.looks.setCurrentRow(before)
    click(window.card.delete_look)
    click(child_dialog(window).yes)
    until(lambda: window.card.looks.count() == before)

    click(window.card.change_gesture)
    wizard = child_dialog(window, Wizard)
    click(on(wizard, GesturePage).more)
    click(wizard.skip)
    until(lambda: "A private gesture" in words(window))
    assert people_in(enrolled_home)[0].gesture == (Step.EYES_SHUT, Step.MOUTH_OPEN, Step.TURN_LEFT)


@pytest.mark.slow
def test_someone_else_is_added_after_proof_without_being_locked_out(
    mate_screensaver, webcam, start, enrolled_home
):
    app = start(enrolled_home, camera=None, desktop=True)
    window = opened(app, "people")
    click(window.add)
    wizard = child_dialog(window, Wizard)
    wizard.page.entry.setText("Eileen")
    wizard.page.roles.cards[Role.PRESENCE].radio.click()
    click(wizard.next)
    page = on(wizard, SwapPage)
    until(lambda: "That is still Alex" in words(page))
    assert app.link.status.state is State.PAUSED and not wizard.next.isEnabled()
    webcam.show("stranger")
    until(lambda: "Hello, Eileen" in words(page))
    click(wizard.next)
    page = on(wizard, FacePage)
    webcam.show("owner")
    until(lambda: "already enrolled" in words(page) and not page.sweep.samples, "his return to be noticed")
    webcam.show("stranger")
    click(wizard.next)
    until(lambda: window.names.count() == 2 and app.link.status.state is not State.PAUSED)
    assert [(p.name, p.role) for p in people_in(enrolled_home)] == [
        ("Alex", "unlock"),
        ("Eileen", "presence"),
    ]
    assert "lock" not in [entry.event for entry in AccessLog(enrolled_home).entries()]


def test_the_log_is_newest_first_and_can_show_only_what_is_worrying(start, enrolled_home):
    for entry in (("refuse", "stranger"), ("config", "lock_after = 6, keep_awake = true"), ("new", "thing")):
        AccessLog(enrolled_home).add(*entry)
    window = opened(start(enrolled_home), "log")
    until(lambda: rows(window))
    refusal = ["Refused", "", "The face at the desk was not recognised"]
    changes = "Lock after I leave: 6 s, Keep the screen awake: on"
    assert rows(window) == [["new", "", "thing"], ["Settings changed", "", changes], refusal]
    window.warnings_only.click()
    assert rows(window) == [refusal]
