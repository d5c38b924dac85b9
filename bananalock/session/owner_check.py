"""Requests that wait for the owner to be seen: to pause, to quit, to verify."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from bananalock.auth.people import Person
from bananalock.perception.measurements import MatchLevel, Observation
from bananalock.session.events import Ask, Request
from bananalock.session.unlock import objection

LOOK_FOR_OWNER_S = 3.0
VERIFY_S = 12.0
LONGEST_WAIT_S = 6.0
"""Beyond those two, for the camera to open."""


@dataclass(eq=False)
class Petition:
    request: Request
    asked_at: float
    watched_s: float = 0.0

    @property
    def needs_life(self) -> bool:
        return self.request.ask in (Ask.VERIFY, Ask.PROVE)

    def overdue(self, t: float) -> bool:
        limit_s = VERIFY_S if self.needs_life else LOOK_FOR_OWNER_S
        return self.watched_s >= limit_s or t - self.asked_at >= limit_s + LONGEST_WAIT_S

    def granted_by(self, seen: Observation, people: Mapping[str, Person]) -> str | None:
        """The name of whoever in the picture is enough for it."""
        for face in seen.faces:
            if not (person := people.get(face.match.person or "")):
                continue
            if not self.needs_life:
                return person.name
            if face.match.level is MatchLevel.STRONG_MATCH and face.checked and face.signs.alive:
                # The desk is open, so someone not yet tied to a camera is about to be tied to this one.
                tied = replace(person, camera=person.camera or (seen.camera.id if seen.camera else None))
                if not objection(seen, tied):
                    return person.name
        return None
