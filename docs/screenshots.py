"""Makes the pictures in docs/images. The only face in them is NASA's public-domain astronaut.

python docs/screenshots.py               the few that the manual shows
python docs/screenshots.py --all FOLDER  every page and state, light and dark, to look over
QT_SCALE_FACTOR=2 before either gives 200%. It uses a throw-away home and touches no desktop.
"""

import argparse
import cmath
import json
import math
import os
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QWidget

from bananalock import clock
from bananalock.auth.enrolment import template_of
from bananalock.auth.store.keys import KeyringLocked, NoKeyring
from bananalock.camera.device import Device
from bananalock.camera.frames import CameraBusy, CameraForbidden, CameraMissing
from bananalock.demo import footage
from bananalock.desktop.builtin.protocol import Cue, Scene, Thumbnail
from bananalock.home import Home
from bananalock.lockscreen import windows as lock_windows
from bananalock.perception.measurements import Match, MatchLevel
from bananalock.perception.steps import DEFAULT_GESTURE, Miss, Signs, Step
from bananalock.reasons import Reason
from bananalock.runtime import known_cameras
from bananalock.runtime.access_log import AccessLog
from bananalock.runtime.messages import Advice, View
from bananalock.runtime.options import Options
from bananalock.runtime.refusals import NotProved
from bananalock.runtime.service import Service
from bananalock.session.auto_lock import LONG_COUNTDOWN_S
from bananalock.session.events import Act, AwayReport, Decision
from bananalock.session.status import State, Status
from bananalock.settings.schema import KeyStorage
from bananalock.ui.common import application, theme
from bananalock.ui.common.feed import Feed
from bananalock.ui.common.proof import admin_for
from bananalock.ui.demo.process import DemoFrame
from bananalock.ui.demo.window import DemoWindow
from bananalock.ui.tray.app import TrayApp
from bananalock.ui.wizard import flows, sweep
from bananalock.ui.wizard.done_page import DonePage
from bananalock.ui.wizard.face_page import FacePage
from bananalock.ui.wizard.intro_pages import NewCameraPage, WelcomePage, WhosePage
from bananalock.ui.wizard.key_page import KeyPage
from bananalock.ui.wizard.mode_page import ModePage
from bananalock.ui.wizard.page import Page
from bananalock.ui.wizard.rehearsal_pages import GesturePage, HandsFreePage
from bananalock.ui.wizard.screens_page import ScreensPage
from bananalock.ui.wizard.swap_page import SwapPage
from bananalock.ui.wizard.window import Wizard

IMAGES = Path(__file__).parent / "images"
MANUAL = {
    "wizard-face-light": "enrol",
    "wizard-gesture-light": "gesture",
    "settings-0-dark": "settings",
    "status-guarding-light": "status",
}
SCHEMES = {"light": QColor("#efefef"), "dark": QColor("#2d2d30")}
FONT_POINTS = 11
SCREEN = {"width": 3840, "height": 2160, "logicalDpi": 96, "logicalBaseDpi": 96}
LOCK_SCREEN_PX = (1040, 620)
VIDEO_S = 200
VIDEO_FPS = 10
PATIENCE_S = 30
NO_BUS = "unix:path=/nonexistent"
LAPTOP, DOCK = Device("laptop@1", "Integrated Camera", "", False), Device("dock@2", "Desk Webcam", "", False)

Scenes = Iterator[tuple[str, QWidget]]


def astronaut_video(path: Path) -> Path:
    picture = cv2.resize(skimage.data.astronaut()[:270, 45:405, ::-1], (footage.WIDTH_PX, footage.HEIGHT_PX))
    swaying = [np.roll(picture, round(2 * math.sin(math.tau * n / VIDEO_FPS)), 1) for n in range(VIDEO_FPS)]
    return footage.write(path, swaying * VIDEO_S, VIDEO_FPS)


def wait(seconds: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.005)


def a_view(app: TrayApp) -> View:
    views: list[View] = []
    feed = Feed(app.link, app)
    feed.view_received.connect(lambda view: view.sample and views.append(view))
    feed.start()
    deadline = time.monotonic() + PATIENCE_S
    while not views and time.monotonic() < deadline:
        wait(0.05)
    feed.stop()
    return views[0]


