"""With this folder on PYTHONPATH, BananaLock's processes find a webcam whose driver is a model.

Only OpenCV's V4L2 backend, the ioctls and sysfs are replaced. Each camera's `model` file names what is before
the lens, or what is wrong. The node is a file. As in uvcvideo and videobuf2:
- One handle, with all copies of its descriptor, owns the camera: here it has a lock on the file.
- It stops owning it when it is closed, or asks for no buffers, which is refused while it streams.
- Stopping the stream ends a wait for a frame. Here a handle streams while its file position is not 0.
As in OpenCV's cap_v4l.cpp, once the first grab has timed out, no later one works.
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
from bananalock.camera import v4l2

ROOT = Path(os.environ["WEBCAM_MODEL"])
FPS = 30
SLOW_FRAME_S = 1.2


def claim(descriptor):
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise OSError(errno.EBUSY, "Device or resource busy") from None


def streaming(descriptor):
    return os.lseek(descriptor, 0, os.SEEK_CUR) > 0


def ioctl(descriptor, request, argument):
    if request == v4l2.QUERYCAP:
        return bytes(84) + struct.pack("II", v4l2.CAP_VIDEO_CAPTURE, 0) + bytes(12)
    if request == v4l2.REQBUFS:
        claim(descriptor)
        if streaming(descriptor):
            raise OSError(errno.EBUSY, "Device or resource busy")
        return fcntl.flock(descriptor, fcntl.LOCK_UN)
    if request == v4l2.STREAMOFF:
        return os.lseek(descriptor, 0, os.SEEK_SET)
    if struct.unpack_from("I", argument)[0]:
        raise OSError(errno.EINVAL, "Invalid argument")
    return argument[:44] + b"YUYV" + bytes(16)


def install_capture():
    import cv2
    from webcam_scenes import Scenes

    from bananalock.demo import footage

    scenes, open_file = Scenes(ROOT), cv2.VideoCapture

    class Capture:
        def __init__(self, path):
            self.path, self.node, self.stamp = Path(path), None, 0.0
            self.model, self.started = (ROOT / "class" / self.path.name / "model").resolve(), None
            self.stuck = False
            try:
                self.node = os.open(path, os.O_RDWR)
                claim(self.node)
                os.lseek(self.node, 1, os.SEEK_SET)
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
            began, timeout_s = time.monotonic(), int(os.environ["OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT"])
            self.started = self.started or began
            while not self.stuck and streaming(self.node) and self.path.exists():
                self.state = json.loads(self.model.read_text())
                slow_s = SLOW_FRAME_S * (self.state["scene"] == "slow")
                due = max(self.started + self.state["first_frame_s"], began + slow_s)
                time.sleep(-time.monotonic() % (1 / FPS))
                if self.state["scene"] != "silent" and time.monotonic() >= due and streaming(self.node):
                    self.stamp = time.monotonic()
                    return True
                if time.monotonic() - began >= timeout_s:
                    self.stuck = not self.stamp
                    break
            return False

        def retrieve(self):
            return True, scenes.picture(self.state, self.stamp)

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
if "bananalock.runtime.watchdog" in sys.orig_argv:
    with (ROOT / "watchdogs").open("a") as notes:  # some live too briefly for a test to find them
        print(os.getpid(), file=notes)
v4l2._ioctl = ioctl
if not sys.orig_argv[-1].endswith((".watchdog", ".open_watcher_main")):  # which would load numpy for it
    from bananalock.camera import devices

    devices.SYSFS, devices.DEV = ROOT / "class", ROOT / "dev"
if (ROOT / "cpuinfo").exists():
    cpu.CPUINFO = ROOT / "cpuinfo"
elif "bananalock.runtime.camera_main" in sys.orig_argv:
    while (ROOT / "stall").exists():
        time.sleep(1 / FPS)
    install_capture()
