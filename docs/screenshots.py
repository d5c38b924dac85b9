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
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from bananalock import clock
from bananalock.auth.enrolment import template_of
from bananalock.auth.store.keys import KeyringLocked, NoKeyring
from bananalock.camera.frames import CameraBusy, CameraForbidden, CameraMissing
from bananalock.demo import footage
from bananalock.home import Home
from bananalock.reasons import Reason
from bananalock.runtime.access_log import AccessLog
from bananalock.runtime.messages import Advice, View
from bananalock.runtime.options import Options
from bananalock.runtime.refusals import NotProved
from bananalock.runtime.service import Service
from bananalock.session.auto_lock import LONG_COUNTDOWN_S
from bananalock.session.events import Act, Decision
from bananalock.session.status import State, Status
from bananalock.settings.schema import KeyStorage, UnlockMode
from bananalock.ui.common import application, theme
from bananalock.ui.common.feed import Feed
from bananalock.ui.common.proof import admin_for
from bananalock.ui.demo.process import DemoFrame
from bananalock.ui.demo.window import DemoWindow
from bananalock.ui.tray.app import TrayApp
from bananalock.ui.wizard import flows, sweep
from bananalock.ui.wizard.page import LivePage

IMAGES = Path(__file__).parent / "images"
MANUAL = {"wizard-FacePage-light": "enrol", "settings-0-dark": "settings", "status-guarding-light": "status"}
SCHEMES = {"light": QColor("#efefef"), "dark": QColor("#2d2d30")}
FONT_POINTS = 11
SCREEN = {"width": 3840, "height": 2160, "logicalDpi": 96, "logicalBaseDpi": 96}
VIDEO_S = 200
VIDEO_FPS = 10
PATIENCE_S = 30
NO_BUS = "unix:path=/nonexistent"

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


def wizard_scenes(app: TrayApp, view: View) -> Scenes:
    wizard = flows.first_setup(app.link)
    draft = wizard.context.draft
    draft.name = "Eileen"
    wizard.show()
    for kind in wizard.pages:
        name = f"wizard-{kind.__name__}"
        draft.obstacle = NoKeyring() if name.endswith("KeyPage") else None
        draft.choose("unlock_mode", UnlockMode.HANDS_FREE if "HandsFree" in name else UnlockMode.GESTURE)
        wizard.saved = name.endswith(("TrialPage", "DonePage"))
        wizard.turn_to(kind)
        wizard.context.feed.stop()
        page = wizard.page
        if isinstance(page, LivePage):
            for each in circling(view, 0.55) if name.endswith("FacePage") else [view] * 9:
                page.view_received(each)
        yield name, wizard
        if name.endswith("KeyPage"):
            draft.obstacle = KeyringLocked("The system keyring is locked. Unlock it, then try again.")
            wizard.turn_to(kind)
            yield f"{name}-locked", wizard
        elif name.endswith("CameraPage"):
            for later_s in (1, 2):
                page.view_received(replace(view, t=view.t + later_s, advice=Advice.BACKLIT))
            yield f"{name}-advice", wizard
            for error in (
                CameraMissing("No camera was found. Plug one in, or check its privacy switch."),
                CameraBusy("Another program is using Integrated Camera. Close that program to free it."),
                CameraForbidden(
                    "You may not open Integrated Camera. Join the video group, then log in again."
                ),
            ):
                page.problem_received(error)
                yield f"{name}-{type(error).__name__}", wizard
        elif name.endswith("GesturePage"):
            page.more.click()
            page.more.click()
            yield f"{name}-longest", wizard
    wizard.reject()
    assert view.sample
    draft.template = template_of([view.sample])
    draft.screen_templates = {"Screen 1": draft.template}
    admin_for(app.link, app.window, KeyStorage.FILE).enrol(draft.person())


