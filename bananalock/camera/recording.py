"""A video file as a source: on its own clock, or played in real time like a camera."""

import math
import time
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Self, cast

import cv2

from bananalock import clock
from bananalock.camera import formats, opencv
from bananalock.camera.files import is_photo, open_media
from bananalock.camera.frames import Frame, GreyFirst, Pixels, is_monochrome
from bananalock.errors import UserError

MAX_FRAME_MEGAPIXELS = 36
"""Enough for 8K."""
UNDECODED = -1
USUAL_FPS = 30.0
MAX_FPS = 500.0
"""A higher value is really the container's time base, and not a frame rate."""
SMALLEST_STEP_S = 0.001
RESTART_S = 0.5
"""Timestamps that fall back by more than this have restarted, as in concatenated files."""
STROBE_FRAMES = 6
UNLIT_SHARE = 0.4
LATE_S = 0.05
"""During playback, a frame older than this is dropped."""


class Timeline:
    """Turns a file's timestamps, which may be offset, missing or out of order, into rising times from 0."""

    def __init__(self, interval: float) -> None:
        self.t = -math.inf
        self._interval = interval
        self._origin = 0.0

    def advance(self, stamp: float) -> None:
        if self.t < 0:
            self._origin, t = stamp, 0.0
        elif stamp == 0:  # how OpenCV reports a frame that has no timestamp
            t = self.t + self._interval
        elif stamp - self._origin < self.t - RESTART_S:
            t = self.t + self._interval
            self._origin = stamp - t
        else:
            t = max(stamp - self._origin, self.t + SMALLEST_STEP_S)
        self.t = round(t, 6)


class Recording:
    """The frames of a local video file, as fast as they are asked for."""

    def __init__(self, path: Path) -> None:
        opencv.configure()
        self.path = path
        # Given a name, FFmpeg would look in it for a protocol or a pattern, and play a .txt as a video.
        self._file = open_media(path)
        self._capture = cv2.VideoCapture()
        self._infrared: bool | None = None
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def _open(self) -> None:
        if is_photo(self.path):
            raise UserError(f"{self.path} is a photo, but a video is needed.")
        stream = cast("cv2.IStreamReader", self._file)
        self._capture.open(stream, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        width, height = map(self._capture.get, (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
        if width * height > MAX_FRAME_MEGAPIXELS * 1e6:
            raise UserError(
                f"{self.path} has frames of over {MAX_FRAME_MEGAPIXELS} megapixels. Scale it down."
            )
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        self._timeline = Timeline(1 / (fps if 0 < fps <= MAX_FPS else USUAL_FPS))
        # FFmpeg decodes every frame that it passes. Each JPEG stands alone, so the skipped ones need not be.
        upright = not self._capture.get(cv2.CAP_PROP_ORIENTATION_META)
        jpegs = upright and self._capture.get(cv2.CAP_PROP_FOURCC) == formats.MJPG
        self._undecoded = jpegs and self._capture.set(cv2.CAP_PROP_FORMAT, UNDECODED)
        self._size = round(width), round(height)
        self._unread = self._grab()
        if not self._unread:
            raise UserError(f"{self.path} is not a video, or is damaged. Try another, such as an MP4 file.")

    def skip_to(self, t: float) -> float | None:
        """Drop the frames before `t` unconverted. Returns the next frame's time, or None at the end."""
        while not self._unread or self._timeline.t < t:
            self._unread = self._grab()
            if not self._unread:
                return None
        return self._timeline.t

    def read(self, not_before: float = 0.0) -> Frame | None:
        while (t := self.skip_to(not_before)) is not None:
            self._unread = False
            if (pixels := self._retrieve()) is not None:
                if self._infrared is None:
                    self._infrared = is_monochrome(Frame(t, pixels).bgr) and _strobes(self.path)
                return Frame(t, pixels, self._infrared)
        return None

    def _retrieve(self) -> Pixels | GreyFirst | None:
        done, data = self._capture.retrieve()
        if not done:
            return None
        if not self._undecoded:
            return cast(Pixels, data)
        if (picture := formats.from_jpeg(cast(Pixels, data))) and picture.grey.shape[::-1] != self._size:
            return cast(Pixels, cv2.resize(picture.bgr(), self._size))  # one field of an interlaced frame
        return picture

    def close(self) -> None:
        self._unread = False
        self._capture.release()
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _grab(self) -> bool:
        if not self._capture.grab():
            return False
        self._timeline.advance(self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)
        return True


def _strobes(path: Path) -> bool:
    """Whether every other frame is unlit, as under an infrared emitter. A file has no other way to say so."""
    with Recording(path) as recording:
        recording._infrared = False
        levels = [frame.bgr.mean() for frame in islice(iter(recording.read, None), STROBE_FRAMES)]
    return len(levels) == STROBE_FRAMES and all(
        min(pair) < UNLIT_SHARE * max(pair) for pair in pairwise(levels)
    )


class Playback:
    """A video file played in real time. Like a camera, it advances whether or not it is read."""

    def __init__(self, path: Path, started: float | None = None) -> None:
        """`started` is the `clock.now()` of the first frame: now, unless an earlier playback is resumed."""
        self._recording = Recording(path)
        self.started = clock.now() if started is None else started

    def read(self, not_before: float = 0.0) -> Frame | None:
        position = max(not_before, clock.now() - LATE_S) - self.started
        # Skipping takes time, so skip again. Only once, since a slow decoder would never catch up.
        self._recording.skip_to(position)
        frame = self._recording.read(max(position, clock.now() - LATE_S - self.started))
        if frame is None:
            return None
        due = self.started + frame.t
        time.sleep(max(0.0, due - clock.now()))
        return replace(frame, t=due)

    def close(self) -> None:
        self._recording.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
