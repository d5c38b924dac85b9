"""Everything that is measured about one tracked face."""

import math
from copy import copy
from dataclasses import replace

from bananalock.camera.device import Device
from bananalock.camera.frames import is_monochrome
from bananalock.models.describer import TrackDescriber, live_score
from bananalock.perception.check_pace import CheckPace
from bananalock.perception.covered_face import BareFace, CoveredFace
from bananalock.perception.frame_pace import FramePace
from bananalock.perception.gesture_watch import GestureWatch
from bananalock.perception.matcher import TrackIdentity
from bananalock.perception.measurements import Attention, Match, MatchLevel, Place, Sighting
from bananalock.perception.picture import Picture
from bananalock.perception.places import FIXED_AFTER_S, SAME_SPOT_WIDTHS, Places, Spot
from bananalock.perception.quality import faces_camera, quality_of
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
        self._watch = GestureWatch(t, settings.unlock_mode)
        self.pace, self.frames = CheckPace(self._watch), FramePace(t, self._watch)
        self.covered = CoveredFace()
        self.latest = Sighting(face.track, Match(), animate=False)
        self.spot: Spot | None = None
        """None once the track has shown life, since it is then no picture."""
        self.alive = False
        self.has_moved = False
        """On this track or on one that it resumes. Only the search for other faces relies on that."""
        self._at_rest: BareFace | None = None
        self._describer = TrackDescriber()
        self._earlier: tuple[TrackIdentity, CheckPace, bool] | None = None
        self._monochrome = False
        self._began_at = t
        self._start = face.shape.box
        self._signs = SignDetector(settings.blink_sensitivity, settings.lip_sensitivity)
        self._spot_due = -math.inf

    def may_be(self, user: "TrackState", *, watched: bool) -> None:
        """For a track that begins where the user's ended. One picture that agrees then settles who it is.

        Unless the place was `watched` in between, every model must see that picture.
        """
        self._earlier = user.identity, user.pace, user.has_moved
        if watched:  # a copy, or two people in view could be described by one's costly embedding
            self._describer, self.pace.thorough_at = copy(user._describer), user.pace.thorough_at

    def skip(self) -> None:
        """For a picture in which the face was not analysed: nothing new is shown, and nothing checked."""
        signs = Signs(unbroken=True, holding=self.latest.signs.holding, held=self.latest.signs.held)
        self.latest = replace(self.latest, checked=False, signs=signs)

    def analyse(
        self, picture: Picture, face: Face, attention: Attention, places: Places, camera: Device | None
    ) -> None:
        turned_by_yaw = face.yaw - self.face.yaw
        self.face, box, earlier = face, face.shape.box, self.latest
        signs = self._read_signs(picture, attention)
        self.alive |= signs.alive
        moved = self._compare_with_spot(picture, places)
        animate = earlier.animate or self.alive or moved
        self.has_moved |= animate

        due = self.pace.check_due(picture.t, attention, face.shape, signs)
        checked = due and self._check_identity(picture, attention, signs, camera)
        if due:
            self._resume_earlier(camera)
        match, live = self.identity.match, self.identity.live(camera)

        if self.spot and self.spot.is_picture:
            place, animate, self.has_moved = Place.SCENERY, False, False
        else:
            place = places.by_size(picture, box, known_and_animate=match.level.known and animate)
        at_desk = place is Place.DESK
        if due and attention is Attention.UNLOCK:
            self.pace.checked_for_unlock(picture.t, match.level, signs, at_desk)
        elif due:
            sure = match.level.known and self.identity.promising and live is not False
            self.pace.checked_at_open_desk(picture.t, face.shape, settled=sure or not at_desk)
        self._watch.note(picture.t, self.identity.gesture, signs)
        self.frames.analysed(picture.t, signs, turned_by_yaw, unjudged=at_desk and not self.pace.judged)
        travelled = earlier.travelled or box.apart(self._start) > TRAVELLED_WIDTHS
        embedding = None if match.level is MatchLevel.UNJUDGED else self.identity.embedding
        score = None if self._monochrome else self.identity.live_score
        self.latest = Sighting(
            face.track, match, checked, place, animate, travelled, signs, embedding, live, score
        )

    def _resume_earlier(self, camera: Device | None) -> None:
        if self._earlier is None:
            return
        (identity, pace, has_moved), self._earlier = self._earlier, None
        if self.identity.resume(identity, camera):
            self.pace.take_over(pace)
            self.has_moved |= has_moved
        elif not self._describer.was_thorough:
            self.pace.thorough_at = -math.inf

    def _read_signs(self, picture: Picture, attention: Attention) -> Signs:
        if attention is Attention.UNLOCK or (attention is Attention.LIFE and self.identity.was_known):
            sample = Sample.of(picture.t, self.face.shape, self.face.yaw)
            return self._signs.feed(sample, self.identity.calibration, life=self._watch.wants_life(picture.t))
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

    def _check_identity(
        self, picture: Picture, attention: Attention, signs: Signs, camera: Device | None
    ) -> bool:
        """Returns whether the picture counted, for or against the match."""
        shape, identity, quality = self.face.shape, self.identity, quality_of(self.face).overall
        mouth_open = Step.MOUTH_OPEN in signs.holding
        turned = bool(signs.holding) and (abs(self.face.yaw) > TURNED_YAW or not self.face.frontal)
        if turned and not quality:  # landmarks on a profile are guesses, so there is nothing to compare
            return False
        thorough = self.pace.wants_thorough_check(picture.t, attention, signs)
        embedding = self._describer.describe(picture.bgr, shape, self.pace.checks, thorough=thorough)
        if self._describer.was_thorough:
            self.pace.thorough_at = picture.t
        if (mouth_open or turned) and identity.confirms(embedding):
            return True  # and is not averaged in, which would only blur the match
        if mouth_open and self._at_rest and self._at_rest.has_upper_face_of(picture, shape):
            return False  # a mouth opened wide can alone put the owner at a stranger's distance
        counted = identity.add(embedding, quality, turned)
        if not signs.holding:
            strong = identity.match.level is MatchLevel.STRONG_MATCH
            self._at_rest = (
                BareFace(picture, shape, identity.match.person, identity.latest_distance) if strong else None
            )
        if identity.wants_live_score(camera) or (self._describer.was_thorough and identity.promising):
            self._score_liveness(picture)
        return counted

    def _score_liveness(self, picture: Picture) -> None:
        # The spoof model misjudges turned faces, but one that is never frontal must not escape it.
        usable = faces_camera(self.face) or self.identity.live_score is None
        if (
            usable
            and not picture.infrared
            and (score := live_score(picture.bgr, self.face.shape)) is not None
        ):
            self.identity.add_live_score(picture.t, score, self.face.shape.light)
            self._monochrome = is_monochrome(picture.bgr)
