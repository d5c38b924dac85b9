"""`Webcam` against a model of a V4L2 driver behind OpenCV, on a simulated clock."""

import errno
from collections import deque
from itertools import pairwise
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from bananalock import clock
from bananalock.camera import live, v4l2, webcam
from bananalock.camera.devices import Device
from bananalock.camera.frames import CameraBusy, CameraError, CameraForbidden, CameraMissing
from bananalock.camera.live import FRESH_S, LONGEST_SETTLING_S, Interrupted
from bananalock.camera.opencv import FIRST_FRAME_S, READ_TIMEOUT_S
from bananalock.camera.webcam import Webcam

OPENCV_ORDER = ["BGR3", "YUYV", "NV12", "MJPG", "Y16 ", "GREY"]
VGA = (640, 480, 30)


class Camera:
    """Fills four buffers and then drops frames. `scene(number)` is the brightness of each."""

    def __init__(self):
        self.modes = {"YUYV": VGA, "MJPG": VGA}
        self.scene = lambda number: 120
        self.stamp = lambda monotonic: monotonic
        self.monotonic, self.asleep = 100.0, 50.0
        self.opens = self.works = True
        self.spoilt = lambda number: False
        self.bits, self.raw = 16, False
        self.queue, self.held, self.number, self.due = deque(), None, 0, None
        self.taken = []
        self.released = False
        self.first_frame_s, self.timeout_s, self.settings = 0.1, READ_TIMEOUT_S, []

    def now(self):
        return self.monotonic + self.asleep

    def sleep(self, seconds):
        self.monotonic += seconds
        while self.due is not None and self.due <= self.monotonic:
            if len(self.queue) + (self.held is not None) < 4:
                self.queue.append((self.number, self.due, self.due + self.asleep))
            self.number += 1
            self.due += 1 / self.modes[self.format][2]

    def open(self, path, backend):
        self.set(cv2.CAP_PROP_FOURCC, 0)
        return self

    def isOpened(self):
        return self.opens

    def release(self):
        self.released = True

    def set(self, name, value):
        self.settings.append(name)
        if name == cv2.CAP_PROP_FOURCC:
            wanted = value.to_bytes(4, "little").decode()
            self.format = next(code for code in [wanted, *OPENCV_ORDER] if code in self.modes)
        self.raw |= name == cv2.CAP_PROP_CONVERT_RGB
        return True

    def get(self, name):
        if name == cv2.CAP_PROP_POS_MSEC:
            return self.stamp(self.held[1]) * 1000
        if name == cv2.CAP_PROP_FOURCC:
            return cv2.VideoWriter.fourcc(*self.format)
        sizes = [cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS]
        return self.modes[self.format][sizes.index(name)]

    def grab(self):
        self.held, self.due = None, self.due or self.monotonic + self.first_frame_s
        if not self.works or (not self.queue and self.due - self.monotonic > self.timeout_s):
            self.sleep(self.timeout_s)
            return False
        if not self.queue:
            self.sleep(self.due - self.monotonic + 1e-6)
        self.held = self.queue.popleft()
        self.sleep(1e-5)
        return True

    def retrieve(self):
        (number, _, taken), self.held = self.held, None
        self.taken.append(taken)
        width, height, _ = self.modes[self.format]
        bgr = np.full((height, width, 3), self.scene(number), np.uint8)
        if self.raw and self.format == "MJPG":
            data = np.zeros(9, np.uint8) if self.spoilt(number) else cv2.imencode(".jpg", bgr)[1]
            return True, data.reshape(1, -1)
        if self.raw:
            return True, (bgr[:, :, 0].astype("<u2") << (self.bits - 8)).view(np.uint8).reshape(1, -1)
        return True, bgr.reshape(1, -1) if self.format == "BGR3" else bgr


@pytest.fixture
def camera(monkeypatch):
    camera = Camera()
    monkeypatch.setattr(cv2, "VideoCapture", camera.open)
    monkeypatch.setattr(clock, "now", camera.now)
    monkeypatch.setattr(webcam, "time", SimpleNamespace(monotonic=lambda: camera.monotonic))
    monkeypatch.setattr(live, "_settled_levels", {})
    monkeypatch.setattr(live, "time", SimpleNamespace(sleep=camera.sleep))
    return camera


@pytest.fixture
def node(tmp_path):
    (tmp_path / "video0").touch()
    return tmp_path / "video0"


