"""Whether the user is still in their seat while no face is recognised as theirs."""

from collections.abc import Sequence

from bananalock.perception.covered_face import BareFace
from bananalock.perception.measurements import MatchLevel, SeatState
from bananalock.perception.picture import Picture
from bananalock.perception.quality import faces_camera
from bananalock.perception.seat import Seat
from bananalock.perception.track_state import TrackState
from bananalock.perception.tracking import Face

IN_SEAT_WIDTHS = 0.8
WALKING_WIDTHS_S = 1.5
"""About 0.2 m/s. A face that moves faster may be on its way out, so its place is no seat."""
REMEMBERED_S = 45.0
"""Longer than the gap between two presence checks."""
BARE_FACE_KEPT_S = 300.0
BARE_FACE_SLACK = 0.06
"""A picture that matches worse than the kept one by more than this may have a mask on."""


class Seating:
    def __init__(self) -> None:
        self._seat: Seat | None = None
        self._bare_face: BareFace | None = None
        self._after_gap = False
        """The camera has been off since the user was last recognised."""

    def user_at(self, picture: Picture, user: TrackState) -> None:
        self._after_gap = False
        self._take_seat(picture, user.face)
        bare, person, distance = self._bare_face, user.latest.match.person, user.identity.latest_distance
        if user.latest.checked and (
            bare is None
            or bare.person != person
            or picture.t - bare.t > BARE_FACE_KEPT_S
            or distance <= bare.distance + BARE_FACE_SLACK
        ):
            self._bare_face = BareFace(picture, user.face.shape, person, distance)

    def resume(self, t: float, gap_s: float) -> None:
        self._after_gap = True
        if gap_s > REMEMBERED_S:
            self._seat = None
        elif self._seat:
            self._seat.resume(t)

    def state(self, picture: Picture, at_desk: Sequence[TrackState]) -> SeatState:
        if (seat := self._seat) is None:
            return SeatState.EMPTY
        for track in at_desk:
            face, identity = track.face, track.identity
            if not identity.was_known and face.shape.box.apart(seat.box) >= IN_SEAT_WIDTHS:
                continue
            if track.latest.live is False:
                self._seat = None
                return SeatState.EMPTY
            still_theirs = identity.was_known and not identity.differs
            due = track.latest.checked or not track.covered.compared
            arriving = identity.promising and not track.pace.judged  # its own face will tell, in two frames
            if due and not (still_theirs or arriving) and self._bare_face:
                track.covered.add(picture, face.shape, self._bare_face)
            if track.covered.matches or (still_theirs and face.frontal):
                self._take_seat(picture, face)
                return SeatState.OCCUPIED
            if still_theirs:
                continue
            if track.latest.match.level is not MatchLevel.UNJUDGED:  # seen clearly, so it is no turned head
                self._seat = None
                return SeatState.EMPTY
            if self._after_gap and faces_camera(face):  # nor is a blurred face
                seat.resume(picture.t)
                return SeatState.EMPTY
        state = seat.state(picture)
        if seat.abandoned:
            self._seat = None
        return SeatState.EMPTY if picture.black else state

    def _take_seat(self, picture: Picture, face: Face) -> None:
        if face.speed < WALKING_WIDTHS_S:
            self._seat = Seat(picture, face.shape.box)
