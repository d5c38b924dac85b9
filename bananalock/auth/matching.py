"""Whether a face is someone enrolled. Lower distances are more alike."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bananalock.auth.people import Person
from bananalock.models.fusion import distances, is_complete, normalised
from bananalock.perception.measurements import Embedding, Match, MatchLevel

Embeddings = NDArray[np.float32]

WEAK_DISTANCE = 0.33
"""Near enough to keep an open desk open."""
STRANGER_DISTANCE = 0.40
RUNNER_UP_MARGIN = 0.02
LEARNED_REACH = 0.06
"""However near a learned template, a face must also be within this of matching an enrolled one."""
MISSING_MODEL_MARGIN = 0.08
"""Added when a person's second embedder is missing, so that no look-alike gains by its absence."""


def mean_of(
    embeddings: Embeddings, weights: Sequence[float] | NDArray[np.float64] | None = None
) -> Embedding:
    return normalised(np.average(embeddings, axis=0, weights=weights))


def distances_to(person: Person, embeddings: Embeddings) -> NDArray[np.float32]:
    """From one embedding or a stack of them. Unlocking and `evaluate` both measure with this."""
    templates = person.matched_templates
    apart = np.array([distances(embeddings, template.embedding) for template in templates])
    enrolled = apart[[not template.learned for template in templates]]
    nearest = np.maximum(apart.min(axis=0), enrolled.min(axis=0) - LEARNED_REACH)
    margin = MISSING_MODEL_MARGIN if person.needs_extra_models and not is_complete(embeddings) else 0
    return np.asarray(nearest + margin, np.float32)


class Gallery:
    """Everyone enrolled, ready to be compared with."""

    def __init__(self, people: Sequence[Person], threshold: float) -> None:
        self.people = {person.name: person for person in people}
        self.threshold = threshold
        self.login_face: Embedding | None = None
        """Whoever logged in without being recognised. It is never stored."""
        self.login_face_called_fake = False
        self.needs_extra_models = any(person.needs_extra_models for person in people)

    def distances(self, embedding: Embedding) -> dict[str, float]:
        return {name: float(distances_to(person, embedding)) for name, person in self.people.items()}

    def login_distance(self, embedding: Embedding) -> float:
        if self.login_face is None:
            return math.inf
        margin = MISSING_MODEL_MARGIN if self.needs_extra_models and not is_complete(embedding) else 0
        return float(distances(embedding, self.login_face)) + margin

    def match(self, embedding: Embedding) -> Match:
        if not self.people:
            return Match(MatchLevel.STRANGER)
        (distance, name), *others = sorted((apart, name) for name, apart in self.distances(embedding).items())
        alone = not others or others[0][0] - distance >= RUNNER_UP_MARGIN
        every_model = is_complete(embedding) or not self.needs_extra_models
        from_login = self.login_distance(embedding)
        logged_in = from_login <= WEAK_DISTANCE
        known_real = logged_in and self.login_face_called_fake
        if distance <= self.threshold and alone and every_model:
            return Match(MatchLevel.STRONG_MATCH, name, distance, known_real)
        if distance <= WEAK_DISTANCE:
            return Match(MatchLevel.WEAK_MATCH, name, distance, known_real)
        if logged_in:
            return Match(MatchLevel.LOGIN_FACE, None, from_login)
        distance = min(distance, from_login)
        return Match(
            MatchLevel.STRANGER if distance >= STRANGER_DISTANCE else MatchLevel.UNCERTAIN, None, distance
        )
