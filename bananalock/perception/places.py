"""Tells a face at the desk from one in the background, and both from a picture in the room."""

import math
from collections import deque
from dataclasses import dataclass
from statistics import median

from bananalock.models.box import Box
from bananalock.perception.measurements import Place
from bananalock.perception.picture import Picture
from bananalock.perception.stillness import Snapshot

DESK_SHARE = 1 / 7
"""Of the picture's shorter side: the smallest face at the desk."""
DESK_USUAL_SHARE = 0.62
"""The same, as a share of the user's usual size."""
LEANING_BACK_SHARE = 0.45
"""The same again, for a known face that moves."""
USUAL_SIZE_EVERY_S = 2.0
USUAL_SIZES = 60
USUAL_SIZE_KEPT_S = 150.0
"""Longer than an open desk can go without its user."""

SNAPSHOT_WIDTHS = 1.5
MOVED_WIDTHS = 0.005
FIXED_AFTER_S = 4.0
"""The stillest people in our recordings move by MOVED_WIDTHS within this."""
SAME_PICTURE_LIKENESS = 0.7
SAME_SPOT_WIDTHS = 0.15
SAME_SPOT_SIZE_RATIO = 1.2
COPY_SIZE_RATIO = 1.25
MAX_SPOTS = 16


@dataclass(eq=False)
class Spot:
    """Where a face has been seen. It outlasts the track, so that a picture is known at the next check."""

    snapshot: Snapshot
    still_since: float
    compared_at: float
    moved: bool = False
    """The latest comparison found that it had."""
    is_copy: bool = False
    """It was seen beside a larger face of the same person. That holds even if the camera shakes."""

    @property
    def is_picture(self) -> bool:
        return self.is_copy or self.compared_at - self.still_since >= FIXED_AFTER_S

    def holds(self, face: Box) -> bool:
        box = self.snapshot.box
        ratio = max(box.size, face.size) / min(box.size, face.size)
        return box.apart(face) < SAME_SPOT_WIDTHS and ratio < SAME_SPOT_SIZE_RATIO


class Places:
    def __init__(self) -> None:
        self._spots: list[Spot] = []
        """The one seen last is last."""
        self._sizes: deque[float] = deque(maxlen=USUAL_SIZES)
        self._usual_px = 0.0
        self._sized_at = -math.inf

    def spot_of(self, picture: Picture, face: Box) -> Spot:
        """Compares the face with what was last seen there."""
        earlier = next((spot for spot in reversed(self._spots) if spot.holds(face)), None)
        same_picture = moved = False
        if earlier:
            self._spots.remove(earlier)
            shift = earlier.snapshot.shift_in(picture.grey)
            same_picture = shift.likeness >= SAME_PICTURE_LIKENESS
            moved = same_picture and shift.widths > MOVED_WIDTHS
        if earlier and same_picture and (earlier.is_copy or not moved):
            spot = earlier
            spot.compared_at, spot.moved = picture.t, False
        else:
            spot = Spot(Snapshot(picture.grey, face, SNAPSHOT_WIDTHS), picture.t, picture.t, moved)
        self._spots.append(spot)
        if len(self._spots) > MAX_SPOTS:
            self._spots.remove(min(self._spots, key=lambda other: other.is_picture))
        return spot

    def by_size(self, picture: Picture, face: Box, *, known_and_animate: bool) -> Place:
        usual_px = self._usual_px if picture.t - self._sized_at < USUAL_SIZE_KEPT_S else 0.0
        if known_and_animate:
            smallest_px = LEANING_BACK_SHARE * usual_px
        else:
            smallest_px = max(DESK_SHARE * picture.side_px, DESK_USUAL_SHARE * usual_px)
        return Place.DESK if face.size >= smallest_px else Place.BACKGROUND

    def note_user(self, t: float, face: Box, *, afresh: bool = False) -> None:
        """The usual size is a median, so that leaning in for a moment does not change it."""
        if afresh or t - self._sized_at >= USUAL_SIZE_KEPT_S:
            self._sizes.clear()
        elif t - self._sized_at < USUAL_SIZE_EVERY_S:
            return
        self._sizes.append(face.size)
        self._usual_px, self._sized_at = median(self._sizes), t