def circling(view: View, share: float) -> Iterator[View]:
    """A photo cannot turn its head, so the pose that goes with it is made up."""
    assert view.subject
    turns = [0j] * 8 + [cmath.rect(1.5, math.tau * (share * n / 40 + 0.5)) for n in range(40)]
    for turn in turns + turns[-1:] * 20:
        yaw, pitch = -turn.real * sweep.TURNED_YAW, turn.imag * sweep.TURNED_PITCH_WIDTHS
        yield replace(view, subject=replace(view.subject, yaw=yaw, pitch=pitch))


def showing(view: View, **changes: object) -> View:
    """With a made-up match or signs."""
    assert view.subject
    return replace(view, subject=replace(view.subject, sighting=replace(view.subject.sighting, **changes)))


def turned_to(wizard: Wizard, kind: type[Page], views: Iterable[View] = ()) -> Wizard:
    wizard.show()
    wizard.turn_to(kind)
    wizard.context.feed.stop()
    for view in views:
        wizard.page.view_received(view)
    return wizard


def wizard_scenes(app: TrayApp, view: View) -> Scenes:
    wizard = flows.first_setup(app.link)
    draft = wizard.context.draft
    draft.name = "Eileen"
    yield "wizard-welcome", turned_to(wizard, WelcomePage)
    for draft.obstacle in (
        NoKeyring(),
        KeyringLocked("The system keyring is locked. Unlock it, then try again."),
    ):
        yield f"wizard-{type(draft.obstacle).__name__}", turned_to(wizard, KeyPage)
    draft.obstacle = None
    yield "wizard-face", turned_to(wizard, FacePage, circling(view, 0.55))
    wizard.reject()
    yield "small-discard", (question := open_dialog(wizard))
    question.reject()
    backlit = [replace(view, t=view.t + later_s, advice=Advice.BACKLIT) for later_s in (1, 2)]
    yield "wizard-face-advice", turned_to(wizard, FacePage, backlit)
    for error in (
        CameraMissing("No camera was found. Plug one in, or check its privacy switch."),
        CameraBusy("Another program is using Integrated Camera. Close that program to free it."),
        CameraForbidden("You may not open Integrated Camera. Join the video group, then log in again."),
    ):
        wizard.page.problem_received(error)
        yield f"wizard-{type(error).__name__}", wizard
    yield "wizard-gesture", turned_to(wizard, GesturePage, [showing(view, signs=Signs())])
    wizard.page.view_received(showing(view, signs=Signs(step=Step.EYES_SHUT)))
    yield "wizard-gesture-second", wizard
    draft.gesture = (Step.TURN_LEFT, Step.EYES_SHUT, Step.TURN_RIGHT, Step.MOUTH_OPEN)
    slip = showing(view, signs=Signs(missed=((Step.TURN_LEFT, Miss.TOO_SLIGHT),)))
    yield "wizard-gesture-longest", turned_to(wizard, GesturePage, [slip])
    draft.gesture = DEFAULT_GESTURE
    yield "wizard-mode", turned_to(wizard, ModePage)
    wizard.page.builtin.setChecked(True)
    wizard.page.builtin.show()  # there is no X server here
    yield "wizard-mode-builtin", wizard
    draft.changes.clear()
    yield "wizard-hands-free", turned_to(wizard, HandsFreePage, [view])
    wizard.saved = True
    yield "wizard-done", turned_to(wizard, DonePage)
    app.link.emit_update(Decision(Act.WHY_PASSWORD, Reason.NO_GESTURE))
    yield "wizard-done-by-password", wizard
    wizard.reject()
    assert view.sample
    draft.template, draft.seen_by = template_of([view.sample]), LAPTOP.id
    admin = admin_for(app.link, app.window, KeyStorage.FILE)
    docked = replace(draft.template, label="Glasses", camera=DOCK.id, added=time.time())
    admin.enrol(replace(draft.person(), templates=(*draft.person().templates, docked)))
    for camera in (LAPTOP, DOCK):
        known_cameras.remember(app.link.service.options.home, camera)


