"""Who one track is, from its recent embeddings weighted by their quality."""

from collections import deque
from dataclasses import replace

import numpy as np

from bananalock.identity.matching import (
    KEEP_DISTANCE,
    STRANGER_DISTANCE,
    Gallery,
    Match,
    Probe,
    Verdict,
    distances,
    mean_of,
)
from bananalock.identity.people import Embedding

KEPT = 12
NEEDED = 3
NEEDED_WEIGHT = 0.6
USABLE_QUALITY = 0.1
CLEAR_QUALITY = 0.5
"""A poorer picture can show that a face is the owner's, but not that it is someone else's."""
POSED_WEIGHT = 0.25
"""Shut eyes and open mouths say less about who it is."""


class Evidence:
    def __init__(self) -> None:
        self.match = Match()
        self.embedding: Embedding | None = None
        self._kept: deque[tuple[Embedding, float]] = deque(maxlen=KEPT)

    def add(self, gallery: Gallery, embedding: Embedding, quality: float, posed: bool = False) -> Match:
        alone = gallery.match(Probe(embedding))
        clear = quality >= CLEAR_QUALITY
        if quality < USABLE_QUALITY or not (clear or alone.verdict.enrolled):
            if self.match.verdict is not Verdict.STRANGER:  # turning away does not undo that
                self.match = Match()
            return self.match
        if self.embedding is not None and distances(embedding, self.embedding) > STRANGER_DISTANCE:
            self._kept.clear()  # averaging would make a third person of two
        self._kept.append((embedding, quality * (POSED_WEIGHT if posed else 1.0)))
        embeddings, weights = zip(*self._kept, strict=True)
        self.embedding = mean_of(np.array(embeddings), weights)
        if len(self._kept) < NEEDED or sum(weights) < NEEDED_WEIGHT:
            self.match = Match()
            return self.match
        self.match = gallery.match(Probe(self.embedding))
        # Good pictures a moment ago must not vouch for whoever is there now.
        if self.match.verdict is Verdict.CONFIRMED:
            now = gallery.distances(Probe(embedding))[list(gallery.people).index(str(self.match.person))]
            if now > KEEP_DISTANCE:
                self.match = replace(self.match, verdict=Verdict.RECOGNISED)
        return self.match
