"""Turns frames into observations, doing no more work than the attention asked for needs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import permutations

from bananalock.camera.device import Device
from bananalock.camera.frames import Frame, Pixels
from bananalock.perception.finder import MAX_GAP_S, SEATED_SHARE, FaceFinder
from bananalock.perception.frame_pace import SEARCH_FRAME_S, desk_frame_s
from bananalock.perception.matcher import TrackIdentity
from bananalock.perception.measurements import Attention, MatchLevel, Observation, Place, SeatState
from bananalock.perception.picture import Picture
from bananalock.perception.places import COPY_SIZE_RATIO, Places
from bananalock.perception.seating import REMEMBERED_S, Seating
from bananalock.perception.succession import Succession
from bananalock.perception.track_state import TrackState
from bananalock.perception.tracking import Face
from bananalock.settings.schema import Settings, UnlockMode

FROZEN_AFTER_S = 2.0
FROZEN_LEVELS = 2
DARK_LEVEL = 35


class FrameAnalyser:
    def __init__(self, new_identity: Callable[[], TrackIdentity], settings: Settings) -> None:
        self.next_due = 0.0
        """The time of the next frame that is worth reading."""
        self.picture: Picture | None = None
        self.faces: list[Face] = []
        """With `picture`, what the latest observation was made from."""
        self._new_identity = new_identity
        self._settings = settings
        self._finder = FaceFinder()
        self._places = Places()
        self._seating = Seating()
        self._tracks: dict[int, TrackState] = {}
        self._succession = Succession[TrackIdentity]()
        self._last_user = Succession[TrackState](REMEMBERED_S)
        self._attention = Attention.OFF
        self._t = -math.inf
        self._searching = True
        self._unchanged: tuple[float, Pixels | None] = (0.0, None)

    def observe(
        self, frame: Frame, attention: Attention, camera: Device | None = None, *, every_face: bool = False
    ) -> Observation | None:
        """None for a frame that says nothing, such as an infrared camera's unlit one.

        `every_face` is for a preview, which needs each face where it is now.
        """
        picture = Picture(frame)
        if self._finder.unlit(picture):
            return None
        if self.picture and picture.rotation != self.picture.rotation:  # no place is where it was
            self._finder.restart()
            self._places, self._seating, self._searching = Places(), Seating(), True
        self._catch_up(picture.t, attention)
        tracks = self._analyse(picture, attention, camera, every_face)
        self._note_copies(tracks)
        self._note_size(picture.t, attention, tracks)
        at_desk = [track for track in tracks if track.latest.at_desk]
        user = next((track for track in at_desk if track.latest.is_user), None)
        if user:
            self._seating.user_at(picture, user)
            self._last_user.replace_all(picture.t, user.face, user)
        seat = SeatState.EMPTY if user else self._seating.state(picture, at_desk)
        self._plan(picture, attention, tracks, user, seat)
        sightings = tuple(track.latest for track in tracks)
        dark = picture.level < DARK_LEVEL
        return Observation(picture.t, sightings, seat, self._frozen(picture), dark, camera, picture.rotation)

    def _catch_up(self, t: float, attention: Attention) -> None:
        gap, self._t = t - self._t, t
        # Evidence gathered at the slow pace of an open desk is too old to unlock with.
        if attention is Attention.UNLOCK and self._attention is not Attention.UNLOCK:
            self._finder.restart()
            self._searching = True
        self._attention = attention
        if gap > MAX_GAP_S:
            self._searching = True
            self._seating.resume(t, gap)

    def _analyse(
        self, picture: Picture, attention: Attention, camera: Device | None, every_face: bool
    ) -> list[TrackState]:
        t, known = picture.t, self._tracks.items()
        rough = attention is Attention.PRESENCE and all(t < track.pace.check_at for _, track in known)
        may_skip = attention is Attention.UNLOCK and not every_face
        skipped = {number for number, track in known if may_skip and t < track.frames.analyse_at}
        ignored = {number for number, track in known if not track.latest.at_desk}
        self.picture, self.faces = (
            picture,
            self._finder.faces(picture, self._searching, rough, skipped, ignored),
        )
        self._tracks = {number: track for number, track in known if number in self._finder.tracks}
        for face in self.faces:
            if face.track not in self._tracks:
                self._tracks[face.track] = self._begin_track(t, face, every_face)
            self._succession.note(t, face, self._tracks[face.track].identity)
            if face.track in skipped:
                self._tracks[face.track].skip()
            else:
                self._tracks[face.track].analyse(picture, face, attention, self._places, camera)
        return [self._tracks[face.track] for face in self.faces]

    def _begin_track(self, t: float, face: Face, preview: bool) -> TrackState:
        identity = self._new_identity()
        if earlier := self._succession.before(t, face, self.faces):
            identity.succeed(earlier)
        # A preview may rehearse any mode, and hands-free is the one that attends to everything.
        settings = replace(self._settings, unlock_mode=UnlockMode.HANDS_FREE) if preview else self._settings
        track = TrackState(t, face, identity, settings)
        # Pictures half a second apart often differ enough to end a track. So does every presence check.
        if self._attention is not Attention.UNLOCK and (user := self._last_user.before(t, face, self.faces)):
            track.may_be(user, watched=earlier is user.identity)
        return track

    @staticmethod
    def _note_copies(tracks: Sequence[TrackState]) -> None:
        """Nobody is in two places at once."""
        for small, large in permutations(tracks, 2):
            same_person = small.latest.match.person and small.latest.match.person == large.latest.match.person
            smaller = COPY_SIZE_RATIO * small.face.shape.box.size <= large.face.shape.box.size
            if small.spot and same_person and smaller and large.latest.animate:
                small.spot.is_copy = True

    def _note_size(self, t: float, attention: Attention, tracks: Sequence[TrackState]) -> None:
        for track in tracks:
            face = track.latest
            # Where someone sits to unlock is where they now sit, however far that is from before.
            unlocking = attention is Attention.UNLOCK and face.signs.alive
            afresh = unlocking and face.match.level is MatchLevel.STRONG_MATCH
            if afresh or (face.is_user and face.animate):
                self._places.note_user(t, track.face.shape.box, afresh=afresh)
                return

    def _plan(
        self,
        picture: Picture,
        attention: Attention,
        tracks: Sequence[TrackState],
        user: TrackState | None,
        seat: SeatState,
    ) -> None:
        """Decides when to read the next frame, and whether to search the whole of it."""
        people = [track for track in tracks if track.latest.place is not Place.SCENERY]
        unjudged = [track for track in people if track.latest.at_desk and not track.pace.judged]
        if user:  # a small or motionless face may yet turn out to be a picture
            large = user.face.shape.box.size >= SEATED_SHARE * picture.side_px
            self._searching = not (user.alive or (large and user.has_moved))
        else:
            self._searching = not (unjudged and len(people) == 1 and seat is SeatState.EMPTY)
        if attention is Attention.UNLOCK:
            self.next_due = min(
                (track.frames.analyse_at for track in tracks), default=picture.t + SEARCH_FRAME_S
            )
        else:
            arriving = any(track.identity.promising for track in unjudged)
            seated = seat is SeatState.OCCUPIED and not unjudged
            self.next_due = picture.t + desk_frame_s(
                attention, user=bool(user), arriving=arriving, seated=seated
            )

    def _frozen(self, picture: Picture) -> bool:
        """Nobody alive holds still to two grey levels, least of all from one check to the next."""
        since, thumbnail = self._unchanged
        if picture.changed_cells(thumbnail, FROZEN_LEVELS):
            self._unchanged = (picture.t, picture.thumbnail)
            return False
        return picture.t - since >= FROZEN_AFTER_S
