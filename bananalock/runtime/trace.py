"""What perception sees in a recording, for `replay --trace`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bananalock.auth.people import Person
from bananalock.camera.recording import Recording
from bananalock.perception.measurements import Attention, MatchLevel, Place, Sighting
from bananalock.perception.steps import Step
from bananalock.runtime.recogniser import Recogniser
from bananalock.settings.schema import Settings

LEVEL_REASONS = {
    MatchLevel.WEAK_MATCH: "weak-match",
    MatchLevel.UNCERTAIN: "uncertain",
    MatchLevel.STRANGER: "stranger",
}


@dataclass(frozen=True)
class Traced:
    t: float
    reason: str
    """A step's name, or why a face or a step did not count."""
    person: str | None
    step: Step | None = None


def trace(recording: Recording, people: Sequence[Person], settings: Settings) -> Iterator[Traced]:
    """The whole recording is analysed as at a locked desk, where every step is looked for."""
    recogniser = Recogniser(people, settings)
    told: dict[int, str | None] = {}
    while frame := recording.read(recogniser.next_due):
        seen = recogniser.observe(frame, Attention.UNLOCK)
        for face in seen.faces if seen else ():
            person, signs = face.match.person, face.signs
            if (objection := _objection(face)) != told.get(face.track) and objection:
                yield Traced(frame.t, objection, person)
            told[face.track] = objection
            if signs.step and face.match.level is MatchLevel.UNJUDGED:
                yield Traced(frame.t, "unclear", person, signs.step)
            if signs.step:
                yield Traced(
                    frame.t, "too-few-frames" if signs.too_few_frames else signs.step, person, signs.step
                )
            for step, why in signs.missed:
                yield Traced(frame.t, why, person, step)


def _objection(face: Sighting) -> str | None:
    if face.live is False:
        return "fake"
    if face.place is not Place.DESK:
        return "scenery" if face.place is Place.SCENERY else "too-small"
    return LEVEL_REASONS.get(face.match.level)