def status_scenes(app: TrayApp) -> Scenes:
    problem = "MATE's screensaver did not lock. Check that locking is switched on in its settings."
    details = {
        State.COUNTDOWN: Status(State.COUNTDOWN, Reason.ABSENT, clock.now() + 2.4, True),
        State.PAUSED: Status(State.PAUSED, until=clock.now() + 900),
        State.PASSWORD_NEEDED: Status(State.PASSWORD_NEEDED, Reason.TOO_MANY_ATTEMPTS),
        State.LOCK_FAILED: Status(State.LOCK_FAILED, problem=problem),
        State.FAULT: Status(State.FAULT, problem="The system keyring is locked. Unlock it, then try again."),
    }
    for state in State:
        app.link.changed.emit(details.get(state, Status(state, camera_on=state is State.GUARDING)))
        app.window.show()
        yield f"status-{state}", app.window
        if state is State.COUNTDOWN:
            yield "small-countdown", app.countdown
        elif state is State.GUARDING:
            yield "small-menu", app.tray.menu
    for name, status in {
        "dark-room": Status(State.BLIND, Reason.TOO_DARK, camera_on=True),
        "no-models": Status(State.GUARDING, camera_on=True, no_extra_models=True),
        "lost-model": Status(State.PASSWORD_NEEDED, Reason.MODELS_MISSING, no_extra_models=True),
        "login-face": Status(State.GUARDING, Reason.LOGIN_FACE, camera_on=True),
        "idle": Status(State.COUNTDOWN, Reason.IDLE, clock.now() + LONG_COUNTDOWN_S),
        "no-input": Status(State.COUNTDOWN, Reason.INPUT_UNREADABLE, clock.now() + LONG_COUNTDOWN_S),
    }.items():
        app.link.changed.emit(status)
        yield f"status-{name}", app.window
        if status.state is State.COUNTDOWN:
            yield f"small-countdown-{name}", app.countdown
    app.link.changed.emit(Status(State.GUARDING))
    app.notices.toast.tell("Someone is behind you", "They may be able to see your screen.")
    yield "small-notice", app.notices.toast


def proof_scenes(app: TrayApp) -> Scenes:
    app.actions.quit.trigger()
    prompt = app.actions.prompt
    assert prompt
    for reason in (Reason.UNCERTAIN, Reason.WRONG_PASSWORD):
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
    yield "other-log", windows.open["log"]
    people = windows.open["people"]
    yield "other-people", people
    card = people.card
    openers = {"small-rename": card.rename, "small-forget": people.forget, "small-proof": card.change_gesture}
    for name, opener in (openers | {"wizard-person": people.add, "wizard-look": card.add_look}).items():
        opener.click()
        wait(0.8)
        dialog = next(child for child in people.findChildren(QDialog) if child.isVisible())
        yield name, dialog
        dialog.reject()
        wait(0.1)
    demo = DemoWindow()
    demo.show()
    decisions = [Decision(Act.WARN, Reason.ABSENT), Decision(Act.LOCK, Reason.ABSENT)]
    demo.show_report(DemoFrame(12.0, view.bgr, Status(State.LOCKED), decisions))
    yield "other-demo", demo


def scenes(app: TrayApp) -> Scenes:
    view = a_view(app)
    app.windows.close()
    yield from wizard_scenes(app, view)
    app.link.close()  # from here the states are chosen rather than followed
    wait(0.1)
    yield from status_scenes(app)
    yield from proof_scenes(app)
    yield from dialog_scenes(app, view)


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
        options = Options(Home.at(None), camera=astronaut_video(Path(scratch, "Integrated Camera.mp4")))
        with Service(options, desktop=False) as service:
            app = TrayApp(service)
            for name, widget in scenes(app):
                for scheme, colour in SCHEMES.items():
                    if folder or f"{name}-{scheme}" in MANUAL:
                        qt.setPalette(QPalette(colour))
                        theme.apply(qt)
                        wait(0.05)
                        path = (
                            folder / f"{name}-{scheme}.png"
                            if folder
                            else IMAGES / f"{MANUAL[f'{name}-{scheme}']}.png"
                        )
                        widget.grab().save(str(path), quality=0)  # which for PNG is the tightest packing
            app.close()


if __name__ == "__main__":
    main()
