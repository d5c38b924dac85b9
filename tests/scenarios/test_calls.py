"""The real app and a real PipeWire: a call that is joined, and a camera that works no other way."""

import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from itertools import pairwise

import pytest

from tests import lab
from tests.camera import pipewire_lab
from tests.scenarios.driver.webcam_scenes import Scenes
from tests.scenarios.rig import unlocks_by_gesture

pytestmark = pytest.mark.slow

FPS = 30
FEED = (
    f"fdsrc blocksize=921600 ! rawvideoparse format=bgr width=640 height=480 framerate={FPS}/1"
    " ! videoconvert ! video/x-raw,format=YUY2"
    " ! identity drop-allocation=true"  # or pipewiresink 0.3.65 hands out empty buffers, and crashes
)


@pytest.fixture
def server(add):
    return add(pipewire_lab.server)


@contextmanager
def offered(env, webcam, properties):
    """PipeWire offers what the model webcam shows."""
    scenes = Scenes(webcam.root)
    options = {"real": True, "feed": FEED, "stdin": subprocess.PIPE, "bufsize": 0}

    def feed(process):
        with suppress(OSError, ValueError):
            while True:
                time.sleep(-time.monotonic() % (1 / FPS))
                process.stdin.write(scenes.picture(webcam.state, time.monotonic()).tobytes())

    def started(process):
        threading.Thread(target=feed, args=(process,), daemon=True).start()

    with pipewire_lab.camera(env, "camera", properties, started=started, **options):
        yield


def seconds_to_lock(app, webcam):
    app.is_well()
    webcam.show("empty")
    left_at = time.monotonic()
    assert app.reaches("locked")["reason"] == "absent"
    return time.monotonic() - left_at


def test_leaving_during_a_call_locks_and_the_call_goes_on(server, webcam, app):
    usual_s = seconds_to_lock(app, webcam)
    unlocks_by_gesture(app, webcam)
    with offered(server, webcam, {"api.v4l2.path": webcam.node}), webcam.in_a_call():
        with pipewire_lab.call(server, "camera") as times:
            lab.wait_until(lambda: '"node.name": "bananalock"' in pipewire_lab.dump(server), "us to join")
            in_call_s = seconds_to_lock(app, webcam)
            pipewire_lab.goes_on(times)
            unlocks_by_gesture(app, webcam)
            pipewire_lab.goes_on(times)
        lab.wait_until(lambda: '"node.name": "bananalock"' not in pipewire_lab.dump(server), "us to leave")
    app.is_well()
    gap_s = max(later - t for t, later in pairwise(times))
    print(f"Locked after {in_call_s:.1f} s; {usual_s:.1f} s without a call")
    print(f"The call had {len(times)} frames, at most {gap_s:.2f} s apart")


def test_a_camera_that_only_pipewire_offers_guards_and_unlocks(server, mate_screensaver, webcam, start):
    webcam.unplug()
    # GStreamer's source cannot start again once it has no reader, so one stays.
    with offered(server, webcam, {"api.libcamera.path": "/base/ov2740"}), pipewire_lab.call(server, "camera"):
        app = start()
        app.ties_the_camera()
        seconds_to_lock(app, webcam)
        unlocks_by_gesture(app, webcam)
