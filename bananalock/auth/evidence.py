"""Who one track is, from its recent embeddings weighted by their quality."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from bananalock.auth.matching import STRANGER_DISTANCE, WEAK_DISTANCE, Gallery, Probe, distances, mean_of
from bananalock.auth.people import Person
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

    def confirms(self, embedding: Embedding) -> bool:
        apart = dict(
            zip(self._gallery.people, self._gallery.distances(Probe(embedding)).tolist(), strict=True)
        )
        return bool(apart.get(self.match.person or "", math.inf) <= WEAK_DISTANCE)

    def add(self, embedding: Embedding, quality: float, turned: bool = False) -> bool:
        """A `turned` face that is short of a stranger's distance counts neither for nor against."""
        gallery, probe = self._gallery, Probe(embedding)
        apart = dict(zip(gallery.people, gallery.distances(probe).tolist(), strict=True))
        from_person: float = apart.get(self.match.person or "", math.inf)
        self.latest_distance = min([*apart.values(), gallery.login_distance(probe)])
        if turned and from_person < STRANGER_DISTANCE:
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
        match = self._gallery.match(Probe(self.embedding))
        # Good pictures a moment ago must not vouch for whoever is there now.
        if match.level is MatchLevel.STRONG_MATCH and latest[match.person or ""] > WEAK_DISTANCE:
            return replace(match, level=MatchLevel.WEAK_MATCH)
        obscured = self.was_known and (match.distance or math.inf) < OBSCURED_DISTANCE
        if match.level is MatchLevel.STRANGER and obscured:
            return replace(match, level=MatchLevel.UNCERTAIN)
        return match
