"""What the guard's thread asks of the desktop, on a model of KDE."""

import threading

import pytest

from bananalock.desktop.protocols import LockerReport
from bananalock.runtime.desktop_controller import DesktopController
from bananalock.session.events import Surroundings
from bananalock.settings.schema import DEFAULTS, changed
from tests import lab
from tests.desktop.parts import last_report
from tests.desktop.screensaver_models import Kde, Plasma


@pytest.fixture
def desk(session_bus, add, closed):
    kde, plasma, events = Kde(), Plasma(), []
    add(kde.running)
    add(plasma.running)
    return closed(DesktopController(changed(DEFAULTS, {"locker": "kde"}), events.append)), kde, plasma, events


def test_text_is_shown_only_while_locked(desk):
    controller, kde, plasma, events = desk
    controller.lock("Make your face gesture")
    lab.wait_until(lambda: plasma.shown)
    controller.announce(None, "Not unlocked", wake=False)
    lab.wait_until(lambda: plasma.shown[1:])
    assert not plasma.display_on
    kde.type_password()
    last_report(events, LockerReport.UNLOCKED)
    controller.announce(None, "Too late", wake=False)
    controller.lock("Again")
    lab.wait_until(lambda: plasma.shown[2:])
    assert plasma.shown == ["Make your face gesture", "Not unlocked", "Again"]


def test_waking_leaves_a_lock_that_input_would_end(desk):
    controller, kde, plasma, _ = desk
    kde.lock_allowed = False
    kde.go_idle()
    controller.announce(None, "", wake=True)
    lab.wait_until(lambda: plasma.display_on)
    kde.let_greeter_exit()
    assert kde.active and "SimulateUserActivity" not in kde.calls


def test_only_what_is_asked_for_is_sensed_and_one_reading_at_a_time(desk):
    controller, _, plasma, events = desk
    plasma.inhibitions["Films", "Playing"] = plasma.CHANGE_SCREEN_SETTINGS
    released, asked = threading.Event(), []

    def camera_in_use():
        asked.append(True)
        return released.wait(lab.PATIENCE_S)

    for _ in range(3):
        controller.sense(screen=False, power=False, networks=False, camera_in_use=camera_in_use)
    controller.lock("")
    last_report(events, LockerReport.LOCKED)
    released.set()
    last_report(events, Surroundings(camera_in_use=True))
    assert asked == [True]
    lab.wait_until(
        lambda: (
            controller.sense(screen=True, power=False, networks=False, camera_in_use=None)
            or Surroundings(screen_kept_awake=True) in events
        )
    )
