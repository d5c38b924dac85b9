"""Which ended track a new one replaces. Moving a screen quickly ends its track, but it is still a screen."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from bananalock.models.box import Box
from bananalock.perception.tracking import MAX_JUMP_WIDTHS, Face

WITHIN_S = 1.0
SIZE_RATIO = 1.5

T = TypeVar("T")


class Succession(Generic[T]):
    """Holds a value for each track until shortly after it has ended."""

    def __init__(self, within_s: float = WITHIN_S) -> None:
        self._within_s = within_s
        self._latest: dict[int, tuple[float, Box, T]] = {}

    def note(self, t: float, face: Face, value: T) -> None:
        self._latest = {track: last for track, last in self._latest.items() if t - last[0] <= self._within_s}
        self._latest[face.track] = (t, face.shape.box, value)

    def replace_all(self, t: float, face: Face, value: T) -> None:
        self._latest = {face.track: (t, face.shape.box, value)}

    def before(self, t: float, new: Face, in_view: Sequence[Face]) -> T | None:
        """The value of the latest track that has just ended at the new face's place and size."""
        present, box = {face.track for face in in_view}, new.shape.box
        ended = [
            (seen_at, value)
            for track, (seen_at, old, value) in self._latest.items()
            if track not in present
            and t - seen_at <= self._within_s
            and box.apart(old) <= MAX_JUMP_WIDTHS
            and max(box.size, old.size) <= SIZE_RATIO * min(box.size, old.size)
        ]
        return max(ended, key=lambda last: last[0])[1] if ended else None
