"""A camera that is read through OpenCV, as a source of fresh frames.

Nothing runs between reads. The driver fills its few buffers and then drops frames, so those buffers hold the
oldest frames since the last read, and have to be thrown away.
"""

import errno
import math
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

import cv2

from bananalock import clock
from bananalock.camera import formats, opencv, v4l2
from bananalock.camera.devices import Device
from bananalock.camera.frames import CameraBusy, CameraError, CameraForbidden, CameraMissing, Frame
from bananalock.camera.live import ASK_EVERY_S, FRESH_S, LiveCamera
from bananalock.camera.open_watcher_protocol import own_open

if sys.platform == "win32":
    from bananalock.camera import windows_cameras as system
elif sys.platform == "darwin":
    from bananalock.camera import macos_cameras as system

BUFFERS = 4
"""OpenCV's default, and the most frames that can be waiting."""
LONGEST_LAG_S = 0.5
"""A timestamp may mark the start of a long exposure, so a frame that was waited for can look this old."""
WAITED_S = 0.004
"""Taking a buffer that is ready takes microseconds."""
LONG_GAP_S = 1.0
"""After this, timestamps are not trusted: their clock stops while the machine sleeps."""
TIMED_OUT_S = 0.9
"""A grab that fails after this long has only given up waiting, as macOS's does after 1 s."""


class Webcam(LiveCamera):
    def __init__(
        self,
        device: Device,
        wanted: Callable[[], bool] = lambda: True,
        hold: Callable[[int | None], None] = lambda _: None,
    ) -> None:
        """`device` must come from a recent listing. Waits for a steady exposure. Raises CameraError.

        `hold` is told the V4L2 descriptor as soon as there is one, and None before it is closed.
        """
        super().__init__(device, wanted)
        opencv.configure()
        self._linux = sys.platform == "linux"
        self._hold = hold
        self._closing = threading.Event()
        self._wait_ender: threading.Thread | None = None
        self._deadline = math.inf
        descriptor = None
        if sys.platform == "linux":
            with own_open(device.path):
                self._capture = cv2.VideoCapture(device.path, cv2.CAP_V4L2)
                hold(descriptor := v4l2.descriptor_of(Path(device.path)))
        else:
            if sys.platform == "darwin":  # or OpenCV would ask again at every try
                system.check_allowed()
            self._capture = cv2.VideoCapture(int(device.path), system.BACKEND)
        self._opened_monotonic = time.monotonic()
        self._last_grab = self._last_t = clock.now()
        try:
            if not self._capture.isOpened():
                raise self._failure()
            if descriptor is not None:
                self._wait_ender = threading.Thread(target=self._end_waits, args=(descriptor,), daemon=True)
                self._wait_ender.start()
            self._check_wanted()
            formats.negotiate(self._capture, self._linux)
            self._decoder = formats.Decoder(self._capture, self._linux)
            self._wait_for_exposure()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._closing.set()
        if self._wait_ender:
            self._wait_ender.join()
        self._hold(None)
        self._capture.release()

    def _end_waits(self, descriptor: int) -> None:
        """OpenCV has one timeout for all V4L2 frames, which must be long enough for the first."""
        while not self._closing.wait(ASK_EVERY_S):
            if self._deadline < math.inf and (clock.now() >= self._deadline or not self._wanted()):
                v4l2.free_stream(descriptor)

    def _next(self, not_before: float = 0.0) -> Frame:
        self._deadline = self._frame_deadline()
        try:
            while True:
                t = self._grab_fresh()
                if t >= not_before and t > self._last_t and (pixels := self._decoder.retrieve()) is not None:
                    self._last_t = t
                    self._streaming = True
                    return Frame(t, pixels, self.device.infrared)
        finally:
            self._deadline = math.inf

    def _grab_fresh(self) -> float:
        """Grab until the grabbed frame is recent, and return when it was taken."""
        maybe_old = BUFFERS
        after_gap = False
        while (began := clock.now()) < self._deadline:
            self._check_wanted()
            if not self._capture.grab():
                if clock.now() - began < TIMED_OUT_S:
                    break
                continue
            now = clock.now()
            if now - self._last_grab > LONG_GAP_S and self._streaming:
                maybe_old, after_gap = BUFFERS, True
            self._last_grab = now
            age = self._age()
            if now - began >= WAITED_S:
                fresh = age is None or age <= LONGEST_LAG_S
            else:
                fresh = age is not None and age <= FRESH_S
            if maybe_old == 0 or (fresh and not after_gap):
                return now - age if age is not None and age <= LONGEST_LAG_S else now
            maybe_old -= 1
        raise self._failure()

    def _age(self) -> float | None:
        """By the driver's timestamp, if that is on the monotonic clock as V4L2 recommends."""
        stamp, now = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, time.monotonic()
        return now - stamp if self._linux and self._opened_monotonic <= stamp <= now else None

    def _failure(self) -> CameraError:
        """OpenCV says only that it failed, so ask the system why. May raise the error itself."""
        self.close()
        self._check_wanted()
        name = self.device.name
        busy = CameraBusy(f"Another program is using {name}. Close that program to free it.")
        if sys.platform != "linux":
            system.check_allowed()
            if not self._streaming and system.used_by_others():
                return busy
            return CameraError(f"{name} gives no picture. Close programs that use it, or plug it in again.")
        try:
            v4l2.check_free(Path(self.device.path))
        except PermissionError:
            return CameraForbidden(
                f"You may not open {name} ({self.device.path}). Join the video group, then log in again."
            )
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENODEV, errno.ENXIO):
                return CameraMissing(f"{name} has been unplugged. Plug it in again.")
            # A camera that froze while we streamed is faulty, even if another program has it now.
            if error.errno == errno.EBUSY and not self._streaming:
                return busy
        return CameraError(
            f"{name} gives no picture that can be read. Plug it in again, or use another camera."
        )
