"""Listing, reading and joining cameras on a real PipeWire."""

from contextlib import ExitStack

import numpy as np
import pytest

from bananalock import clock
from bananalock.auth.authenticator import OLDEST_PICTURE_S
from bananalock.camera import contention, devices, pipewire
from bananalock.camera.device import VIRTUAL, Device
from bananalock.camera.frames import CameraError
from bananalock.camera.live import Interrupted
from bananalock.camera.pipewire_camera import PipeWireCamera
from tests import lab
from tests.camera import pipewire_lab
from tests.camera.pipewire_lab import BALL, call, camera, goes_on

pytestmark = pytest.mark.slow

SENSOR = {"api.libcamera.path": "/base/i2c0/ov2740@36", "node.description": "Built-in Front Camera"}
WEBCAM = Device("usb:046d:0825::00:0@1-1", "Webcam", "/nonexistent/video0", False)
OF_WEBCAM = {"api.v4l2.path": WEBCAM.path}
BACKGROUND_BGR = (0xC0, 0x60, 0x20)


@pytest.fixture
def server(add, tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "SYSFS", tmp_path)
    contention._graph.cache_clear()
    return add(pipewire_lab.server)


def read_until_it_ends(source):
    lab.wait_until(lambda: source.read() is None, "the reading to end")


def test_what_is_listed_and_under_which_id(server):
    with ExitStack() as stack:
        for name, properties, real in [
            ("copy", SENSOR, False),
            ("copy-of-webcam", OF_WEBCAM, False),
            ("rear", {"api.libcamera.path": "/base/i2c1", "api.libcamera.location": "back"}, True),
            ("sensor", SENSOR, True),
            ("webcam", OF_WEBCAM, True),
            ("webcam-again", {"api.libcamera.path": "/base/usb-1:1.0-046d:0825"}, True),
            ("screen", {"media.role": "Screen"}, False),
        ]:
            stack.enter_context(camera(server, name, properties, real=real))
        sensor, rear, copy, other = devices.list_devices()
        assert sum(source.shows(WEBCAM) for source in pipewire.sources()) == 1
    assert (sensor.name, rear.name, copy.name) == ("Built-in Front Camera", "rear", sensor.name)
    assert [one.id.startswith(VIRTUAL) for one in (sensor, rear, copy, other)] == [False, False, True, True]
    with camera(server, "sensor", SENSOR), pytest.raises(CameraError, match="not connected"):
        devices.find_device(sensor.id)
    with camera(server, "sensor.2", SENSOR, real=True):
        assert devices.find_device(sensor.id).id == sensor.id


def test_a_camera_is_read_until_it_goes_and_no_other_takes_its_place(server):
    graph = pipewire.Monitor()
    with camera(server, "other"), camera(server, "sensor", SENSOR, real=True) as feeder:
        with PipeWireCamera(devices.find_device(""), graph) as source:
            first = source.read()
            later = source.read(first.t + 0.5)
            assert not source.shared
            assert not contention.streamed_by_other()
            feeder.terminate()
            with pytest.raises(CameraError):
                read_until_it_ends(source)
        assert [one.device.name for one in graph.sources()] == ["other"]
    assert later.t >= first.t + 0.5
    assert not np.array_equal(first.bgr, later.bgr)
    assert np.median(later.bgr, axis=(0, 1)) == pytest.approx(BACKGROUND_BGR, abs=6)


def test_a_frame_that_gstreamer_held_up_is_too_old_to_unlock(server, monkeypatch):
    with camera(server, "sensor", SENSOR, real=True):
        source = PipeWireCamera(devices.find_device(""), pipewire.Monitor())
        now, receive = [source.read().t], source._receive

        def stalled(deadline):
            bgr = receive(deadline)
            now[0] += 1.0
            return bgr

        with source, monkeypatch.context() as patch:
            patch.setattr(clock, "now", lambda: now[0])
            patch.setattr(source, "_receive", stalled)
            assert source.read().t < now[0] - OLDEST_PICTURE_S


@pytest.mark.parametrize(
    ("caps", "encoder"),
    [("video/x-raw", "YUY2"), ("image/jpeg", "I420 ! jpegenc")],
)
def test_a_call_is_joined_in_its_own_format_and_left_when_it_ends(server, caps, encoder):
    feed = f"{BALL} ! video/x-raw,width=1280,height=720,framerate=15/1,format={encoder}"
    graph = pipewire.Monitor()
    with camera(server, "webcam", OF_WEBCAM, real=True, feed=feed), ExitStack() as held:
        with pytest.raises(Interrupted):
            PipeWireCamera(WEBCAM, graph)
        assert not contention.streamed_by_other()
        with call(server, "webcam", caps) as times:
            lab.wait_until(lambda: contention.streamed_by_other() and graph.sources()[0].other_readers)
            PipeWireCamera(WEBCAM, graph).close()
            goes_on(times)
            source = held.enter_context(PipeWireCamera(WEBCAM, graph))
            goes_on(times, frames=30)  # though we read nothing
            bgr = source.read().bgr
            assert (source.shared, bgr.shape) == (True, (480, 640, 3))
            assert np.abs(np.median(bgr[[0, -1]], axis=1) - BACKGROUND_BGR).max() < 20, "no bars"
        with pytest.raises(Interrupted):
            read_until_it_ends(source)


def test_missing_gstreamer_plugins_are_named(server, monkeypatch, tmp_path):
    with camera(server, "sensor", SENSOR, real=True):
        monkeypatch.setenv("GST_PLUGIN_SYSTEM_PATH_1_0", str(tmp_path))
        monkeypatch.setenv("GST_REGISTRY_1_0", str(tmp_path / "registry"))
        with pytest.raises(CameraError, match="PipeWire plugins"):
            PipeWireCamera(devices.find_device(""), pipewire.Monitor())