def later_wizard_scenes(app: TrayApp, view: View) -> Scenes:
    wizard = flows.add_camera(app.link, DOCK)
    yield "wizard-new-camera", turned_to(wizard, NewCameraPage)
    yield "wizard-whose", turned_to(wizard, WhosePage)
    yield "wizard-screens", turned_to(wizard, ScreensPage, [view])
    wizard.reject()
    wizard = flows.add_person(app.link, app.window)
    wizard.context.draft.name = "Sam"
    owner = showing(view, match=Match(MatchLevel.STRONG_MATCH, "Eileen"))
    yield "wizard-swap", turned_to(wizard, SwapPage, [owner])
    wizard.reject()


def open_dialog(window: QWidget) -> QDialog:
    return next(child for child in window.findChildren(QDialog) if child.isVisible())


def status_scenes(app: TrayApp) -> Scenes:
    app.notices.set_note(Act.WHY_PASSWORD, "")
    problem = "MATE's screensaver did not lock. Check that locking is switched on in its settings."
    details = {
        State.GUARDING: Status(State.GUARDING, camera_on=True, camera=LAPTOP),
        State.COUNTDOWN: Status(State.COUNTDOWN, Reason.ABSENT, clock.now() + 6, True),
        State.PAUSED: Status(State.PAUSED, until=clock.now() + 900),
        State.PASSWORD_NEEDED: Status(State.PASSWORD_NEEDED, Reason.TOO_MANY_ATTEMPTS),
        State.LOCK_FAILED: Status(State.LOCK_FAILED, problem=problem),
        State.FAULT: Status(State.FAULT, problem="The system keyring is locked. Unlock it, then try again."),
    }
    for state in State:
        app.link.emit_update(details.get(state, Status(state)))
        yield f"status-{state}", app.window
        if state is State.COUNTDOWN:
            yield "small-countdown", app.countdown
        elif state is State.GUARDING:
            yield "small-menu", app.tray.menu
            yield "small-pause-menu", app.tray.menu.findChild(QMenu)
    for name, status in {
        "dark-room": Status(State.BLIND, Reason.TOO_DARK, camera_on=True),
        "no-models": Status(State.GUARDING, camera_on=True, no_extra_models=True),
        "lost-model": Status(State.PASSWORD_NEEDED, Reason.MODELS_MISSING, no_extra_models=True),
        "login-face": Status(State.GUARDING, Reason.LOGIN_FACE, camera_on=True),
        "idle": Status(State.COUNTDOWN, Reason.IDLE, clock.now() + LONG_COUNTDOWN_S),
        "no-input": Status(State.COUNTDOWN, Reason.INPUT_UNREADABLE, clock.now() + LONG_COUNTDOWN_S),
        "call": Status(State.PAUSED, Reason.CALL_OR_FILM),
        "mains": Status(State.PAUSED, Reason.ON_MAINS),
        "network": Status(State.PAUSED, Reason.TRUSTED_NETWORK),
    }.items():
        app.link.emit_update(status)
        yield f"status-{name}", app.window
        if status.state is State.COUNTDOWN:
            yield f"small-countdown-{name}", app.countdown
    app.link.emit_update(Status(State.COUNTDOWN, Reason.ABSENT, clock.now() + 3, discreet=True))
    yield "small-countdown-film", app.countdown
    app.link.emit_update(Status(State.GUARDING, new_camera=DOCK))
    app.link.emit_update(Decision(Act.WHY_PASSWORD, Reason.NO_GESTURE))
    app.link.emit_update(Decision(Act.REPORT, Reason.SEEN, report=AwayReport(1, 2, 1)))
    yield "status-notes", app.window
    app.notices.show_toast("Someone is behind you", "They may be able to see your screen.")
    yield "small-notice", app.notices.toast


def proof_scenes(app: TrayApp) -> Scenes:
    app.actions.quit.trigger()
    prompt = app.actions.prompt
    assert prompt
    app.link.emit_update(Status(State.GUARDING))
    for reason in (Reason.UNCERTAIN, Reason.WRONG_CAMERA, Reason.WRONG_PASSWORD):
        prompt.show_refusal(NotProved(reason, None))
        yield f"small-proof-{reason}", prompt
    prompt.reject()


