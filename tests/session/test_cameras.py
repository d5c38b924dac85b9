"""Several cameras that come and go, and cameras that are slow to open."""

from dataclasses import replace

import pytest

from bananalock.camera.device import Device
from bananalock.perception.measurements import Observation, SeatState
from bananalock.reasons import Reason
from bananalock.session.events import Act, Ask, CameraEvent, CameraOpened, Connected
from bananalock.session.status import State
from tests.session.bench import ANN, FRAME_S, OWNER, STRANGER, Bench

LAPTOP, DOCK, NEW = (Device(f"usb:{name}@1", name, name, False) for name in ("laptop", "dock", "new"))
LOOPBACK = Device("virtual:obs@video9", "OBS", "obs", False)
EMPTY, SEATED, DARK = {}, {"faces": (OWNER,)}, {"dark": True}
TURNED = {"seat": SeatState.OCCUPIED}


class Desk(Bench):
    """Stands for the camera process too: it opens whichever camera the guard asks for."""

    def __init__(self, *enrolled, opening_s=0.3, **options):
        templates = tuple(replace(ANN.templates[0], camera=camera.id) for camera in enrolled)
        super().__init__(people=[replace(ANN, templates=templates)], **options)
        self.opening_s, self.views, self.used = opening_s, {}, []
        self._request, self._ready_at = None, 0.0

    def watch(self, seconds, views, typing=False):
        """`views` has what each connected camera shows, or the event that opening it brings."""
        if views.keys() != self.views.keys():
            self.tell(Connected(tuple(views)))
        self.views = views
        for _ in range(round(seconds / FRAME_S)):
            self.t = round(self.t + FRAME_S, 6)
            self.input_at = self.t if typing else self.input_at
            self.tell(self._next())
        return self

    def _next(self):
        request = self.guard.cameras.request if self.watching else None
        if request != self._request:
            self._request, self._ready_at, self.camera = request, self.t + self.opening_s, None
        if request is None:
            return None
        device = next((device for device in self.views if request in (device.id, device.path)), None)
        if isinstance(view := self.views.get(device, CameraEvent.BROKEN), CameraEvent):
            self.camera, self._ready_at = None, self.t + self.opening_s
            return view
        if self.t < self._ready_at:
            return None
        if self.camera is None:
            self.camera = device
            self.used.append(device)
            return CameraOpened(device, self.opening_s)
        return Observation(self.t, camera=device, **view)


@pytest.mark.parametrize("typing", [False, True])
@pytest.mark.parametrize("opening_s", [0.3, 6])
def test_docking_and_undocking_bring_no_countdown(typing, opening_s):
    desk = Desk(LAPTOP, DOCK, opening_s=opening_s)
    for views in [{LAPTOP: SEATED}, {LAPTOP: DARK, DOCK: SEATED}] * 2:
        desk.watch(70, views, typing)
    assert desk.times(Act.WARN) == [] and desk.guard.status.camera == DOCK


def test_the_camera_that_sees_the_owner_is_kept():
    assert Desk(LAPTOP, DOCK).watch(300, {LAPTOP: SEATED, DOCK: EMPTY}).used == [DOCK, LAPTOP]


def test_an_owner_who_turns_to_the_other_camera_is_followed():
    desk = Desk(LAPTOP, DOCK).watch(15, {LAPTOP: EMPTY, DOCK: SEATED})
    assert desk.watch(200, {LAPTOP: SEATED, DOCK: TURNED}).times(Act.WARN) == []


def test_leaving_locks_after_one_look_at_the_other_camera():
    desk = Desk(LAPTOP, DOCK).watch(15, {LAPTOP: SEATED, DOCK: SEATED}).watch(9, {LAPTOP: EMPTY, DOCK: EMPTY})
    assert desk.used == [DOCK, LAPTOP, DOCK] and desk.reasons(Act.LOCK) == [Reason.ABSENT]


def test_a_second_camera_does_not_delay_the_lock_on_a_stranger():
    desk = Desk(LAPTOP, DOCK).watch(15, {LAPTOP: EMPTY, DOCK: SEATED})
    desk.watch(2.3, {LAPTOP: EMPTY, DOCK: {"faces": (STRANGER,)}})
    assert desk.reasons(Act.LOCK) == [Reason.STRANGER]


def test_another_programs_hold_on_the_other_camera_is_not_the_owners_call():
    desk = Desk(LAPTOP, DOCK).watch(15, {LAPTOP: CameraEvent.BUSY, DOCK: SEATED})
    assert desk.watch(10, {LAPTOP: CameraEvent.BUSY, DOCK: EMPTY}).reasons(Act.LOCK) == [Reason.ABSENT]


def test_a_call_on_the_owners_camera_is_not_ended_by_one_that_cannot_see_them():
    desk = Desk(LAPTOP, DOCK).watch(15, {LAPTOP: DARK, DOCK: SEATED})
    assert desk.watch(200, {LAPTOP: DARK, DOCK: CameraEvent.BUSY}).guard.status.state is State.CAMERA_BUSY


@pytest.mark.parametrize("camera", [LAPTOP, DOCK])
@pytest.mark.parametrize("other", [EMPTY, CameraEvent.BUSY, CameraEvent.BROKEN])
def test_the_gesture_unlocks_on_either_camera(camera, other):
    views = {LAPTOP: other, DOCK: other}
    desk = Desk(LAPTOP, DOCK, locked=True).watch(33, views | {camera: EMPTY})
    desk.watch(5, views | {camera: SEATED})
    assert desk.camera == camera and desk.perform().reasons(Act.UNLOCK) == [Reason.GESTURE]


