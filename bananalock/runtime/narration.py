"""Writes what the guard sees and decides to the diagnostic log, so that a missed gesture can be explained."""

import logging

from bananalock.perception.measurements import Attention, Observation, Sighting
from bananalock.perception.steps import DEFAULT_GESTURE, Step
from bananalock.session.events import Act, CameraOpened, Decision, Event, Surroundings
from bananalock.session.guard import Guard

ROUTINE_ACTS = (Act.CAMERA_ON, Act.CAMERA_OFF)

log = logging.getLogger(__name__)


class Narrator:
    """What happens many times an hour at an open desk is logged only with `--verbose`."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._told: dict[int, object] = {}
        self._seen_at = 0.0

    def note(self, event: Event, decisions: list[Decision]) -> None:
        if not log.isEnabledFor(logging.INFO):
            return
        level = logging.INFO if self._guard.attention is Attention.UNLOCK else logging.DEBUG
        if isinstance(event, Observation):
            self._see(level, event)
        elif isinstance(event, CameraOpened | Surroundings):
            log.log(level if isinstance(event, CameraOpened) else logging.DEBUG, "%s", event)
        elif event is not None:
            log.info("%s", event)
        for decision in decisions:
            level = logging.DEBUG if decision.act in ROUTINE_ACTS else logging.INFO
            log.log(level, "Decided %s: %s", decision.act, decision.reason)

    def _see(self, level: int, seen: Observation) -> None:
        told, self._told = self._told, {face.track: _verdict(face) for face in seen.faces}
        gap_ms, self._seen_at = round(1000 * (seen.t - self._seen_at)), seen.t
        for track in told.keys() - self._told.keys():
            log.log(level, "Face %d is no longer in view", track)
        for face in seen.faces:
            if told.get(face.track) != self._told[face.track]:
                distance, score = (n and round(n, 3) for n in (face.match.distance, face.live_score))
                words = "Face %d: %s, %s, live %s; distance %s, live score %s, dark %s"
                log.log(level, words, face.track, *_verdict(face), distance, score, seen.dark)
            if step := face.signs.step:
                words = "Face %d made step %s, reach %s; %d ms since the last frame, too few frames %s"
                made = self._shown(step), self._shown(round(face.signs.step_reach, 2))
                log.log(level, words, face.track, *made, gap_ms, face.signs.too_few_frames)
            for step, why in face.signs.missed:
                words = "Face %d missed step %s: %s; %d ms since the last frame"
                log.log(level, words, face.track, self._shown(step), why, gap_ms)

    def _shown(self, detail: Step | float) -> Step | float | None:
        """The log goes into bug reports, so it must not give a private gesture away, or its rehearsal."""
        people = self._guard.authenticator.people.values()
        standard = all(person.gesture == DEFAULT_GESTURE for person in people)
        return detail if standard and not self._guard.may_preview else None


def _verdict(face: Sighting) -> tuple[object, ...]:
    return face.match.level, face.place, face.live
