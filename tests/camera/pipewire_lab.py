"""A real, private PipeWire, with cameras that GStreamer feeds and calls that read them."""

import shutil
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from bananalock.camera import pipewire
from tests import lab

BALL = "videotestsrc is-live=true pattern=ball background-color=0xff2060c0"
VGA = "video/x-raw,format=YUY2,width=640,height=480,framerate=15/1"
CALL_FRAME_BYTES = 16 * 12


@contextmanager
def server(env):
    """WirePlumber runs only its linking rules, so it never touches the machine's cameras or speakers."""
    with lab.running(["pipewire"], env):
        lab.wait_until(Path(env["XDG_RUNTIME_DIR"], "pipewire-0").exists, "PipeWire")
        with lab.running(["wireplumber", "-c", "policy.conf"], env):
            yield env


@contextmanager
def camera(
    env, name, properties=None, *, real=False, feed=f"{BALL} ! {VGA}", started=lambda _: None, **options
):
    """No kernel here has a camera, so a `real` one comes from a program that is named like WirePlumber."""
    program = Path(env["HOME"], "wireplumber" if real else "feeder")
    if not program.exists():
        program.symlink_to(shutil.which("gst-launch-1.0"))
    every = {"media.class": "Video/Source", "media.role": "Camera", "node.name": name}
    every |= {"node.description": name} | (properties or {})
    listed = ",".join(f'{key}=(string)"{value}"' for key, value in every.items()).replace('"', '\\"')
    sink = ["!", "pipewiresink", "mode=provide", "sync=false", f'stream-properties="p,{listed}"']
    with lab.running([program, "-q", *feed.split(), *sink], env, **options) as process:
        started(process)
        lab.wait_until(lambda: f'"node.name": "{name}"' in dump(env), f"the camera {name}")
        yield process


def dump(env):
    return subprocess.run(pipewire.DUMP, env=env, capture_output=True, text=True, check=True).stdout


@contextmanager
def call(env, name, caps="video/x-raw"):
    """Yields the growing list of the times at which its frames came."""
    times = []
    stages = f"{caps} ! decodebin ! videoscale ! videoconvert ! video/x-raw,format=GRAY8,width=16,height=12"
    command = (
        f"gst-launch-1.0 -q pipewiresrc target-object={name} always-copy=true ! {stages} ! fdsink sync=0"
    )

    def count():
        while process.stdout.read(CALL_FRAME_BYTES):
            times.append(time.monotonic())

    with lab.running(command.split(), env, stdout=subprocess.PIPE) as process:
        counter = threading.Thread(target=count)
        counter.start()
        try:
            lab.wait_until(lambda: times, "the call's first frame")
            yield times
        finally:
            process.terminate()
            counter.join()


def goes_on(times, frames=3):
    enough = len(times) + frames
    lab.wait_until(lambda: len(times) >= enough, "the call's next frames")
