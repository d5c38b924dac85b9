"""Who one track is, from its recent embeddings weighted by their quality."""

from collections import deque
from dataclasses import replace

import numpy as np

from bananalock.auth.matching import KEEP_DISTANCE, Gallery, Probe, distances, mean_of
from bananalock.perception.measurements import (
    CHECKS_TO_JUDGE,
    STRANGER_DISTANCE,
    Embedding,
    Match,
    MatchLevel,
)
from bananalock.perception.steps import DEFAULT_GESTURE, Calibration, Step

KEPT = 12
NEEDED_WEIGHT = 0.6
USABLE_QUALITY = 0.1
CLEAR_QUALITY = 0.5
"""A poorer picture can show that a face is the owner's, but not that it is someone else's."""
DISTORTED_DISTANCE = 0.44
"""A mouth opened wide alone can put the owner 0.4 from their own look."""


class Evidence:
    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self.match = Match()
        self.embedding: Embedding | None = None
        self.doubts = 0
        """Clear pictures in a row that were near nobody enrolled."""
        self._kept: deque[tuple[Embedding, float]] = deque(maxlen=KEPT)

    @property
    def promising(self) -> bool:
        """Whether the latest usable picture was near someone enrolled."""
        return bool(self._kept) and not self.doubts

    @property
    def gesture(self) -> tuple[Step, ...]:
        person = self._gallery.people.get(self.match.person or "")
        return person.gesture if person else DEFAULT_GESTURE

    @property
    def calibration(self) -> Calibration | None:
        person = self._gallery.people.get(self.match.person or "")
        return person.calibration if person else None

    def add(self, embedding: Embedding, quality: float, distorted: bool = False) -> Match:
        """A face `distorted` by an open mouth or a turn can bear out who the track is, but adds nothing."""
        gallery = self._gallery
        apart = dict(zip(gallery.people, gallery.distances(Probe(embedding)).tolist(), strict=True))
        if distorted and apart.get(self.match.person or "", np.inf) <= DISTORTED_DISTANCE:
            return self.match
        near = min(apart.values(), default=np.inf) <= KEEP_DISTANCE
        if quality < (USABLE_QUALITY if near else CLEAR_QUALITY):
            if self.match.level is not MatchLevel.STRANGER:  # turning away does not undo that
                self.match = Match()
            return self.match
        if self.embedding is not None and distances(embedding, self.embedding) > STRANGER_DISTANCE:
            self._kept.clear()  # averaging would make a third person of two
        self.doubts = 0 if near else self.doubts + 1
        while (
            self.doubts >= CHECKS_TO_JUDGE and len(self._kept) >= self.doubts
        ):  # the rest may be of someone else
            self._kept.popleft()
        self._kept.append((embedding, quality))
        embeddings, weights = zip(*self._kept, strict=True)
        self.embedding = mean_of(np.array(embeddings), weights)
        enough = len(weights) >= CHECKS_TO_JUDGE and sum(weights) >= NEEDED_WEIGHT
        self.match = gallery.match(Probe(self.embedding)) if enough else Match()
        # Good pictures a moment ago must not vouch for whoever is there now.
        if self.match.level is MatchLevel.STRONG_MATCH and apart[self.match.person or ""] > KEEP_DISTANCE:
            self.match = replace(self.match, level=MatchLevel.WEAK_MATCH)
        return self.match
