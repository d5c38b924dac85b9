"""Turns frames into observations, doing no more work than the guard's attention calls for."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from bananalock.camera.devices import Device
from bananalock.camera.frames import Frame, Pixels
from bananalock.models.box import Box
from bananalock.models.embedding import embeddings
from bananalock.perception.finder import MAX_GAP_S, FaceFinder
from bananalock.perception.matcher import TrackIdentity
from bananalock.perception.measurements import Attention, Match, MatchLevel, Observation, Sighting
from bananalock.perception.pacing import SEARCH_FRAME_S, Pace, desk_frame_s
from bananalock.perception.picture import Picture
from bananalock.perception.quality import quality_of
from bananalock.perception.seating import Seating, Sitter
from bananalock.perception.signs.detector import SignDetector
from bananalock.perception.signs.signals import Sample
from bananalock.perception.steps import Signs, Step
from bananalock.perception.tracking import Face
from bananalock.settings.schema import Settings

AT_DESK_SHARE = 1 / 7
"""Of the picture's shorter side."""
AT_DESK_OWNER_SHARE = 0.62
"""Of the owner's face, once that has been seen."""
DISGUISED_DISTANCE = 0.5
"""On the owner's own unbroken track, a hand or a mug may explain this much, so it earns a countdown."""
MOVED_WIDTHS = 0.2
TURNED_YAW = 0.25
FROZEN_AFTER_S = 2.0
FROZEN_LEVELS = 2


@dataclass
class _Track:
    start: Box
    pace: Pace
    liveness: SignDetector
    latest: Sighting
    evidence: TrackIdentity
    was_owner: bool = False

    def unchanged(self) -> Sighting:
        """For a picture in which it was not looked at: nothing new has been shown, and nothing checked."""
        signs = Signs(unbroken=True, holding=self.latest.signs.holding)
        return replace(self.latest, checked=False, signs=signs)


