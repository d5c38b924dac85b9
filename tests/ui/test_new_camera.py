"""The offer to add a look on a camera that nobody is enrolled on."""

from dataclasses import replace

import pytest
from PySide6.QtTest import QTest

from bananalock.auth.completion import tied_to
from bananalock.auth.store.file import Store
from bananalock.camera import devices, v4l2
from bananalock.camera.device import Device
from bananalock.reasons import Reason
from bananalock.runtime.refusals import NotProved
from bananalock.session.status import State, Status
from bananalock.settings import file
from bananalock.settings.schema import KeyStorage
from bananalock.ui.common.proof import ProofPrompt
from bananalock.ui.tray.notices import Notices
from bananalock.ui.wizard.face_page import FacePage
from bananalock.ui.wizard.intro_pages import WhosePage
from tests.footage_fixtures import owner_person
from tests.ui.parts import (
    MARKUP,
    announce,
    as_if_no_camera_were_named,
    child_dialog,
    click,
    on,
    people_in,
    until,
    words,
)


def test_each_camera_is_offered_once_even_across_restarts(start, enrolled_home, monkeypatch):
    told = []
    monkeypatch.setattr(Notices, "tell", lambda self, title, body: MARKUP in body and told.append(body))
    camera = Device("usb:1:2:SN2:00:0@1-2", MARKUP, "", False)
    plugged = Status(State.GUARDING, new_camera=camera)
    remembered = enrolled_home.camera_offers

    app = as_if_no_camera_were_named(start(enrolled_home))
    announce(app, replace(plugged, state=State.LOCKED))
    assert not told
    announce(app, plugged, Status(State.GUARDING), plugged)
    until(lambda: told and remembered.exists())

    app = as_if_no_camera_were_named(start(enrolled_home))
    announce(app, replace(plugged, new_camera=replace(camera, id="usb:1:2:SN2:00:0@3-1")))
    until(lambda: MARKUP in words(app.window))
    click(app.window.new_camera.dismiss)
    announce(app, Status(State.GUARDING), plugged)
    assert len(told) == 1 and not app.window.new_camera.isVisible()
    until(lambda: "dismissed" in remembered.read_text())
    announce(app, replace(plugged, new_camera=replace(camera, id="usb:1:2:SN3:00:0@1-2")))
    assert len(told) == 2 and app.window.new_camera.isVisible()


@pytest.fixture
def listed(webcam, monkeypatch):
    """This process lists the model webcams too."""
    monkeypatch.setattr(devices, "SYSFS", webcam.root / "class")
    monkeypatch.setattr(devices, "DEV", webcam.root / "dev")
    monkeypatch.setattr(v4l2, "capture_formats", lambda node: ["YUYV"])
    return devices.list_devices


def take_the_offer(app):
    until(lambda: app.camera_offer.camera, "the offer")
    app.windows.show_main()
    click(app.window.add_look)
    wizard = until(lambda: app.windows.open.get("wizard"))
    click(wizard.next)
    return wizard


@pytest.mark.slow
def test_with_no_enrolled_camera_connected_the_password_adds_one(listed, start, enrolled_home, monkeypatch):
    monkeypatch.setattr("bananalock.desktop.linux.password.is_right", lambda typed: typed == "ripe")
    left_behind = "usb:1:2:SN2:00:0@1-2"
    Store(enrolled_home, KeyStorage.FILE).update(lambda _: (tied_to(owner_person(), left_behind, 0),))
    app = start(enrolled_home, camera=None)
    wizard = take_the_offer(app)
    prompt = child_dialog(wizard, ProofPrompt)
    until(lambda: "Use your password" in words(prompt))
    assert str(NotProved(Reason.WRONG_CAMERA, None)) in words(prompt)
    QTest.keyClicks(prompt.password, "ripe\r")
    on(wizard, FacePage)
    click(wizard.next)
    until(lambda: not app.windows.open and not app.camera_offer.camera, "the offer to end")
    assert people_in(enrolled_home)[0].cameras == (listed()[0].id, left_behind)
    assert file.load(enrolled_home).camera == ""


@pytest.mark.slow
def test_the_look_is_for_whoever_gave_the_proof(webcam, listed, start, enrolled_home):
    (first,) = listed()
    alex = tied_to(owner_person(), first.id, 0)
    unlike = tuple(replace(look, embedding=-look.embedding) for look in alex.templates)
    Store(enrolled_home, KeyStorage.FILE).update(
        lambda _: (replace(alex, name="Abe", templates=unlike), alex)
    )
    app = start(enrolled_home, camera=None)
    webcam.another(1, "SN2", "Desk Webcam")
    wizard = take_the_offer(app)
    assert on(wizard, WhosePage).names.currentItem().text() == "Alex"
    click(wizard.next)
    page = on(wizard, FacePage)
    until(lambda: page.cameras.currentText() == "Desk Webcam")
    click(wizard.next)
    until(lambda: not app.windows.open)
    assert [person.cameras for person in people_in(enrolled_home)] == [
        (first.id,),
        (listed()[1].id, first.id),
    ]