@pytest.fixture
def start(camera, node):
    return lambda infrared=False: Webcam(Device("id", "Webcam", str(node), infrared))


STAMPS = pytest.mark.parametrize(
    "stamp",
    [lambda t: t, lambda t: 0, lambda t: t + 1.7e9],
    ids=["monotonic stamps", "no stamps", "wall-clock stamps"],
)


@pytest.mark.parametrize(
    ("modes", "chosen"),
    [
        ({"YUYV": VGA, "MJPG": VGA}, "YUYV"),
        ({"YUYV": (640, 480, 15), "MJPG": VGA}, "MJPG"),
        ({"YUYV": (640, 480, 15), "MJPG": (640, 480, 15)}, "YUYV"),
        ({"YUYV": (320, 240, 30), "MJPG": VGA}, "MJPG"),
        ({"NV12": (640, 360, 30), "MJPG": (1280, 720, 30)}, "NV12"),
        ({"GREY": (340, 340, 15)}, "GREY"),
        ({"Y16 ": VGA, "GREY": VGA}, "GREY"),
        ({"Y16 ": VGA}, "Y16 "),
        ({"BGR3": VGA}, "BGR3"),
    ],
)
def test_the_cheapest_format_that_keeps_up_is_used(camera, start, modes, chosen):
    camera.modes = modes
    bgr = start().read().bgr
    assert camera.format == chosen
    assert (bgr.shape, bgr.dtype, bgr.mean()) == ((modes[chosen][1], modes[chosen][0], 3), np.uint8, 120)


@pytest.mark.parametrize("bits", [10, 12, 16])
def test_y16_is_scaled_by_the_bits_in_use(camera, start, bits):
    camera.modes, camera.bits = {"Y16 ": VGA}, bits
    source = start()
    assert source.read().bgr.mean() == 120
    camera.scene = lambda number: 2
    assert source.read().bgr.mean() == 2


@STAMPS
def test_a_quick_reader_gets_every_frame(camera, start, stamp):
    camera.stamp = stamp
    source, times = start(), []
    for _ in range(20):
        times.append(source.read().t)
        camera.sleep(0.01)
    assert [later - t for t, later in pairwise(times)] == pytest.approx([1 / 30] * 19, abs=1e-3)


@STAMPS
@pytest.mark.parametrize("gap", [0.05, 0.15, 0.4, 30])
def test_no_buffered_frame_is_passed_off_as_new(camera, start, stamp, gap):
    camera.stamp = stamp
    source = start()
    for _ in range(8):
        camera.sleep(gap)
        frame = source.read()
        assert camera.now() - camera.taken[-1] <= FRESH_S
        assert frame.t == pytest.approx(camera.taken[-1], abs=1 / 30)


def test_frames_from_before_a_sleep_are_dropped(camera, start):
    source = start()
    camera.sleep(0.07)
    camera.asleep += 3600
    source.read()
    assert camera.now() - camera.taken[-1] <= FRESH_S


@STAMPS
def test_a_slow_reader_pays_for_one_frame_a_read(camera, start, stamp):
    camera.stamp = stamp
    source = start()
    camera.taken.clear()
    for _ in range(5):
        due = camera.now() + 0.4
        assert due <= source.read(due).t <= due + 0.1
    assert len(camera.taken) == 5


def test_a_camera_with_late_timestamps_still_delivers(camera, start):
    source = start()
    camera.sleep(5)
    camera.stamp = lambda t: t - 2
    assert source.read().t == pytest.approx(camera.taken[-1], abs=0.01)


@pytest.mark.parametrize("strobe", [False, True])
def test_opening_waits_for_the_exposure(camera, start, strobe):
    camera.scene = lambda number: 0 if number < 10 or (strobe and number % 2) else min(150, (number - 9) * 8)
    opened = camera.now()
    assert start(infrared=strobe).read().bgr.mean() == 150
    assert camera.now() - opened < LONGEST_SETTLING_S


def test_fewer_frames_are_awaited_only_at_the_brightness_of_last_time(camera, start):
    def frames_awaited(level):
        camera.scene = lambda number: level
        camera.taken.clear()
        start().close()
        return len(camera.taken)

    first, again, darker = map(frames_awaited, (120, 122, 60))
    assert again == live.STEADY_FRAMES < min(first, darker)


