"""Whether a face is someone enrolled. Distances are between unit vectors: lower is more alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bananalock.identity.people import EMBEDDING_LENGTH, Embedding, Person

Embeddings = NDArray[np.float32]

KEEP_DISTANCE = 0.33
"""Near enough to keep an open desk open."""
STRANGER_DISTANCE = 0.40
RUNNER_UP_MARGIN = 0.02
LEARNED_REACH = 0.06
"""However near a learned look, a face must also be within this of matching an enrolled one."""

USUAL_SCATTER = 0.01
MAX_SCATTER = 0.015
SCATTER_WEIGHT = 40.0


class Verdict(StrEnum):
    CONFIRMED = "confirmed"
    """Sure enough to unlock."""
    RECOGNISED = "recognised"
    """Sure enough not to lock."""
    UNCERTAIN = "uncertain"
    STRANGER = "unknown"
    UNSEEN = "unseen"
    """Not yet seen well enough to say."""

    @property
    def enrolled(self) -> bool:
        return self in (Verdict.CONFIRMED, Verdict.RECOGNISED)


@dataclass(frozen=True)
class Match:
    verdict: Verdict = Verdict.UNSEEN
    person: str | None = None
    """Named only when the verdict is `enrolled`."""
    distance: float | None = None


def mean_of(
    embeddings: Embeddings, weights: Sequence[float] | NDArray[np.float64] | None = None
) -> Embedding:
    mean = np.average(embeddings, axis=0, weights=weights)
    return np.asarray(mean / np.linalg.norm(mean), np.float32)


def distances(embeddings: Embeddings, to: Embedding) -> NDArray[np.float32]:
    return np.asarray(np.linalg.norm(embeddings - to, axis=-1))


@dataclass(frozen=True, eq=False)
class Probe:
    embedding: Embedding
    scale: float = 1.0
    """Distances from it are multiplied by this."""

    @classmethod
    def of_photo(cls, views: Embeddings) -> Self:
        """Where the views of one photo agree, a distance is less likely to be noise and counts for more."""
        embedding = mean_of(views)
        scatter = min(float(np.mean(distances(views, embedding) ** 2)), MAX_SCATTER)
        return cls(embedding, ((1 + SCATTER_WEIGHT * USUAL_SCATTER) / (1 + SCATTER_WEIGHT * scatter)) ** 0.5)


class Gallery:
    """Everyone enrolled, ready to be compared with."""

    def __init__(self, people: Sequence[Person], threshold: float) -> None:
        self.people = {person.name: person for person in people}
        self.threshold = threshold
        looks = [look for person in people for look in person.looks]
        self._looks = np.array([look.embedding for look in looks], np.float32).reshape(-1, EMBEDDING_LENGTH)
        self._learned = np.array([look.learned for look in looks], bool)
        self._starts = np.cumsum([0, *(len(person.looks) for person in people)])[:-1]

    def distances(self, probe: Probe) -> NDArray[np.float32]:
        """To each person, in order."""
        if not self.people:
            return np.empty(0, np.float32)
        apart = distances(self._looks, probe.embedding) * probe.scale
        nearest = np.minimum.reduceat(apart, self._starts)
        enrolled = np.minimum.reduceat(np.where(self._learned, np.inf, apart), self._starts)
        return np.asarray(np.maximum(nearest, enrolled - LEARNED_REACH), np.float32)

    def match(self, probe: Probe) -> Match:
        if not self.people:
            return Match(Verdict.STRANGER)
        apart = self.distances(probe)
        (distance, name), *others = sorted(zip(apart.tolist(), self.people, strict=True))
        alone = not others or others[0][0] - distance >= RUNNER_UP_MARGIN
        if distance <= self.threshold and alone:
            return Match(Verdict.CONFIRMED, name, distance)
        if distance <= KEEP_DISTANCE:
            return Match(Verdict.RECOGNISED, name, distance)
        return Match(Verdict.STRANGER if distance >= STRANGER_DISTANCE else Verdict.UNCERTAIN, None, distance)
