"""Whether the owner is still in their seat while no face is recognised as theirs."""

from collections.abc import Sequence
from dataclasses import dataclass

from bananalock.perception.measurements import STRANGER_DISTANCE, Match, MatchLevel
from bananalock.perception.picture import Picture
from bananalock.perception.quality import YAW
from bananalock.perception.seat import Seat
from bananalock.perception.tracking import Face

IN_SEAT_WIDTHS = 0.8
WALKING_WIDTHS_S = 1.5
"""About 0.2 m/s. Where a face is caught moving faster is no seat: it may be on its way out."""
REMEMBERED_S = 45.0
"""Long enough to span the gap between two looks."""


@dataclass(frozen=True)
class Sitter:
    """A face at the desk."""

    face: Face
    match: Match
    was_owner: bool
    """Earlier on this track."""


class Seating:
    def __init__(self) -> None:
        self._seat: Seat | None = None
        self._unwatched = False

    def owner_at(self, picture: Picture, face: Face) -> None:
        self._unwatched = False
        self._take_seat(picture, face)

    def resume(self, t: float, gap_s: float) -> None:
        self._unwatched = True
        if gap_s > REMEMBERED_S:
            self._seat = None
        elif self._seat:
            self._seat.resume(t)

    def seated(self, picture: Picture, sitters: Sequence[Sitter]) -> bool:
        if (seat := self._seat) is None:
            return False
        for sitter in sitters:
            shape, match = sitter.face.shape, sitter.match
            if sitter.was_owner and (match.distance or 0) < STRANGER_DISTANCE:  # behind a hand, say
                if sitter.face.frontal:
                    self._take_seat(picture, sitter.face)
                    return True
            elif sitter.was_owner or shape.box.apart(seat.box) < IN_SEAT_WIDTHS:
                if match.level is not MatchLevel.UNJUDGED:  # seen clearly, so it is no turned head
                    self._seat = None
                    return False
                facing_us = sitter.face.frontal and abs(shape.yaw) < YAW[1]
                if self._unwatched and facing_us:  # nor is a blurred face
                    seat.resume(picture.t)
                    return False
        occupied = seat.occupied(picture)
        if seat.abandoned:
            self._seat = None
        return occupied and not picture.black

    def _take_seat(self, picture: Picture, face: Face) -> None:
        if face.speed < WALKING_WIDTHS_S:
            self._seat = Seat(picture, face.shape.box)
