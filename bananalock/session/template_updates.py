"""When a face at an open desk may add to what is stored about its owner."""

from collections.abc import Iterator, Mapping

from bananalock.auth.authenticator import Authenticator
from bananalock.auth.completion import Appearance, completed, tied_to
from bananalock.auth.people import Person
from bananalock.auth.spoof import ANYONES_SCORE, FAKE_SHARE
from bananalock.camera.device import Device, same_camera
from bananalock.perception.measurements import MatchLevel, Observation, Sighting
from bananalock.reasons import Reason
from bananalock.session.events import Act, Decision
from bananalock.settings.schema import DEFAULTS


def template_updates(seen: Observation, authenticator: Authenticator) -> list[Decision]:
    """Each is put in force at once, so that it is decided only once."""
    decisions, people, camera = [], authenticator.people, seen.camera
    for face, person in _strong_matches(seen, people):
        if camera and not person.cameras:
            person = people[person.name] = tied_to(person, camera.id, seen.rotation)
            decisions.append(
                Decision(Act.TIE_CAMERA, Reason.SEEN, person.name, camera=camera.id, rotation=seen.rotation)
            )
        if face.checked and face.signs.alive and (appearance := _completing(face, person, camera)):
            people[person.name] = completed(person, appearance)
            decisions.append(Decision(Act.UPGRADE, Reason.FACE, person.name, appearance))
    return decisions


def update_awaits_life(seen: Observation, people: Mapping[str, Person]) -> bool:
    return any(_completing(face, person, seen.camera) for face, person in _strong_matches(seen, people))


def _strong_matches(seen: Observation, people: Mapping[str, Person]) -> Iterator[tuple[Sighting, Person]]:
    for face in () if seen.frozen else seen.faces:
        person = people.get(face.match.person or "")
        if person and face.is_user and face.match.level is MatchLevel.STRONG_MATCH:
            yield face, person


def _completing(face: Sighting, person: Person, camera: Device | None) -> Appearance | None:
    """No relaxed threshold counts here, and a fake must not set the usual live score."""
    their_camera = camera is None or any(same_camera(stored, camera) for stored in person.cameras)
    close = (face.match.distance or 0.0) <= DEFAULTS.match_threshold
    real = face.live is not False and (
        face.live_score is None or face.live_score >= FAKE_SHARE * ANYONES_SCORE
    )
    if face.embedding is None or not (their_camera and close and real):
        return None
    appearance = Appearance(face.embedding, camera, face.live_score)
    return None if completed(person, appearance) is person else appearance
