"""With this folder on PYTHONPATH, BananaLock's processes find a webcam whose driver is a model.

Only OpenCV's V4L2 backend, the ioctls and sysfs are replaced. The node is a file, and streaming is a lock on
it. Each camera's `model` file names what is before the lens, or what is wrong.
"""

import errno
import fcntl
import json
import os
import struct
import sys
import threading
import time
from pathlib import Path

from bananalock import cpu
from bananalock.camera import devices, v4l2

ROOT = Path(os.environ["WEBCAM_MODEL"])
FPS = 30
SLOW_FRAME_S = 1.2


def claim(descriptor):
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise OSError(errno.EBUSY, "Device or resource busy") from None


def ioctl(descriptor, request, argument):
    if request == v4l2.QUERYCAP:
        return bytes(84) + struct.pack("II", v4l2.CAP_VIDEO_CAPTURE, 0) + bytes(12)
    if request == v4l2.REQBUFS:
        return claim(descriptor)
    if struct.unpack_from("I", argument)[0]:
        raise OSError(errno.EINVAL, "Invalid argument")
    return argument[:44] + b"YUYV" + bytes(16)


def install_capture():
    import cv2
    import numpy as np

    from bananalock.camera.opencv import READ_TIMEOUT_S
    from bananalock.demo import footage

    clip, stranger, open_file = footage.carphone(), np.load(ROOT / "stranger.npy"), cv2.VideoCapture
    gesture = [*footage.gesture(), *footage.held(footage.MOUTH_CLOSING[-1], 2)]
    talking = footage.talking(2 * len(footage.TALKING) / FPS)
    owner = {"owner": talking, "dim": talking, "gesture": gesture, "slow": gesture}

    def picture(scene, number):
        if scene in ("empty", "black"):
            return footage.room() * (scene == "empty")
        if scene == "frozen":
            return footage.seated(clip[footage.RESTING])
        sitter = stranger if scene == "stranger" else clip[owner[scene][number % len(owner[scene])]]
        bgr = footage.seated(sitter, footage.SWAY_PX * np.sin(number / 9))
        return bgr // 8 if scene == "dim" else bgr

    class Capture:
        def __init__(self, path):
            self.path, self.node, self.stamp = Path(path), None, 0.0
            self.model, self.first_frame_at = (ROOT / "class" / self.path.name / "model").resolve(), None
            try:
                self.node = os.open(path, os.O_RDWR)
                claim(self.node)
            except OSError:
                self.release()

        def isOpened(self):
            return self.node is not None

        def release(self):
            if self.node is not None:
                os.close(self.node)
            self.node = None

        def set(self, name, value):
            return True

        def get(self, name):
            return {
                cv2.CAP_PROP_FRAME_WIDTH: footage.WIDTH_PX,
                cv2.CAP_PROP_FRAME_HEIGHT: footage.HEIGHT_PX,
                cv2.CAP_PROP_FPS: FPS,
                cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"YUYV"),
                cv2.CAP_PROP_POS_MSEC: self.stamp * 1000,
            }[name]

        def grab(self):
            state = json.loads(self.model.read_text())
            self.scene, since, self.rotation = state["scene"], state["since"], state["rotation"]
            self.first_frame_at = self.first_frame_at or time.monotonic() + state["first_frame_s"]
            if self.scene == "silent" or self.first_frame_at - time.monotonic() > READ_TIMEOUT_S:
                time.sleep(READ_TIMEOUT_S)
                return False
            time.sleep(max(0, self.first_frame_at - time.monotonic()))
            time.sleep(SLOW_FRAME_S if self.scene == "slow" else -time.monotonic() % (1 / FPS))
            self.stamp = time.monotonic()
            self.number = round((self.stamp - float(since)) * FPS)
            return self.path.exists()

        def retrieve(self):
            return True, np.ascontiguousarray(np.rot90(picture(self.scene, self.number), self.rotation // 90))

    cv2.VideoCapture = lambda *arguments: Capture(arguments[0]) if arguments else open_file()


def watch_the_app():
    """Notes how many threads run whenever a part of Qt loads, and breaks the guard on request."""
    from bananalock.session.guard import Guard

    def audit(event, arguments):
        if event == "import" and arguments[0].startswith(("PySide6", "shiboken")):
            with (ROOT / "threads-at-qt-imports").open("a") as notes:
                print(threading.active_count(), file=notes)

    def handle(*arguments, working=Guard.handle):
        assert not (ROOT / "guard-fails").exists()
        return working(*arguments)

    sys.addaudithook(audit)
    Guard.handle = handle


if "bananalock" in sys.orig_argv:
    watch_the_app()
devices.SYSFS, devices.DEV, v4l2._ioctl = ROOT / "class", ROOT / "dev", ioctl
if (ROOT / "cpuinfo").exists():
    cpu.CPUINFO = ROOT / "cpuinfo"
elif "bananalock.runtime.camera_main" in sys.orig_argv:
    while (ROOT / "stall").exists():
        time.sleep(1 / FPS)
    install_capture()
