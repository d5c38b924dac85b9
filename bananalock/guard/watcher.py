"""Turns frames into observations, doing no more work than the guard's attention calls for."""

import math
from dataclasses import dataclass, field

from bananalock.camera.devices import Device
from bananalock.camera.frames import Frame, Pixels
from bananalock.guard.door import BETWEEN_STEPS_S
from bananalock.guard.events import Attention, Observation, Sighting
from bananalock.guard.seating import Seating, Sitter
from bananalock.identity.evidence import NEEDED, Evidence
from bananalock.identity.matching import Gallery, Match, Verdict
from bananalock.liveness.signals import Sample
from bananalock.liveness.steps import DEFAULT_GESTURE, Signs, Step
from bananalock.liveness.track import TrackLiveness
from bananalock.settings.schema import Settings, UnlockMode
from bananalock.vision.box import Box
from bananalock.vision.embedding import embeddings
from bananalock.vision.finder import MAX_GAP_S, FaceFinder
from bananalock.vision.picture import Picture
from bananalock.vision.quality import quality_of
from bananalock.vision.tracking import Face

# Seconds between frames. Each is a little under a multiple of 1/30, so that none is missed by jitter.
EVERY_FRAME_S = 0.025
LIFE_FRAME_S = 0.06
LINGERING_FRAME_S = 0.09
SEARCH_FRAME_S = 0.12
IDLE_FRAME_S = 0.22
OWNER_FRAME_S = 0.48

# Seconds between embeddings of one track.
UNLOCK_CHECK_S = 0.25
UNLOCK_SURE_CHECK_S = 0.4
DOUBT_CHECK_S = 0.45
SURE_CHECK_S = 2.0

AT_DESK_SHARE = 1 / 7
"""Of the picture's shorter side."""
AT_DESK_OWNER_SHARE = 0.62
"""Of the owner's face, once that has been seen."""
DISGUISED_DISTANCE = 0.5
"""On the owner's own unbroken track, a hand or a mug may explain this much, so it earns a countdown."""
MOVED_WIDTHS = 0.2
TURNED_YAW = 0.25
SYLLABLE_S = 0.2
LINGERING_S = 15.0
"""Someone who has sat before a locked screen this long is in no hurry."""
FROZEN_AFTER_S = 2.0
FROZEN_LEVELS = 2


@dataclass
class _Track:
    began: float
    start: Box
    liveness: TrackLiveness
    evidence: Evidence = field(default_factory=Evidence)
    checks: int = 0
    check_at: float = -math.inf
    mouth_shut_at: float = math.inf
    was_owner: bool = False
    moved: bool = False
    signs: Signs = field(default_factory=Signs)