@pytest.mark.parametrize(
    "scene", [lambda number: 0, lambda number: 60 + number % 9 * 20], ids=["black", "flicker"]
)
def test_the_wait_for_the_exposure_ends(camera, start, scene):
    camera.scene = scene
    opened = camera.now()
    start().read()
    assert LONGEST_SETTLING_S < camera.now() - opened < LONGEST_SETTLING_S + 0.3


def test_a_slow_reader_of_an_infrared_camera_gets_the_lit_frames(camera, start):
    camera.scene = lambda number: 100 * (number % 2)
    source = start(infrared=True)
    assert {source.read(camera.now() + frames / 30).bgr.mean() for frames in range(8, 14)} == {100}
    camera.scene = lambda number: 0
    assert source.read().bgr.mean() == 0, "a covered lens must show"


def test_a_spoilt_frame_is_skipped_but_not_for_ever(camera, start):
    camera.modes, camera.spoilt = {"MJPG": VGA}, lambda number: number % 3
    source = start()
    assert source.read().bgr.mean() == 120
    camera.spoilt = lambda number: True
    with pytest.raises(CameraError, match="no picture"):
        source.read()


@pytest.mark.parametrize("timeout_s", [1, 10, FIRST_FRAME_S], ids=["AVFoundation", "MSMF", "V4L2"])
@pytest.mark.parametrize("first_frame_s", [4, 20])
def test_a_slow_first_frame_and_one_slow_frame_later_are_no_fault(camera, start, timeout_s, first_frame_s):
    camera.timeout_s, camera.first_frame_s = timeout_s, first_frame_s
    source = start()
    camera.due = late = camera.due + 2.5
    assert source.read().bgr.mean() == 120
    assert camera.monotonic >= late


def test_a_grab_that_fails_at_once_is_not_tried_again(camera, start, monkeypatch):
    camera.works, camera.timeout_s, began = False, 0.01, camera.now()
    driver_answers(monkeypatch, errno.EBUSY)
    with pytest.raises(CameraBusy):
        start()
    assert camera.now() - began == pytest.approx(camera.timeout_s)


@pytest.mark.parametrize("first_frame_s", [0.1, 20], ids=["settling", "waiting"])
def test_opening_ends_when_the_camera_is_no_longer_wanted(camera, node, first_frame_s):
    camera.scene, camera.timeout_s, camera.first_frame_s = lambda number: 0, 1, first_frame_s
    until = camera.now() + 0.5
    with pytest.raises(Interrupted):
        Webcam(Device("id", "Webcam", str(node), False), lambda: camera.now() < until)
    assert camera.released
    assert camera.now() < until + camera.timeout_s


def test_a_mode_that_is_right_already_is_not_set_again(camera, start):
    start()
    assert camera.settings == [cv2.CAP_PROP_FOURCC], "only the model's own, as it opens"


def driver_answers(monkeypatch, code):
    def ioctl(*_):
        raise OSError(code, "refused")

    monkeypatch.setattr(v4l2, "_ioctl", ioctl)


@pytest.mark.parametrize("fails_to", ["opens", "works"])
@pytest.mark.parametrize(
    ("code", "kind"),
    [
        (errno.EBUSY, CameraBusy),
        (errno.EACCES, CameraForbidden),
        (errno.ENODEV, CameraMissing),
        (errno.ENOTTY, CameraError),
    ],
)
def test_a_failure_to_start_is_explained(camera, start, monkeypatch, fails_to, code, kind):
    setattr(camera, fails_to, False)
    driver_answers(monkeypatch, code)
    with pytest.raises(CameraError) as raised:
        start()
    assert (raised.type, camera.released) == (kind, True)


def test_a_camera_that_stops_is_missing_or_faulty_but_never_busy(camera, start, node, monkeypatch):
    source = start()
    camera.works = False
    driver_answers(monkeypatch, errno.EBUSY)
    with pytest.raises(CameraError) as raised:
        source.read()
    assert raised.type is CameraError
    node.unlink()
    with pytest.raises(CameraMissing):
        source.read()


@pytest.mark.parametrize(("name", "kind"), [("video0", CameraError), ("video9", CameraMissing)])
def test_the_real_backend_fails_quietly_on_what_is_no_camera(node, capfd, name, kind):
    with pytest.raises(CameraError) as raised:
        Webcam(Device("id", "Webcam", str(node.with_name(name)), False))
    assert (raised.type, capfd.readouterr().err) == (kind, "")
