"""One frame in the forms that the rest of `perception` works on."""

from collections.abc import Iterable
from functools import cached_property

import cv2
import numpy as np

from bananalock.camera.frames import Frame, GreyFirst, Pixels
from bananalock.models.box import Box

WORKING_SIDE_PX = 480
THUMBNAIL_SIDE_PX = 60
HEAD_WIDTHS = (1.1, -1.4)
SHOULDERS_WIDTHS = (2.0, 0.5)
"""Half the width and the top of each, from the middle of the face."""
BLACK_LEVEL = 24
"""A picture with no part brighter than this shows nothing."""


def _shrunk(picture: Pixels, shorter_side_px: int) -> Pixels:
    """By a whole factor, which OpenCV averages several times faster than any other."""
    factor = min(picture.shape[:2]) // shorter_side_px
    if factor < 2:
        return picture
    rows, columns = picture.shape[0] // factor, picture.shape[1] // factor
    whole = picture[: rows * factor, : columns * factor]
    return np.asarray(cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA), np.uint8)


class Picture:
    def __init__(self, frame: Frame, working_side_px: int = WORKING_SIDE_PX) -> None:
        self.t, self.infrared, self.rotation = frame.t, frame.infrared, frame.rotation
        self._frame: Frame | None = frame
        self._working_side_px = working_side_px
        if isinstance(frame.pixels, GreyFirst):
            self.grey = _shrunk(frame.pixels.grey, working_side_px)
        else:
            self.grey = np.asarray(cv2.cvtColor(self.bgr, cv2.COLOR_BGR2GRAY), np.uint8)
        self.side_px: int = min(self.grey.shape)

    @cached_property
    def bgr(self) -> Pixels:
        frame, self._frame = self._frame, None  # which may be much larger
        assert frame
        return _shrunk(frame.bgr, self._working_side_px)

    @cached_property
    def thumbnail(self) -> Pixels:
        """So small that sensor noise has averaged out."""
        return _shrunk(self.grey, THUMBNAIL_SIDE_PX)

    @cached_property
    def level(self) -> float:
        return cv2.mean(self.thumbnail)[0]

    @property
    def black(self) -> bool:
        return bool(self.thumbnail.max() < BLACK_LEVEL)

    def changed_cells(self, earlier: Pixels | None, by_levels: float, apart_from: Iterable[Box] = ()) -> int:
        """How many of the thumbnail's pixels differ from an `earlier` one's, leaving out those people."""
        if earlier is None or earlier.shape != self.thumbnail.shape:
            return self.thumbnail.size
        changed = cv2.absdiff(self.thumbnail, earlier) > by_levels
        scale = len(changed) / len(self.grey)
        for face in apart_from:
            x, y, size = face.centre.real * scale, face.centre.imag * scale, face.size * scale
            for half_width, top in (HEAD_WIDTHS, SHOULDERS_WIDTHS):
                left, right = max(0, round(x - half_width * size)), max(0, round(x + half_width * size))
                changed[max(0, round(y + top * size)) :, left:right] = False
        return int(np.count_nonzero(changed))
