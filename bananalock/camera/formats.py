"""Choosing a camera's pixel format, and turning its frames into 8-bit BGR."""

from contextlib import suppress
from typing import cast

import cv2
import numpy as np

from bananalock.camera.frames import GreyFirst, Pixels

WIDTH_PX = 640
HEIGHT_PX = 480
FPS = 30
ENOUGH_FPS = 24
GREY_DEPTHS_BITS = (10, 12, 14, 16)

MJPG = cv2.VideoWriter.fourcc(*"MJPG")
GREY = cv2.VideoWriter.fourcc(*"GREY")
Y16 = cv2.VideoWriter.fourcc(*"Y16 ")


def negotiate(capture: cv2.VideoCapture, v4l2: bool) -> None:
    """OpenCV opens with the first format that works, uncompressed before compressed, at any size and rate.

    That is the cheapest to convert, but USB 2 often carries the full rate only compressed.
    """
    _request_mode(capture)
    if not v4l2:  # the other backends choose the format themselves
        return
    first, shortfall = _fourcc(capture), _shortfall(capture)
    if first == Y16:
        _request_mode(capture, GREY)
    elif any(shortfall) and first != MJPG:
        _request_mode(capture, MJPG)
    else:
        return
    if _shortfall(capture) > shortfall or (first != Y16 and _shortfall(capture) == shortfall):
        _request_mode(capture, first)


def from_jpeg(data: Pixels) -> GreyFirst | None:
    """None if it is corrupt. Its grey levels take a fifth of the time that its colours do."""
    with suppress(cv2.error):
        if (grey := cv2.imdecode(data, cv2.IMREAD_GRAYSCALE)) is not None:
            return GreyFirst(cast(Pixels, grey), lambda: cast(Pixels, cv2.imdecode(data, cv2.IMREAD_COLOR)))
    return None


class Decoder:
    """Converts with OpenCV, except where its V4L2 backend gets a format wrong.

    It keeps the high byte of Y16, which leaves a 10-bit picture black, and it does not check that an MJPG
    frame decoded, so it can return the previous frame as a new one.
    """

    def __init__(self, capture: cv2.VideoCapture, v4l2: bool) -> None:
        self._capture = capture
        self._raw = _fourcc(capture) if v4l2 and _fourcc(capture) in (MJPG, Y16) else None
        self._width, self._height = _size(capture)
        self._brightest = 0
        if self._raw:
            capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)

    def retrieve(self) -> Pixels | GreyFirst | None:
        """The frame last grabbed, or None if it is corrupt."""
        try:
            done, data = self._capture.retrieve()
            if not done or data is None:
                return None
            if self._raw == MJPG:
                return from_jpeg(cast(Pixels, data))
            if self._raw == Y16:
                return self._from_16_bits(data.tobytes())
            # BGR24 comes as one long row.
            return cast(Pixels, data if data.ndim == 3 else data.reshape(self._height, self._width, 3))
        except (cv2.error, ValueError):
            return None

    def _from_16_bits(self, data: bytes) -> Pixels:
        grey = np.frombuffer(data, "<u2", self._height * self._width).reshape(self._height, self._width)
        # The driver does not say how many bits are used. Judging each frame alone would brighten dark ones.
        self._brightest = max(self._brightest, int(grey.max()))
        bits = next(bits for bits in GREY_DEPTHS_BITS if self._brightest < 1 << bits)
        return cast(Pixels, cv2.cvtColor((grey >> (bits - 8)).astype(np.uint8), cv2.COLOR_GRAY2BGR))


def _request_mode(capture: cv2.VideoCapture, fourcc: int | None = None) -> None:
    """Sets only what differs, since each `set` can restart the stream.

    The result of `set` is ignored: given a format that the camera lacks, it picks another and succeeds.
    """
    if fourcc is not None:
        capture.set(cv2.CAP_PROP_FOURCC, fourcc)
    if _size(capture) != (WIDTH_PX, HEIGHT_PX):
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, WIDTH_PX)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, HEIGHT_PX)
    if round(capture.get(cv2.CAP_PROP_FPS), 0) != FPS:
        capture.set(cv2.CAP_PROP_FPS, FPS)  # last, as a change of format keeps the rate of the one before


def _shortfall(capture: cv2.VideoCapture) -> tuple[float, int]:
    """How far the mode is from the one wanted. The rate comes first, as a blink lasts only a few frames."""
    fps = capture.get(cv2.CAP_PROP_FPS)
    width, height = _size(capture)
    return max(0.0, ENOUGH_FPS - fps) if fps > 0 else 0.0, abs(width * height - WIDTH_PX * HEIGHT_PX)


def _fourcc(capture: cv2.VideoCapture) -> int:
    return int(capture.get(cv2.CAP_PROP_FOURCC))


def _size(capture: cv2.VideoCapture) -> tuple[int, int]:
    return int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
