"""Tells a head that has turned away from one that has gone, when no face can be recognised.

The colours of the head, hair included, are learned against those of the room beside it. Someone is still
there while a head-sized patch of those colours, or their shoulders, stay in place and move now and then.
"""

from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from bananalock.camera.frames import Pixels
from bananalock.models.box import Box
from bananalock.perception.measurements import SeatState
from bananalock.perception.picture import Picture
from bananalock.perception.stillness import Snapshot

FACE_PX = 16
SIDE_PX = 5 * FACE_PX
BESIDE_PX = FACE_PX * 3 // 2
OVERSAMPLING = 4
LEVELS_PER_BIN = 24
BINS = 256 // LEVELS_PER_BIN + 1
UNSEEN_COLOUR_SHARE = 0.002
"""Counted to the room for every colour, so that one which neither had is not taken for the head's."""

STAYS_SHARE = 0.5
"""Of the contrast between head and room that there was while the face was visible."""
MIN_CONTRAST = 0.15
SHOULDERS_LIKENESS = 0.8
SHOULDERS_SPREAD_LEVELS = 6
"""Anything flatter would match anything."""
GONE_AFTER_S = 0.7
SNAPSHOT_WIDTHS = 2.25
MOVED_SHARE = 0.45
"""Of the change, which a shift by a thirtieth of the face or more must explain."""
COMPARABLE_LIKENESS = 0.6
STILL_FOR_S = 6.0
"""Nobody keeps this still. A headrest the colour of their hair does."""

# In face widths from the middle of the face.
_Y, _X = (np.mgrid[:SIDE_PX, :SIDE_PX] - SIDE_PX / 2) / FACE_PX
_HEAD = (_X / 0.58) ** 2 + ((_Y + 0.25) / 0.85) ** 2 < 1
_ROOM = ((abs(_X) > 1.0) & (_Y < 0.6)) | (abs(_X) > 1.8) | (_Y < -1.5)
_REACH = (abs(_X) < 0.9) & (_Y > -0.7) & (_Y < 0.8)
_SHOULDERS = np.s_[50:64, 24:56]
_AROUND_SHOULDERS = np.s_[46:68, 18:62]


class Seat:
    """Where the user's face last was. It costs nothing until it is asked."""

    def __init__(self, picture: Picture, face: Box) -> None:
        self.box = Box(face.centre, face.size)
        self.abandoned = False
        """It has been seen empty, so whoever sits there next is someone new."""
        self._anchor = picture
        self._there_at = self._occupied_until = picture.t
        self._snapshot: Snapshot | None = None

    def resume(self, t: float) -> None:
        """The camera was off until `t`. A change since then may be a person replaced by a headrest."""
        self._there_at = self._occupied_until = t
        self._snapshot = None

    def state(self, picture: Picture) -> SeatState:
        """About 1 ms."""
        view = self._view(picture)
        head = self._contrast_in(view) >= max(MIN_CONTRAST, STAYS_SHARE * self._first_contrast)
        if not head and not self._same_shoulders(view):
            self.abandoned = picture.t - self._there_at > GONE_AFTER_S
            return SeatState.EMPTY
        self._there_at = picture.t
        if self._moved(picture):  # the first movement may be their leaving, so it earns little time
            self._occupied_until = picture.t + min(STILL_FOR_S, picture.t - self._anchor.t)
        return SeatState.OCCUPIED if picture.t < self._occupied_until else SeatState.STILL

    def _view(self, picture: Picture) -> Pixels:
        large = self.box.cut(picture.bgr, FACE_PX * OVERSAMPLING, SIDE_PX * OVERSAMPLING)
        return np.asarray(cv2.resize(large, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA), np.uint8)

    @cached_property
    def _first_view(self) -> Pixels:
        return self._view(self._anchor)

    @cached_property
    def _first_contrast(self) -> float:
        return self._contrast_in(self._first_view)

    @cached_property
    def _head_share(self) -> NDArray[np.float32]:
        """For each colour, how much more it is the head's than the room's."""
        colours = _colours(self._first_view)
        head, room = (_histogram(colours[part]) for part in (_HEAD, _ROOM))
        return (head / (head + room + UNSEEN_COLOUR_SHARE)).astype(np.float32)

    def _contrast_in(self, view: Pixels) -> float:
        patches = np.asarray(cv2.blur(self._head_share[_colours(view)], (FACE_PX, FACE_PX * 5 // 4)))
        # A head ends on both sides, unlike a floor or a shelf of the same colour.
        beside = np.maximum(np.roll(patches, BESIDE_PX, axis=1), np.roll(patches, -BESIDE_PX, axis=1))
        return float((patches - beside)[_REACH].max())

    def _same_shoulders(self, view: Pixels) -> bool:
        before = self._first_view[_SHOULDERS]
        # Only detail from left to right counts: the edge of a desk is there with or without anyone at it.
        if before.std(axis=1).mean() < SHOULDERS_SPREAD_LEVELS:
            return False
        scores = cv2.matchTemplate(
            _level_rows(view[_AROUND_SHOULDERS]), _level_rows(before), cv2.TM_CCOEFF_NORMED
        )
        return bool(scores.max() >= SHOULDERS_LIKENESS)

    def _moved(self, picture: Picture) -> bool:
        """Light changes how a headrest looks, but not where it is."""
        shift = self._snapshot.shift_in(picture.grey) if self._snapshot else None
        comparable = shift is not None and shift.likeness >= COMPARABLE_LIKENESS
        moved = shift is not None and comparable and shift.explained >= MOVED_SHARE
        if moved or not comparable:
            self._snapshot = Snapshot(picture.grey, self.box, SNAPSHOT_WIDTHS)
        return moved


def _level_rows(part: Pixels) -> NDArray[np.float32]:
    return np.asarray(part - part.mean(axis=1, keepdims=True), np.float32)


def _colours(view: Pixels) -> NDArray[np.intp]:
    return np.asarray((view // LEVELS_PER_BIN).astype(np.intp) @ np.array([BINS * BINS, BINS, 1]))


def _histogram(colours: NDArray[np.intp]) -> NDArray[np.float64]:
    """Spread into the brighter and darker bins, since the light on a head changes as it turns."""
    counts = np.bincount(colours, minlength=BINS**3).reshape(BINS, BINS, BINS) / len(colours)
    spread = counts.copy()
    spread[1:, 1:, 1:] += counts[:-1, :-1, :-1] / 2
    spread[:-1, :-1, :-1] += counts[1:, 1:, 1:] / 2
    return spread.ravel()
