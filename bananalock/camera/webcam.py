"""A live camera as a source of frames that are fresh and properly exposed.

Nothing runs between reads. The driver fills its few buffers and then drops frames, so those buffers hold the
oldest frames since the last read, and have to be thrown away.
"""

import errno
import sys
import time
from itertools import pairwise
from pathlib import Path
from typing import Self

import cv2

from bananalock import clock
from bananalock.camera import formats, opencv, v4l2
from bananalock.camera.contention import own_opens
from bananalock.camera.devices import Device
from bananalock.camera.frames import CameraBusy, CameraError, CameraForbidden, CameraMissing, Frame

if sys.platform == "win32":
    from bananalock.camera import windows_cameras as system
elif sys.platform == "darwin":
    from bananalock.camera import macos_cameras as system

BUFFERS = 4
"""OpenCV's default, and the most frames that can be waiting."""
FRESH_S = 0.1
LONGEST_LAG_S = 0.5
"""A timestamp may mark the start of a long exposure, so a frame that was waited for can look this old."""
WAITED_S = 0.004
"""Taking a buffer that is ready takes microseconds."""
LONG_GAP_S = 1.0
"""After this, timestamps are not trusted: their clock stops while the machine sleeps."""

STEADY_S = 0.2
STEADY_FRAMES = 4
STEADY_RATIO = 1.05
LONGEST_SETTLING_S = 1.5
DARK_LEVEL = 20
"""Of 255. Video black is 16."""
UNLIT_RATIO = 0.5
SAMPLE_STRIDE_PX = 16


class Webcam:
    def __init__(self, device: Device) -> None:
        """`device` must come from a recent listing. Waits for a steady exposure. Raises CameraError."""
        opencv.configure()
        self.device = device
        self._linux = sys.platform == "linux"
        if sys.platform == "linux":
            with own_opens():
                self._capture = cv2.VideoCapture(device.path, cv2.CAP_V4L2)
        else:
            if sys.platform == "darwin":  # or OpenCV would ask again at every try
                system.check_allowed()
            self._capture = cv2.VideoCapture(int(device.path), system.BACKEND)
        self._opened_monotonic = time.monotonic()
        self._last_grab = self._last_t = clock.now()
        self._streaming = False
        self._level = 0.0
        try:
            if not self._capture.isOpened():
                raise self._failure()
            formats.negotiate(self._capture)
            self._decoder = formats.Decoder(self._capture, self._linux)
            self._wait_for_exposure()
        except BaseException:
            self.close()
            raise

    def read(self, not_before: float = 0.0) -> Frame:
        time.sleep(max(0.0, not_before - clock.now()))
        frame = self._next(not_before)
        level = _level(frame)
        # Infrared cameras light every other frame, and a slow reader could get the unlit one every time.
        if level < self._level * UNLIT_RATIO or (self.device.infrared and level < DARK_LEVEL):
            frame = self._next()
            level = _level(frame)
        self._level = level
        return frame

    def close(self) -> None:
        self._capture.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _wait_for_exposure(self) -> None:
        """Wait until the picture is neither black nor changing, but not for ever: the room may be dark."""
        seen: list[tuple[float, float]] = []
        while True:
            frame = self._next()
            seen.append((frame.t, _level(frame)))
            count = max(STEADY_FRAMES, 1 + sum(t >= frame.t - STEADY_S for t, _ in seen))
            lit = [max(one, other) for (_, one), (_, other) in pairwise(seen[-count:])]
            self._level = max(lit, default=0.0)
            if len(seen) >= count and min(lit) > DARK_LEVEL and max(lit) <= min(lit) * STEADY_RATIO:
                return
            if frame.t - seen[0][0] >= LONGEST_SETTLING_S:
                return

    def _next(self, not_before: float = 0.0) -> Frame:
        deadline = clock.now() + opencv.READ_TIMEOUT_S
        while clock.now() < deadline:
            t = self._grab_fresh(deadline)
            if t >= not_before and t > self._last_t and (bgr := self._decoder.retrieve()) is not None:
                self._last_t = t
                self._streaming = True
                return Frame(t, bgr, self.device.infrared)
        raise self._failure()

    def _grab_fresh(self, deadline: float) -> float:
        """Grab until the grabbed frame is recent, and return when it was taken."""
        maybe_old = BUFFERS
        after_gap = False
        while (began := clock.now()) < deadline and self._capture.grab():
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
        return CameraError(f"{name} gives no picture that can be read. Plug it in again, or choose another.")


def _level(frame: Frame) -> float:
    return float(frame.bgr[::SAMPLE_STRIDE_PX, ::SAMPLE_STRIDE_PX].mean())
