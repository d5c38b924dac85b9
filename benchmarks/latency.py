"""How long the real app keeps someone waiting, from the moment a frame is taken.

python -m benchmarks.latency

Needs Xvfb and mate-screensaver. The camera is the tests' model of a webcam, and the unlock call is heard by a
monitor on the session bus.
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

from jeepney import MatchRule
from jeepney.bus_messages import Monitoring
from jeepney.io.blocking import open_dbus_connection

from bananalock.demo import footage
from bananalock.runtime.control.channel import request
from bananalock.session.events import Act
from benchmarks.corpus import enrolled, replayed
from benchmarks.soak import guarded_desk
from tests import lab

TRIES = 20
SETTLE_S = 2.5


def completing_frame_s():
    """When, in the model's gesture scene, the mouth has shut again and the engine first can unlock."""
    with tempfile.TemporaryDirectory() as folder:
        video = footage.write(Path(folder, "gesture.mp4"), footage.owner(footage.gesture()))
        ((t, act),) = replayed(video, enrolled(footage.carphone_path()), locked=True)
    assert act is Act.UNLOCK
    return t


def shown(webcam, scene):
    """Returns when the scene's first frame is taken. The model takes one every 1/30 s by the clock."""
    time.sleep(-time.monotonic() % (1 / footage.FPS) + 0.75 / footage.FPS)
    webcam.show(scene)
    now = time.monotonic()
    return now + -now % (1 / footage.FPS)


def lock_on_an_empty_desk(app, webcam, attempt):
    webcam.show("empty")
    request(app.home, {"command": "lock", "until_password": False}, lab.PATIENCE_S)
    time.sleep(SETTLE_S + attempt / footage.FPS)  # frames are sampled, so meet each phase


def unlock_call_s(app, webcam, attempt, complete_s):
    lock_on_an_empty_desk(app, webcam, attempt)
    with open_dbus_connection(os.environ["DBUS_SESSION_BUS_ADDRESS"]) as monitor:
        rule = MatchRule(type="method_call", member="SetActive")
        monitor.send_and_get_reply(Monitoring().BecomeMonitor([rule.serialise()]))
        began = shown(webcam, "gesture")
        while not rule.matches(monitor.receive(timeout=lab.PATIENCE_S)):
            pass
        waited = time.monotonic() - began - complete_s
    app.is_well()
    return waited


def recognition_s(app, webcam, attempt):
    """At an open desk, where frames are sampled most rarely."""
    lock_on_an_empty_desk(app, webcam, attempt)
    lab.unlock_mate(os.environ)
    app.reaches("cannot-see-you")
    time.sleep(SETTLE_S + attempt / footage.FPS)
    began = shown(webcam, "owner")
    while app.status()["state"] != "guarding":
        time.sleep(0.005)
    return time.monotonic() - began


def report(name, waits):
    print(f"{name}: median {1000 * statistics.median(waits):.0f} ms, worst {1000 * max(waits):.0f} ms")


if __name__ == "__main__":
    complete_s = completing_frame_s()
    with guarded_desk("--set", "always_watch=true") as desk:
        desk[0].logs("tie-camera", "seen")
        report(
            "Gesture complete until the unlock call",
            [unlock_call_s(*desk, n, complete_s) for n in range(TRIES)],
        )
        report("Face enters until recognised", [recognition_s(*desk, n) for n in range(TRIES // 2)])
