"""When an open desk must be locked."""

import math
from dataclasses import dataclass

from bananalock.perception.measurements import MatchLevel, Observation, Place, SeatState, Sighting
from bananalock.reasons import Reason
from bananalock.session.events import Act, Decision
from bananalock.settings.schema import Settings

COUNTDOWN_S = 3.0
FILM_COUNTDOWN_S = 10.0
LONG_COUNTDOWN_S = 30.0

# Time spent watching.
LIFELESS_S = 90.0
FILM_ABSENCE_S = 120.0
SEEK_LIFE_AFTER_S = 30.0
"""Looking for blinks costs many frames, so it starts only this long after the last one."""
EMPTY_CHECK_S = 1.5
SEAT_SETTLES_S = 1.0
"""Time for a face in the seat to be found and judged, before it passes for a turned head."""
ONLOOKER_AFTER_S = 1.5

# Time by the clock, except while another program has the camera.
HIDDEN_S = 120.0
WAIT_FOR_LIFE_AFTER_S = 180.0
NO_LIFE_S = WAIT_FOR_LIFE_AFTER_S + HIDDEN_S
WATCH_BEFORE_COUNTDOWN_S = 3.0
"""Beside the time that the camera may take to open."""

# Time by the clock.
BLIND_IDLE_S = 120.0
IDLE_S = 600.0
VIEW_LASTS_S = 1.0
STRANGER_FLICKER_S = 1.0
ONLOOKER_EVERY_S = 300.0

LONGEST_OPEN_S = IDLE_S + LONG_COUNTDOWN_S
"""After the last sign of life or input, whatever else happens."""


@dataclass(frozen=True)
class Countdown:
    reason: Reason
    ends: float


@dataclass(frozen=True, order=True)
class _Deadline:
    left_s: float
    reason: Reason
    countdown_s: float = COUNTDOWN_S


