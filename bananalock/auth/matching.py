"""Whether a face is someone enrolled. Distances are between unit vectors: lower is more alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bananalock.auth.people import EMBEDDING_LENGTH, Person
from bananalock.perception.measurements import Embedding, Match, MatchLevel

Embeddings = NDArray[np.float32]

WEAK_DISTANCE = 0.33
"""Near enough to keep an open desk open."""
STRANGER_DISTANCE = 0.40
RUNNER_UP_MARGIN = 0.02
LEARNED_REACH = 0.06
"""However near a learned look, a face must also be within this of matching an enrolled one."""

USUAL_SCATTER = 0.01
MAX_SCATTER = 0.015
SCATTER_WEIGHT = 40.0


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
        self.login_face: Embedding | None = None
        """Whoever logged in without being recognised. It is never stored."""
        templates = [template for person in people for template in person.templates]
        self._templates = np.array([template.embedding for template in templates], np.float32).reshape(
            -1, EMBEDDING_LENGTH
        )
        self._learned = np.array([template.learned for template in templates], bool)
        self._starts = np.cumsum([0, *(len(person.templates) for person in people)])[:-1]

    def distances(self, probe: Probe) -> NDArray[np.float32]:
        """To each person, in order."""
        if not self.people:
            return np.empty(0, np.float32)
        apart = distances(self._templates, probe.embedding) * probe.scale
        nearest = np.minimum.reduceat(apart, self._starts)
        enrolled = np.minimum.reduceat(np.where(self._learned, np.inf, apart), self._starts)
        return np.asarray(np.maximum(nearest, enrolled - LEARNED_REACH), np.float32)

    def login_distance(self, probe: Probe) -> float:
        return math.inf if self.login_face is None else float(distances(self.login_face, probe.embedding))

    def match(self, probe: Probe) -> Match:
        if not self.people:
            return Match(MatchLevel.STRANGER)
        apart = self.distances(probe)
        (distance, name), *others = sorted(zip(apart.tolist(), self.people, strict=True))
        alone = not others or others[0][0] - distance >= RUNNER_UP_MARGIN
        if distance <= self.threshold and alone:
            return Match(MatchLevel.STRONG_MATCH, name, distance)
        if distance <= WEAK_DISTANCE:
            return Match(MatchLevel.WEAK_MATCH, name, distance)
        if (from_login := self.login_distance(probe)) <= WEAK_DISTANCE:
            return Match(MatchLevel.LOGIN_FACE, None, from_login)
        distance = min(distance, from_login)
        return Match(
            MatchLevel.STRANGER if distance >= STRANGER_DISTANCE else MatchLevel.UNCERTAIN, None, distance
        )
