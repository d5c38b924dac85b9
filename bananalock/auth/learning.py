"""Templates learned from a near miss that the password then confirmed.

Every limit is measured from the enrolled templates and never from learned ones, so no chain of small steps
leads to someone else.
"""

from collections.abc import Sequence
from dataclasses import replace

from bananalock.auth.matching import LEARNED_REACH, distances_to
from bananalock.auth.people import Person, Template
from bananalock.perception.measurements import Embedding

MAX_LEARNED = 3
LIFETIME_S = 30 * 24 * 3600
LABEL = "learned"


def with_learned(person: Person, embedding: Embedding, threshold: float, now: float) -> Person:
    """`person` with that template in place of their oldest learned one; unchanged if it is too far."""
    enrolled = without_learned(person)
    if distances_to(enrolled, embedding) > threshold + LEARNED_REACH:
        return person
    learned = [
        *(old for old in person.templates if old.learned),
        Template(LABEL, embedding, now, learned=True),
    ]
    return replace(person, templates=(*enrolled.templates, *learned[-MAX_LEARNED:]))


def without_learned(person: Person) -> Person:
    return replace(person, templates=tuple(template for template in person.templates if not template.learned))


def without_expired(people: Sequence[Person], now: float) -> tuple[Person, ...]:
    def current(template: Template) -> bool:
        return not template.learned or abs(now - template.added) < LIFETIME_S

    return tuple(replace(person, templates=tuple(filter(current, person.templates))) for person in people)