class AutoLockPolicy:
    """Lasts from an unlock, or the end of a pause, until the next lock."""

    def __init__(self, t: float, *, blind: bool) -> None:
        self.blind = blind
        """No face at the desk has been judged since the login, so an empty picture means nothing."""
        self.countdown: Countdown | None = None
        self.opening_s = 0.0
        self.user: Sighting | None = None
        """Whoever keeps the desk open in the latest picture."""
        self.seen = Observation(-math.inf)
        self._active_at = t
        self._absent_s = self._lifeless_s = self._stranger_s = self._onlooker_s = self._camera_on_s = 0.0
        self._hidden_s = self._since_life_s = 0.0
        self._stranger_at = self._onlooker_told_at = self._long_idle_rule_at = -math.inf
        self._check_unanswered = self._film = False
        self._first_track: int | None = None
        """The face that ended the blindness, while it may still turn out to be a poster."""
        self.why_unrecognised: Reason | None = Reason.NO_PICTURE if blind else None
        """Why the desk is blind, or that it is kept open by the login face."""

    @property
    def wants_life(self) -> bool:
        return self._lifeless_s >= SEEK_LIFE_AFTER_S or self._since_life_s >= WAIT_FOR_LIFE_AFTER_S

    @property
    def watch_within_s(self) -> float:
        """The camera must be on by then, so that no countdown starts unwatched."""
        left_s = min(HIDDEN_S - self._hidden_s, NO_LIFE_S - self._since_life_s)
        return math.inf if self.blind else left_s - self.opening_s - WATCH_BEFORE_COUNTDOWN_S

    @property
    def check_passed(self) -> bool:
        """Whether input may now turn the camera off."""
        if self.countdown or self.watch_within_s <= 0:
            return False
        if self.user:
            return self.user.animate and self._since_life_s < WAIT_FOR_LIFE_AFTER_S
        return self.seen.seat is SeatState.OCCUPIED and self._camera_on_s >= SEAT_SETTLES_S

    def note_activity(self, t: float) -> None:
        self._active_at = max(self._active_at, t)

    def camera_started(self, *, presence_check: bool) -> None:
        self.seen, self.user = Observation(-math.inf), None
        self._camera_on_s = self._stranger_s = self._onlooker_s = 0.0
        self._check_unanswered = presence_check

    def camera_changed(self) -> None:
        self.camera_started(presence_check=self._check_unanswered)

    def pass_time(self, t: float, clock_s: float, watched_s: float) -> None:
        """`watched_s` is the part of it in which the camera was watching, or failing to."""
        if self.blind:
            return
        self._hidden_s += clock_s
        self._since_life_s += clock_s
        if not watched_s:
            return
        if t - self.seen.t > VIEW_LASTS_S:
            self.seen, self.user = Observation(t), None
        self._camera_on_s += watched_s
        self._absent_s += watched_s
        if self.user:
            self._lifeless_s += watched_s
        if self._stranger_in_view:
            self._stranger_s += watched_s
        others = any(
            face.travelled and face.animate and not face.match.level.known for face in self.seen.faces
        )
        self._onlooker_s = self._onlooker_s + watched_s if others and self.user else 0.0

    def camera_broke(self) -> None:
        if self.blind:
            self.why_unrecognised = Reason.NO_PICTURE

    def see(self, seen: Observation) -> None:
        self.seen = seen = Observation(seen.t, dark=seen.dark) if seen.frozen else seen
        users = [face for face in seen.faces if face.is_user]
        self.user = max(users, key=lambda face: (face.animate, face.match.level.enrolled), default=None)
        self._update_blindness(seen)
        if users:
            self._hidden_s = 0.0
        if any(face.signs.alive for face in users):
            self._lifeless_s = self._since_life_s = 0.0
            self.note_activity(seen.t)
        if users or seen.seat is SeatState.OCCUPIED:
            self._absent_s = 0.0
        if users or (seen.seat is not SeatState.EMPTY and self._camera_on_s >= SEAT_SETTLES_S):
            self._check_unanswered = False
        if self._stranger_in_view:
            self._stranger_at = seen.t
        elif users or seen.t - self._stranger_at > STRANGER_FLICKER_S:
            self._stranger_s = 0.0

    def decide(
        self, t: float, settings: Settings, *, busy: bool, input_readable: bool, film: bool
    ) -> list[Decision]:
        if self._film and not film:  # its end brings a countdown, not a lock out of the blue
            self._absent_s = min(self._absent_s, settings.lock_after - COUNTDOWN_S)
        self._film = film
        if busy or not input_readable:
            self._long_idle_rule_at = t
        deadlines = [self._idle_deadline(t, busy=busy, input_readable=input_readable)]
        if not self.blind and not busy:
            if self._stranger_s >= settings.stranger_after:
                return [Decision(Act.LOCK, Reason.STRANGER)]
            if self._check_unanswered and self._camera_on_s >= EMPTY_CHECK_S:
                self._absent_s = max(self._absent_s, settings.lock_after - COUNTDOWN_S)
                self._check_unanswered = False
            life_left_s = min(LIFELESS_S - self._lifeless_s, NO_LIFE_S - self._since_life_s)
            deadlines += [
                _Deadline(FILM_ABSENCE_S - self._absent_s, Reason.ABSENT, FILM_COUNTDOWN_S)
                if film
                else _Deadline(settings.lock_after - self._absent_s, Reason.ABSENT),
                _Deadline(HIDDEN_S + COUNTDOWN_S - self._hidden_s, Reason.UNRECOGNISED),
                _Deadline(life_left_s + COUNTDOWN_S, Reason.NO_LIFE),
            ]
        due = min(
            (deadline for deadline in deadlines if deadline.left_s <= deadline.countdown_s), default=None
        )
        if due and due.left_s <= 0:
            return [Decision(Act.LOCK, due.reason)]
        warned, self.countdown = self.countdown, Countdown(due.reason, t + due.left_s) if due else None
        if due and not warned:
            return [Decision(Act.WARN, due.reason)]
        if warned and not due:
            by_input = warned.reason in (Reason.IDLE, Reason.INPUT_UNREADABLE) and not self.user
            return [
                Decision(
                    Act.WARN_OVER,
                    Reason.INPUT if by_input else Reason.SEEN,
                    self.user.match.person if self.user else None,
                )
            ]
        onlooker = self._onlooker_s >= ONLOOKER_AFTER_S and t - self._onlooker_told_at >= ONLOOKER_EVERY_S
        if onlooker and settings.onlooker_notice:
            self._onlooker_told_at = t
            return [Decision(Act.ONLOOKER, Reason.SEEN)]
        return []

    def idle_countdown_at(self, *, busy: bool, input_readable: bool) -> float:
        latest = self._active_at + IDLE_S
        if busy or not (self.blind and input_readable):
            return latest
        # When a long call ends, the shorter limit has already passed. Look for the user before applying it.
        watched_at = self._long_idle_rule_at + self.opening_s + WATCH_BEFORE_COUNTDOWN_S
        return min(latest, max(self._active_at + BLIND_IDLE_S, watched_at))

    def _idle_deadline(self, t: float, *, busy: bool, input_readable: bool) -> _Deadline:
        starts = self.idle_countdown_at(busy=busy, input_readable=input_readable)
        countdown_s = COUNTDOWN_S if starts < self._active_at + IDLE_S else LONG_COUNTDOWN_S
        left_s = starts - t + countdown_s
        return _Deadline(left_s, Reason.IDLE if input_readable else Reason.INPUT_UNREADABLE, countdown_s)

    def _update_blindness(self, seen: Observation) -> None:
        judged = [face for face in seen.faces if face.at_desk and face.match.level is not MatchLevel.UNJUDGED]
        posters = {face.track for face in seen.faces if face.place is Place.SCENERY}
        if judged and self.blind:
            self.blind, self.why_unrecognised, self._first_track = False, None, judged[0].track
        if any(face.animate for face in judged):
            self._first_track = None
        elif not judged and self._first_track in posters:
            self.blind = True
        if self.user:
            self.why_unrecognised = None if self.user.match.person else Reason.LOGIN_FACE
        elif self.blind:
            self.why_unrecognised = Reason.TOO_DARK if seen.dark else Reason.NO_FACE

    @property
    def _stranger_in_view(self) -> bool:
        if self.user or self.seen.seat is SeatState.OCCUPIED:
            return False
        return any(face.at_desk and face.match.level is MatchLevel.STRANGER for face in self.seen.faces)
