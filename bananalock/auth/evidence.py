"""Who one track is, from its recent embeddings weighted by their quality."""

import math
from collections import deque
from dataclasses import replace
from typing import Self

import numpy as np

from bananalock.auth.matching import STRANGER_DISTANCE, WEAK_DISTANCE, Gallery, distances_to, mean_of
from bananalock.auth.people import Person
from bananalock.auth.spoof import ANYONES_SCORE, LiveScores, usual_score
from bananalock.camera.device import Device
from bananalock.models.fusion import distances
from bananalock.perception.measurements import CHECKS_TO_JUDGE, Embedding, Match, MatchLevel
from bananalock.perception.steps import DEFAULT_GESTURE, Calibration, Step

KEPT = 12
NEEDED_WEIGHT = 0.6
USABLE_QUALITY = 0.1
CLEAR_QUALITY = 0.5
"""A poorer picture can show that a face is the owner's, but not that it is someone else's."""
OBSCURED_DISTANCE = 0.5
"""On a known face's own track, a hand or a mug may explain this much. It is uncertain, not a stranger."""


class Evidence:
    """Implements `TrackIdentity`."""

    def __init__(self, gallery: Gallery) -> None:
        self.match = Match()
        self.embedding: Embedding | None = None
        self.latest_distance = math.inf
        self.was_known = False
        self._gallery = gallery
        self._live_scores = LiveScores()
        self._misses = 0
        """Clear pictures in a row that were near no known face."""
        self._kept: deque[tuple[Embedding, float]] = deque(maxlen=KEPT)

    @property
    def promising(self) -> bool:
        return bool(self._kept) and not self._misses

    @property
    def differs(self) -> bool:
        return (self.match.distance or 0.0) >= STRANGER_DISTANCE

    @property
    def gesture(self) -> tuple[Step, ...]:
        return person.gesture if (person := self._person) else DEFAULT_GESTURE

    @property
    def calibration(self) -> Calibration | None:
        return person.calibration if (person := self._person) else None

    @property
    def live_score(self) -> float | None:
        return 0.0 if self._live_scores.certainly_fake(ANYONES_SCORE) else self._live_scores.mean

    def live(self, camera: Device | None) -> bool | None:
        usual = self._usual_score(camera)
        return None if usual is None or self.live_score is None else self._live_scores.live(usual)

    def wants_live_score(self, camera: Device | None) -> bool:
        """For the first few, and while the answer is in doubt."""
        usual = self._usual_score(camera) if self.match.person else 1.0
        return self.promising and not self._live_scores.settled(usual)

    def add_live_score(self, t: float, score: float, light: float) -> None:
        self._live_scores.add(t, score, light)

    def succeed(self, earlier: Self) -> None:
        self._live_scores.inherit(earlier._live_scores)

    def resume(self, earlier: Self, camera: Device | None) -> bool:
        if self.embedding is None or earlier.embedding is None or not (self.promising and earlier.promising):
            return False
        usual = earlier._usual_score(camera)
        real = usual is None or self._live_scores.settled(usual)
        if not real or distances(self.embedding, earlier.embedding) > self._gallery.threshold:
            return False
        latest = self._kept.pop()
        self._kept = deque([*earlier._kept, *self._kept], KEPT)
        return self.add(*latest)

    def confirms(self, embedding: Embedding) -> bool:
        return self._person is not None and bool(distances_to(self._person, embedding) <= WEAK_DISTANCE)

    def add(self, embedding: Embedding, quality: float, turned: bool = False) -> bool:
        """A `turned` face counts against the match only if it is clearly seen to be a stranger's."""
        apart = self._gallery.distances(embedding)
        from_person = apart.get(self.match.person or "", math.inf)
        self.latest_distance = min([*apart.values(), self._gallery.login_distance(embedding)])
        if turned and self._person and (from_person < STRANGER_DISTANCE or quality < CLEAR_QUALITY):
            return False
        near = self.latest_distance <= WEAK_DISTANCE
        if quality >= (USABLE_QUALITY if near else CLEAR_QUALITY):
            self._keep(embedding, quality, near)
            self.match = self._judge(apart)
            self.was_known |= self.match.level.known
        elif self.match.level is not MatchLevel.STRANGER:  # turning away does not undo that
            self.match = Match()
        return True

    @property
    def _person(self) -> Person | None:
        return self._gallery.people.get(self.match.person or "")

    def _usual_score(self, camera: Device | None) -> float | None:
        return usual_score(person, camera) if (person := self._person) else None

    def _keep(self, embedding: Embedding, quality: float, near: bool) -> None:
        if self.embedding is not None and distances(embedding, self.embedding) > STRANGER_DISTANCE:
            self._kept.clear()  # averaging would make a third person of two
        self._misses = 0 if near else self._misses + 1
        while CHECKS_TO_JUDGE <= self._misses <= len(self._kept):  # the rest may be of someone else
            self._kept.popleft()
        self._kept.append((embedding, quality))
        embeddings, weights = zip(*self._kept, strict=True)
        self.embedding = mean_of(np.array(embeddings), weights)

    def _judge(self, latest: dict[str, float]) -> Match:
        enough = (
            len(self._kept) >= CHECKS_TO_JUDGE and sum(weight for _, weight in self._kept) >= NEEDED_WEIGHT
        )
        if self.embedding is None or not enough:
            return Match()
        match = self._gallery.match(self.embedding)
        # Good pictures a moment ago must not vouch for whoever is there now.
        if match.level is MatchLevel.STRONG_MATCH and latest[match.person or ""] > WEAK_DISTANCE:
            return replace(match, level=MatchLevel.WEAK_MATCH)
        obscured = self.was_known and (match.distance or math.inf) < OBSCURED_DISTANCE
        if match.level is MatchLevel.STRANGER and obscured:
            return replace(match, level=MatchLevel.UNCERTAIN)
        return match
