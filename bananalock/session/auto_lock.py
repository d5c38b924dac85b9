"""When an open desk must be locked."""

import math
from dataclasses import dataclass

from bananalock.perception.measurements import MatchLevel, Observation
from bananalock.reasons import Reason
from bananalock.session.events import Act, Decision
from bananalock.settings.schema import Settings

COUNTDOWN_S = 3.0
TURNED_AWAY_S = 120.0
LIFELESS_S = 90.0
SEEK_LIFE_AFTER_S = 30.0
"""Looking for blinks takes every frame, so after seeing one the camera rests for this long."""
LIFE_BY_CLOCK_S = 300.0
BLIND_IDLE_S = 300.0
BUSY_IDLE_S = 1800.0
EMPTY_LOOK_S = 1.5
HEAD_SETTLES_LOOK_S = 1.0
"""Time for a face in the seat to be found and judged, before it passes for a turned head."""
VIEW_LASTS_S = 1.0
STRANGER_FLICKER_S = 1.0
ONLOOKER_AFTER_S = 1.5
ONLOOKER_EVERY_S = 300.0


@dataclass(frozen=True)
class Countdown:
    reason: Reason
    ends: float


class Desk:
    """One spell of being unlocked. Names that end in `_s` count only time spent watching."""

    def __init__(self, t: float, *, recognised: bool) -> None:
        self.recognised = recognised
        """Until someone is, the desk is blind."""
        self.countdown: Countdown | None = None
        self.owner: str | None = None
        """Who was recognised in the latest picture."""
        self._began = self._life_at = t
        self._seen = Observation(-math.inf)
        self._absent_s = self._unrecognised_s = self._lifeless_s = 0.0
        self._stranger_s = self._onlooker_s = self._stretch_s = 0.0
        self._stranger_at = self._onlooker_told_at = -math.inf
        self._unanswered_look = False

    def camera_started(self, *, look: bool) -> None:
        self._seen, self.owner = Observation(-math.inf), None
        self._stretch_s = self._stranger_s = self._onlooker_s = 0.0
        self._unanswered_look = look

    def watched(self, t: float, seconds: float) -> None:
        """The camera has been watching, or failing to, for the `seconds` up to `t`."""
        if t - self._seen.t > VIEW_LASTS_S:
            self._seen, self.owner = Observation(t), None
        self._stretch_s += seconds
        self._absent_s += seconds
        self._unrecognised_s += seconds
        if self.owner:
            self._lifeless_s += seconds
        if self._stranger_in_view():
            self._stranger_s += seconds
        others = any(face.moved and not face.match.level.enrolled for face in self._seen.faces)
        self._onlooker_s = self._onlooker_s + seconds if others and self.owner else 0.0

    def see(self, seen: Observation) -> None:
        self._seen = seen = Observation(seen.t) if seen.frozen else seen
        owners = [face for face in seen.faces if face.match.level.enrolled]
        self.owner = owners[0].match.person if owners else None
        if owners:
            if not self.recognised:
                self.recognised, self._life_at = True, seen.t
            self._unrecognised_s = 0.0
        if any(face.signs.alive for face in owners):
            self._lifeless_s, self._life_at = 0.0, seen.t
        if owners or seen.seated:
            self._absent_s = 0.0
        if owners or (seen.seated and self._stretch_s >= HEAD_SETTLES_LOOK_S):
            self._unanswered_look = False
        if self._stranger_in_view():
            self._stranger_at = seen.t
        elif owners or seen.t - self._stranger_at > STRANGER_FLICKER_S:
            self._stranger_s = 0.0

    def wants_life(self, t: float) -> bool:
        return self._lifeless_s >= SEEK_LIFE_AFTER_S or t - self._life_at >= LIFE_BY_CLOCK_S

    def satisfied(self, t: float) -> bool:
        """Whether input may now release the camera."""
        there = self.owner is not None or (self._seen.seated and self._stretch_s >= HEAD_SETTLES_LOOK_S)
        return there and self.countdown is None and t - self._life_at < LIFE_BY_CLOCK_S

    def decide(self, t: float, settings: Settings, input_at: float | None, *, busy: bool) -> list[Decision]:
        if self.recognised and not busy:
            if self._stranger_s >= settings.stranger_after:
                return [Decision(Act.LOCK, Reason.STRANGER)]
            if self._unanswered_look and self._stretch_s >= EMPTY_LOOK_S:
                self._absent_s = max(self._absent_s, settings.lock_after - COUNTDOWN_S)
                self._unanswered_look = False
            left_s, reason = min(
                (settings.lock_after - self._absent_s, Reason.ABSENT),
                (TURNED_AWAY_S + COUNTDOWN_S - self._unrecognised_s, Reason.UNRECOGNISED),
                (LIFELESS_S + COUNTDOWN_S - self._lifeless_s, Reason.NO_LIFE),
            )
        else:
            left_s, reason = self.idle_deadline(input_at, busy=busy) + COUNTDOWN_S - t, Reason.IDLE

        if left_s <= 0:
            return [Decision(Act.LOCK, reason)]
        warned, self.countdown = (
            self.countdown,
            Countdown(reason, t + left_s) if left_s <= COUNTDOWN_S else None,
        )
        if self.countdown and not warned:
            return [Decision(Act.WARN, reason)]
        if warned and not self.countdown:
            return [
                Decision(Act.WARN_OVER, Reason.INPUT if reason is Reason.IDLE else Reason.SEEN, self.owner)
            ]
        due = self._onlooker_s >= ONLOOKER_AFTER_S and t - self._onlooker_told_at >= ONLOOKER_EVERY_S
        if due and settings.onlooker_notice:
            self._onlooker_told_at = t
            return [Decision(Act.ONLOOKER, Reason.SEEN)]
        return []

    def idle_deadline(self, input_at: float | None, *, busy: bool) -> float:
        """When a blind desk starts its countdown. Never, if no input could be seen to end it."""
        if input_at is None:
            return math.inf
        return max(input_at, self._began) + (BUSY_IDLE_S if busy else BLIND_IDLE_S)

    def _stranger_in_view(self) -> bool:
        if self.owner or self._seen.seated:
            return False
        return any(face.at_desk and face.match.level is MatchLevel.STRANGER for face in self._seen.faces)
