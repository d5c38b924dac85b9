"""Everything that is measured about one tracked face."""

import math
from dataclasses import replace

from bananalock.models.embedding import embeddings
from bananalock.perception.covered_face import BareFace, CoveredFace
from bananalock.perception.matcher import TrackIdentity
from bananalock.perception.measurements import Attention, Match, MatchLevel, Place, Sighting
from bananalock.perception.pacing import Pace
from bananalock.perception.picture import Picture
from bananalock.perception.places import FIXED_AFTER_S, SAME_SPOT_WIDTHS, Places, Spot
from bananalock.perception.quality import quality_of
from bananalock.perception.signs.detector import SignDetector
from bananalock.perception.signs.signals import Sample
from bananalock.perception.steps import Signs, Step
from bananalock.perception.tracking import Face
from bananalock.settings.schema import Settings

TRAVELLED_WIDTHS = 0.2
TURNED_YAW = 0.25
SPOT_EVERY_S = 0.2
ANIMATE_SPOT_EVERY_S = 1.0


class TrackState:
    def __init__(self, t: float, face: Face, identity: TrackIdentity, settings: Settings) -> None:
        self.face = face
        self.identity = identity
        self.pace = Pace(t)
        self.covered = CoveredFace()
        self.latest = Sighting(face.track, Match(), animate=False)
        self.spot: Spot | None = None
        """None once the track has shown life, since it is then no picture."""
        self.alive = False
        self._at_rest: BareFace | None = None
        self._began_at = t
        self._start = face.shape.box
        self._mode = settings.unlock_mode
        self._signs = SignDetector(settings.blink_sensitivity, settings.lip_sensitivity)
        self._spot_due = -math.inf

    def skip(self) -> None:
        """For a picture in which the face was not analysed: nothing new is shown, and nothing checked."""
        signs = Signs(unbroken=True, holding=self.latest.signs.holding)
        self.latest = replace(self.latest, checked=False, signs=signs)

    def analyse(self, picture: Picture, face: Face, attention: Attention, places: Places) -> None:
        self.face, box, earlier = face, face.shape.box, self.latest
        signs = self._read_signs(picture, attention)
        self.alive |= signs.alive
        moved = self._compare_with_spot(picture, places)
        animate = earlier.animate or self.alive or moved

        turning_point = (
            signs.step or signs.blinked or signs.lips_moved or signs.holding - earlier.signs.holding
        )
        due = picture.t >= self.pace.check_at or bool(attention is Attention.UNLOCK and turning_point)
        checked = due and self._check_identity(picture, signs)
        match = self.identity.match

        if self.spot and self.spot.is_picture:
            place, animate = Place.SCENERY, False
        else:
            place = places.by_size(picture, box, known_and_animate=match.level.known and animate)
        if due:
            self.pace.checked(picture.t, attention, self.identity, signs, place is Place.DESK)
        self.pace.analysed(picture.t, self._mode, self.identity.gesture, signs, place is Place.DESK)
        travelled = earlier.travelled or box.apart(self._start) > TRAVELLED_WIDTHS
        wanted = match.level not in (MatchLevel.STRONG_MATCH, MatchLevel.UNJUDGED)
        embedding = self.identity.embedding if wanted else None
        self.latest = Sighting(face.track, match, checked, place, animate, travelled, signs, embedding)

    def _read_signs(self, picture: Picture, attention: Attention) -> Signs:
        if attention is Attention.UNLOCK or (attention is Attention.LIFE and self.identity.was_known):
            return self._signs.feed(Sample.of(picture.t, self.face.shape), self.identity.calibration)
        return Signs()

    def _compare_with_spot(self, picture: Picture, places: Places) -> bool:
        """Returns whether the face has moved."""
        earlier, box = self.spot, self.face.shape.box
        if self.alive:
            self.spot = None
        if self.alive or picture.t < self._spot_due:
            return False
        self.spot = places.spot_of(picture, box)
        settled = self.latest.animate or (self.spot.is_picture and picture.t - self._began_at > FIXED_AFTER_S)
        self._spot_due = picture.t + (ANIMATE_SPOT_EVERY_S if settled else SPOT_EVERY_S)
        return self.spot.moved or bool(earlier and earlier.snapshot.box.apart(box) >= SAME_SPOT_WIDTHS)

    def _check_identity(self, picture: Picture, signs: Signs) -> bool:
        """Returns whether the picture counted, for or against the match."""
        shape, identity = self.face.shape, self.identity
        mouth_open, turned = (
            Step.MOUTH_OPEN in signs.holding,
            bool(signs.holding) and abs(shape.yaw) > TURNED_YAW,
        )
        embedding = embeddings(picture.bgr, shape, [self.pace.checks])[0]
        if (mouth_open or turned) and identity.confirms(embedding):
            return True  # and is not averaged in, which would only blur the match
        if mouth_open and self._at_rest and self._at_rest.has_upper_face_of(picture, shape):
            return False  # a mouth opened wide can alone put the owner at a stranger's distance
        counted = identity.add(embedding, quality_of(self.face).overall, turned)
        if not signs.holding:
            strong = identity.match.level is MatchLevel.STRONG_MATCH
            self._at_rest = (
                BareFace(picture, shape, identity.match.person, identity.latest_distance) if strong else None
            )
        return counted