class FrameAnalyser:
    def __init__(self, new_identity: Callable[[], TrackIdentity], settings: Settings) -> None:
        self._new_identity = new_identity
        self.settings = settings
        self.next_due = 0.0
        """The time of the next frame that is worth reading."""
        self.picture: Picture | None = None
        self.faces: list[Face] = []
        """With `picture`, what the latest observation was made from."""
        self._finder = FaceFinder()
        self._tracks: dict[int, _Track] = {}
        self._attention = Attention.OFF
        self._t = -math.inf
        self._seating = Seating()
        self._owner_px = 0.0
        self._found = False
        self._still: tuple[float, Pixels | None] = (0.0, None)

    def observe(
        self, frame: Frame, attention: Attention, camera: Device | None = None, *, every_face: bool = False
    ) -> Observation | None:
        """None for a frame that says nothing, such as an infrared camera's unlit one.

        `every_face` is for a preview, which needs each face where it is now.
        """
        picture = Picture(frame)
        if self._finder.unlit(picture):
            return None
        self._catch_up(picture.t, attention)
        sightings = self._look(picture, attention, every_face)
        seen = list(zip(self.faces, sightings, strict=True))
        owner = next((face for face, sighting in seen if sighting.match.level.enrolled), None)
        if owner:
            self._seating.owner_at(picture, owner)
            self._owner_px = owner.shape.box.size
        sitters = [Sitter(face, s.match, self._tracks[s.track].was_owner) for face, s in seen if s.at_desk]
        seated = not owner and self._seating.seated(picture, sitters)
        tracks = (self._tracks[sitter.face.track] for sitter in sitters)
        unjudged = [track for track in tracks if not track.pace.judged]
        self._found = bool(owner or (unjudged and len(seen) == 1 and not seated))
        if attention is Attention.UNLOCK:
            due = (self._tracks[face.track].pace.look_at for face in self.faces)
            self.next_due = min(due, default=picture.t + SEARCH_FRAME_S)
        else:
            arriving = any(track.evidence.promising for track in unjudged)
            self.next_due = picture.t + desk_frame_s(
                attention, owner=bool(owner), arriving=arriving, seated=seated and not unjudged
            )
        return Observation(picture.t, sightings, seated, self._frozen(picture), camera)

    def _catch_up(self, t: float, attention: Attention) -> None:
        gap, self._t = t - self._t, t
        # Evidence gathered at leisure is too old to unlock with.
        if attention is Attention.UNLOCK and self._attention is not Attention.UNLOCK:
            self._finder.restart()
            self._found = False
        self._attention = attention
        if gap > MAX_GAP_S:
            self._found = False
            self._seating.resume(t, gap)

    def _look(self, picture: Picture, attention: Attention, every_face: bool) -> tuple[Sighting, ...]:
        paces = {number: track.pace for number, track in self._tracks.items()}
        rough = attention is Attention.PRESENCE and all(picture.t < pace.check_at for pace in paces.values())
        may_rest = attention is Attention.UNLOCK and not every_face
        resting = {number for number, pace in paces.items() if may_rest and picture.t < pace.look_at}
        self.picture, self.faces = picture, self._finder.faces(picture, not self._found, rough, resting)
        tracks = self._tracks = {n: track for n, track in self._tracks.items() if n in self._finder.tracks}
        return tuple(
            tracks[face.track].unchanged() if face.track in resting else self._sight(picture, face, attention)
            for face in self.faces
        )

    def _sight(self, picture: Picture, face: Face, attention: Attention) -> Sighting:
        box = face.shape.box
        if face.track not in self._tracks:
            liveness = SignDetector(self.settings.blink_sensitivity, self.settings.lip_sensitivity)
            self._tracks[face.track] = _Track(
                box, Pace(picture.t), liveness, Sighting(face.track, Match()), self._new_identity()
            )
        track = self._tracks[face.track]
        moved = track.latest.moved or box.apart(track.start) > MOVED_WIDTHS
        at_desk = box.size >= max(AT_DESK_SHARE * picture.side_px, AT_DESK_OWNER_SHARE * self._owner_px)

        earlier = track.latest.signs
        wanted = attention is Attention.UNLOCK or (attention is Attention.LIFE and track.was_owner)
        sample = Sample.of(picture.t, face.shape) if wanted else None
        signs = track.liveness.feed(sample, track.evidence.calibration) if sample else Signs()

        turning_point = signs.step or signs.blinked or signs.lips_moved or signs.holding - earlier.holding
        checked = picture.t >= track.pace.check_at or bool(attention is Attention.UNLOCK and turning_point)
        if checked:
            embedding = embeddings(picture.bgr, face.shape, [track.pace.checks])[0]
            distorted = Step.MOUTH_OPEN in signs.holding or (
                bool(signs.holding) and abs(face.shape.yaw) > TURNED_YAW
            )
            track.evidence.add(embedding, quality_of(face).overall, distorted)
            track.pace.checked(picture.t, attention, track.evidence, signs, at_desk)
        gesture = track.evidence.gesture
        track.pace.looked(picture.t, self.settings.unlock_mode, gesture, signs, at_desk)

        match = track.evidence.match
        track.was_owner |= match.level.enrolled
        disguised = track.was_owner and (match.distance or 1) < DISGUISED_DISTANCE
        if disguised and match.level is MatchLevel.STRANGER:
            match = Match(MatchLevel.UNCERTAIN, None, match.distance)
        near_miss = track.evidence.embedding if match.level is MatchLevel.WEAK_MATCH else None
        track.latest = Sighting(face.track, match, checked, at_desk, moved, signs, near_miss)
        return track.latest

    def _frozen(self, picture: Picture) -> bool:
        """Nobody alive holds still to two grey levels, least of all from one look to the next."""
        since, thumbnail = self._still
        if picture.changed_cells(thumbnail, FROZEN_LEVELS):
            self._still = (picture.t, picture.thumbnail)
            return False
        return picture.t - since >= FROZEN_AFTER_S