class Watcher:
    def __init__(self, gallery: Gallery, settings: Settings) -> None:
        self.gallery = gallery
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
        self._gesturing_until = -math.inf
        self._still: tuple[float, Pixels | None] = (0.0, None)

    def observe(self, frame: Frame, attention: Attention, camera: Device | None = None) -> Observation | None:
        """None for a frame that says nothing, such as an infrared camera's unlit one."""
        picture = Picture(frame)
        if self._finder.unlit(picture):
            return None
        self._catch_up(picture.t, attention)
        rough = attention is Attention.PRESENCE and all(picture.t < t.check_at for t in self._tracks.values())
        self.picture, self.faces = picture, self._finder.faces(picture, not self._found, rough)
        self._tracks = {
            number: track for number, track in self._tracks.items() if number in self._finder.tracks
        }
        sightings = tuple(self._sight(picture, face, attention) for face in self.faces)
        seen = list(zip(self.faces, sightings, strict=True))
        owner = next((face for face, sighting in seen if sighting.match.verdict.enrolled), None)
        if owner:
            self._seating.owner_at(picture, owner.shape.box)
            self._owner_px = owner.shape.box.size
        sitters = [Sitter(face, s.match, self._tracks[s.track].was_owner) for face, s in seen if s.at_desk]
        seated = not owner and self._seating.seated(picture, sitters)
        unjudged = any(self._tracks[sitter.face.track].checks < NEEDED for sitter in sitters)
        self._found = bool(owner) or (unjudged and len(seen) == 1 and not seated)
        self.next_due = picture.t + self._interval(attention, bool(owner), unjudged, seated)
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

    def _sight(self, picture: Picture, face: Face, attention: Attention) -> Sighting:
        box = face.shape.box
        if face.track not in self._tracks:
            liveness = TrackLiveness(self.settings.blink_sensitivity, self.settings.lip_sensitivity)
            self._tracks[face.track] = _Track(picture.t, box, liveness)
        track = self._tracks[face.track]
        track.moved |= box.apart(track.start) > MOVED_WIDTHS
        at_desk = box.size >= max(AT_DESK_SHARE * picture.side_px, AT_DESK_OWNER_SHARE * self._owner_px)

        earlier, person = track.signs, self.gallery.people.get(track.evidence.match.person or "")
        wanted = attention is Attention.UNLOCK or (attention is Attention.LIFE and track.was_owner)
        sample = Sample.of(picture.t, face.shape) if wanted else None
        track.signs = signs = (
            track.liveness.feed(sample, person.calibration if person else None) if sample else Signs()
        )

        gesture = person.gesture if person else DEFAULT_GESTURE
        if Step.MOUTH_OPEN not in signs.holding:
            track.mouth_shut_at = picture.t
        if signs.step in gesture[:-1]:
            self._gesturing_until = picture.t + BETWEEN_STEPS_S
        elif picture.t - track.mouth_shut_at > SYLLABLE_S:
            self._gesturing_until = max(self._gesturing_until, picture.t + SYLLABLE_S)
        turning_point = signs.step or signs.blinked or signs.lips_moved or signs.holding - earlier.holding
        checked = picture.t >= track.check_at or bool(attention is Attention.UNLOCK and turning_point)
        if checked:
            embedding = embeddings(picture.bgr, face.shape, [track.checks])[0]
            distorted = Step.MOUTH_OPEN in signs.holding or (
                bool(signs.holding) and abs(face.shape.yaw) > TURNED_YAW
            )
            track.evidence.add(self.gallery, embedding, quality_of(face).overall, distorted)
            track.checks += 1
            track.check_at = picture.t + self._check_every(track, attention, at_desk)
        match = track.evidence.match
        track.was_owner |= match.verdict.enrolled
        disguised = track.was_owner and (match.distance or 1) < DISGUISED_DISTANCE
        if disguised and match.verdict is Verdict.STRANGER:
            match = Match(Verdict.UNCERTAIN, None, match.distance)
        near_miss = track.evidence.embedding if match.verdict is Verdict.RECOGNISED else None
        return Sighting(face.track, match, checked, at_desk, track.moved, signs, near_miss)

    @staticmethod
    def _check_every(track: _Track, attention: Attention, at_desk: bool) -> float:
        if track.checks < NEEDED:
            return 0.0
        verdict = track.evidence.match.verdict
        if attention is Attention.UNLOCK and (at_desk or verdict.enrolled):
            sure = verdict in (Verdict.CONFIRMED, Verdict.STRANGER) and not track.signs.holding
            return UNLOCK_SURE_CHECK_S if sure else UNLOCK_CHECK_S
        return (
            SURE_CHECK_S if (verdict.enrolled and not track.evidence.doubts) or not at_desk else DOUBT_CHECK_S
        )

    def _interval(self, attention: Attention, owner: bool, unjudged: bool, seated: bool) -> float:
        if attention is Attention.UNLOCK and self.faces:
            # A held pose is plain at half the rate. A blink, or a mouth on its way, is not.
            brief = self._t < self._gesturing_until or self.settings.unlock_mode is UnlockMode.HANDS_FREE
            if brief or unjudged:
                return EVERY_FRAME_S
            lingering = self.settings.unlock_mode is UnlockMode.GESTURE and all(
                self._t - track.began > LINGERING_S and not track.signs.holding
                for track in self._tracks.values()
            )
            return LINGERING_FRAME_S if lingering else LIFE_FRAME_S
        if attention is Attention.UNLOCK:
            return SEARCH_FRAME_S
        if unjudged:
            return LIFE_FRAME_S
        if owner:
            return LIFE_FRAME_S if attention is Attention.LIFE else OWNER_FRAME_S
        return IDLE_FRAME_S if seated or not self.faces else SEARCH_FRAME_S

    def _frozen(self, picture: Picture) -> bool:
        """Nobody alive holds still to two grey levels, least of all from one look to the next."""
        since, thumbnail = self._still
        if picture.changed_cells(thumbnail, FROZEN_LEVELS):
            self._still = (picture.t, picture.thumbnail)
            return False
        return picture.t - since >= FROZEN_AFTER_S
