"""Looks learned from a near miss that the password then vouched for.

Every limit is measured from the enrolled looks and never from learned ones, so no chain of small steps
leads to someone else.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bananalock.identity.matching import LEARNED_REACH, distances
from bananalock.identity.people import Embedding, Look, Person

MAX_LEARNED = 3
LIFETIME_S = 30 * 24 * 3600
LABEL = "learned"


def with_learned(person: Person, embedding: Embedding, threshold: float, now: float) -> Person:
    """`person` with that look in place of their oldest learned one; unchanged if it is too far from them."""
    enrolled = [look for look in person.looks if not look.learned]
    if (
        distances(np.array([look.embedding for look in enrolled]), embedding).min()
        > threshold + LEARNED_REACH
    ):
        return person
    learned = [*(look for look in person.looks if look.learned), Look(LABEL, embedding, now, learned=True)]
    return replace(person, looks=(*enrolled, *learned[-MAX_LEARNED:]))


def without_learned(person: Person) -> Person:
    return replace(person, looks=tuple(look for look in person.looks if not look.learned))


def without_expired(people: Sequence[Person], now: float) -> tuple[Person, ...]:
    def current(look: Look) -> bool:
        return not look.learned or abs(now - look.added) < LIFETIME_S

    return tuple(replace(person, looks=tuple(filter(current, person.looks))) for person in people)