@pytest.mark.parametrize("preferred", [DOCK.id, DOCK.path])
def test_the_camera_in_the_settings_comes_first_and_may_be_missing(preferred):
    desk = Desk(DOCK, LAPTOP, camera=preferred).watch(15, {LAPTOP: SEATED, DOCK: SEATED})
    assert desk.watch(30, {LAPTOP: SEATED}).used == [DOCK, LAPTOP] and desk.times(Act.WARN) == []


def test_a_new_camera_keeps_the_desk_open_and_is_offered_but_proves_nothing():
    desk = Desk(LAPTOP).watch(15, {LAPTOP: SEATED}).watch(60, {NEW: SEATED})
    assert desk.times(Act.WARN) == [] and desk.guard.status.new_camera == NEW
    assert desk.ask(Ask.CHANGE).watch(1, {NEW: SEATED}).reasons(Act.NOT_VERIFIED) == [Reason.WRONG_CAMERA]


def test_a_new_camera_does_not_unlock():
    desk = Desk(LAPTOP, locked=True).watch(5, {NEW: SEATED})
    assert desk.perform().reasons(Act.REFUSE) == [Reason.WRONG_CAMERA]


@pytest.mark.parametrize("away", [{}, {LAPTOP: CameraEvent.BROKEN}])
def test_a_new_camera_that_stood_in_gives_way_when_the_enrolled_one_is_back(away):
    desk = Desk(LAPTOP).watch(15, {LAPTOP: SEATED}).watch(30, away | {NEW: SEATED})
    assert desk.watch(45, {LAPTOP: {"faces": (STRANGER,)}, NEW: SEATED}).reasons(Act.LOCK) == [
        Reason.STRANGER
    ]


@pytest.mark.parametrize("view", [EMPTY, DARK])
def test_a_new_camera_is_not_turned_on_while_an_enrolled_one_works(view):
    desk = Desk(LAPTOP).watch(15, {LAPTOP: SEATED, NEW: SEATED}).watch(60, {LAPTOP: view, NEW: SEATED})
    assert desk.used == [LAPTOP] and desk.reasons(Act.LOCK) == [Reason.ABSENT]


@pytest.mark.parametrize("view", [DARK, TURNED])
def test_an_owner_who_moves_to_a_call_on_the_other_camera_is_not_locked_out(view):
    desk = Desk(DOCK, LAPTOP).watch(15, {LAPTOP: SEATED, DOCK: SEATED})
    desk.watch(400, {LAPTOP: view, DOCK: CameraEvent.BUSY})
    assert desk.times(Act.WARN) == [] and desk.guard.status.state is State.CAMERA_BUSY


def test_the_other_camera_is_tried_again_while_a_head_is_in_the_seat():
    desk = Desk(LAPTOP, DOCK).watch(15, {LAPTOP: EMPTY, DOCK: SEATED}).watch(8, {LAPTOP: EMPTY, DOCK: TURNED})
    assert desk.watch(200, {LAPTOP: SEATED, DOCK: TURNED}).times(Act.WARN) == []


def test_a_camera_that_shows_the_desk_is_not_left_for_a_slow_one():
    desk = Desk(LAPTOP, DOCK).watch(15, {LAPTOP: EMPTY, DOCK: SEATED})
    desk.guard.cameras.opening_times.note(LAPTOP, 6)
    desk.watch(2, {LAPTOP: EMPTY, DOCK: EMPTY}).watch(2.3, {LAPTOP: EMPTY, DOCK: {"faces": (STRANGER,)}})
    assert desk.used == [DOCK] and desk.reasons(Act.LOCK) == [Reason.STRANGER]


def test_cameras_that_have_become_slow_are_given_longer_until_they_open():
    desk = Desk(LAPTOP, DOCK, locked=True).watch(20, {LAPTOP: EMPTY, DOCK: EMPTY})
    desk.opening_s = 8
    desk.watch(60, {LAPTOP: EMPTY, DOCK: EMPTY}).watch(60, {LAPTOP: SEATED, DOCK: EMPTY})
    assert desk.camera == LAPTOP


def test_a_virtual_camera_never_stands_in():
    desk = Desk(LAPTOP).watch(15, {LAPTOP: SEATED}).watch(9, {LOOPBACK: SEATED})
    assert desk.reasons(Act.LOCK) == [Reason.ABSENT] and desk.guard.status.new_camera is None


@pytest.mark.parametrize("opening_s", [4, 9, 20])
def test_a_slow_camera_brings_no_countdown_and_can_prove_the_owner(opening_s):
    desk = Desk(LAPTOP, opening_s=opening_s).watch(400, {LAPTOP: SEATED}, typing=True)
    while desk.watching:
        desk.watch(1, {LAPTOP: SEATED}, typing=True)
    desk.ask(Ask.PAUSE).watch(opening_s + 1, {LAPTOP: SEATED})
    assert desk.times(Act.WARN) == [] and desk.reasons(Act.PAUSE) == [Reason.FACE]
    assert desk.guard.cameras.opening_times.of(LAPTOP) == opening_s


def test_a_quick_camera_that_hangs_gets_no_slow_cameras_allowance():
    desk = Desk(LAPTOP).watch(20, {LAPTOP: SEATED}, typing=True)
    desk.opening_s = 1000
    desk.watch(40, {LAPTOP: SEATED})
    assert desk.times(Act.LOCK)[0] - desk.times(Act.CAMERA_ON)[-1] <= 4 + 8.2


def test_whoever_logs_in_at_a_slow_camera_is_not_locked_out():
    desk = Desk(LAPTOP, opening_s=20)
    desk.watch(20.5, {LAPTOP: {"faces": (STRANGER,)}})
    assert desk.guard.login_face is not None