def dialog_scenes(app: TrayApp, view: View) -> Scenes:
    log = AccessLog(app.link.service.options.home)
    for entry in (
        ("lock", "absent"),
        ("refuse", "stranger"),
        ("unlock", "gesture", "Eileen"),
        ("config", "lock_after = 6"),
        ("config", f"camera = {DOCK.id}"),
        ("visitor", "stranger"),
        ("wrong-password", "wrong-password"),
        ("why-password", "stranger"),
    ):
        log.add(*entry)
    windows = app.windows
    windows.show_settings()
    windows.show_log()
    windows.show_people()
    wait(2.5)
    settings = windows.open["settings"]
    for tab in range(settings.tabs.count()):
        settings.tabs.setCurrentIndex(tab)
        yield f"settings-{tab}", settings
    networks = settings.fields["trusted_networks"]
    networks.set_value(["Home", "Office 5G"])
    settings.tabs.setCurrentIndex(1)
    yield "settings-networks", settings
    settings.tabs.setCurrentIndex(2)
    (modes := settings.fields["unlock_mode"].box).showPopup()
    yield "small-modes", modes.view().window()
    modes.hidePopup()
    settings.restore.click()
    yield "small-restore", (question := open_dialog(settings))
    question.reject()
    yield "other-log", windows.open["log"]
    people = windows.open["people"]
    yield "other-people", people
    card = people.card
    openers = {"small-rename": card.rename, "small-forget": people.forget, "small-proof": card.change_gesture}
    for name, opener in (openers | {"wizard-person": people.add, "wizard-look": card.add_look}).items():
        opener.click()
        wait(0.8)
        dialog = open_dialog(people)
        yield name, dialog
        dialog.reject()
        wait(0.1)
    demo = DemoWindow()
    demo.show()
    decisions = [Decision(Act.WARN, Reason.ABSENT), Decision(Act.LOCK, Reason.ABSENT)]
    demo.show_report(DemoFrame(12.0, view.bgr, Status(State.LOCKED), decisions))
    yield "other-demo", demo


def save_lock_screen(qt: QApplication, folder: Path) -> None:
    """It is always dark."""
    lock_windows.apply_dark_theme(qt)
    window = lock_windows.MainWindow(takes_password=True)
    window.setFixedSize(*LOCK_SCREEN_PX)
    window.show_scene(Scene(Cue.CHALLENGE, None, 2, Step.TURN_RIGHT))
    face = cv2.imencode(".jpg", skimage.data.astronaut()[10:250, 105:345, ::-1])[1]
    window.show_thumbnail(Thumbnail(face.tobytes(), False))
    window.show()
    wait(0.2)
    window.grab().save(str(folder / "lock-screen.png"), quality=0)


def scenes(app: TrayApp) -> Scenes:
    view = a_view(app)
    app.windows.close()
    app.windows.show_main()
    yield from wizard_scenes(app, view)
    app.link.close()  # from here the states are chosen rather than followed
    wait(0.1)
    service, options = app.link.service, app.link.service.options
    service.options = replace(options, camera=None)  # with --camera, no new camera is offered
    yield from status_scenes(app)
    yield from proof_scenes(app)
    service.options = options
    yield from dialog_scenes(app, view)
    yield from later_wizard_scenes(app, view)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    folder = parser.parse_args().all
    (folder or IMAGES).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("DISPLAY", "WAYLAND_DISPLAY"):
            os.environ.pop(name, None)
        os.environ.update(dict.fromkeys(("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"), NO_BUS))
        (screen := Path(scratch, "screen.json")).write_text(json.dumps({"screens": [SCREEN]}))
        os.environ.update(QT_QPA_PLATFORM=f"offscreen:configfile={screen}")
        os.environ.update(XDG_CONFIG_HOME=scratch, XDG_DATA_HOME=scratch)
        qt = application.create()
        qt.setFont(QFont(qt.font().family(), FONT_POINTS))
        options = Options(Home.at(None), camera=astronaut_video(Path(scratch, "astronaut.mp4")))
        with Service(options, desktop=False) as service:
            app = TrayApp(service)
            for name, widget in scenes(app):
                for scheme, colour in SCHEMES.items():
                    if folder or f"{name}-{scheme}" in MANUAL:
                        qt.setPalette(QPalette(colour))
                        theme.apply(qt)
                        wait(0.2)
                        path = (
                            folder / f"{name}-{scheme}.png"
                            if folder
                            else IMAGES / f"{MANUAL[f'{name}-{scheme}']}.png"
                        )
                        widget.grab().save(str(path), quality=0)  # which for PNG is the tightest packing
            app.close()
        save_lock_screen(qt, folder or IMAGES)


if __name__ == "__main__":
    main()
