"""What the guard knows, and what follows from it. `guard.py` changes it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random, SystemRandom

from bananalock.auth.attempts import Progress
from bananalock.auth.authenticator import Authenticator, Verdict
from bananalock.auth.counters import Counters
from bananalock.auth.people import Person
from bananalock.desktop.protocols import SessionEvent
from bananalock.perception.measurements import Attention
from bananalock.reasons import Reason
from bananalock.session.auto_lock import AutoLockPolicy
from bananalock.session.camera_choice import CameraChoice
from bananalock.session.camera_schedule import CameraSchedule
from bananalock.session.events import Decision, Request
from bananalock.session.lock import Lock, Phase
from bananalock.session.login_face import Login, LoginFace
from bananalock.session.owner_check import PendingRequests
from bananalock.session.pauses import Pauses
from bananalock.session.status import State, Status
from bananalock.session.unlock import UnlockPolicy
from bananalock.settings.schema import Settings, UnlockMode

LONGEST_LOCK_S = 4 * 3600
TICK_S = 0.5


@dataclass(frozen=True)
class LockerAbilities:
    can_lock: bool = True
    can_unlock: bool = True
    can_prompt: bool = False


class GuardState(ABC):
    def __init__(
        self,
        t: float,
        settings: Settings,
        people: Sequence[Person],
        counters: Counters,
        *,
        rng: Random | None = None,
        opening_times: Mapping[str, float] | None = None,
    ) -> None:
        self.settings = settings
        self.locker = LockerAbilities()
        self.authenticator = Authenticator(people, counters)
        self.has_extra_models = True
        self.attention = Attention.OFF
        self.cameras = CameraChoice(opening_times or {})
        self._rng = rng or SystemRandom()
        self._t = t
        self._input_at: float | None = None
        self._faces_unreadable = False
        self._lock = Lock()
        self._login = Login(t)
        self._auto_lock = AutoLockPolicy(t, blind=True)
        self._unlock = UnlockPolicy(t, self._rng, Reason.ABSENT)
        self._requests = PendingRequests(self.authenticator, self._rng, self._answer)
        self._camera = CameraSchedule()
        self._off_for_input = False
        self._pauses = Pauses()
        self._exemption: Reason | None = None
        """Why the settings say not to guard. Unlike in a pause, a face still unlocks."""
        self._away: set[SessionEvent] = set()
        self._password_reason_told: Reason | None = None
        self._decisions: list[Decision] = []

    @abstractmethod
    def _answer(self, request: Request, verdict: Verdict) -> None: ...

    @property
    def login_face(self) -> LoginFace | None:
        return self._login.face

    @property
    def models_missing(self) -> bool:
        """Someone is enrolled with the extra models, and they cannot be used."""
        people = self.authenticator.people.values()
        return not self.has_extra_models and any(person.needs_extra_models for person in people)

    @property
    def may_preview(self) -> bool:
        """A window that was left open behind the lock gets no pictures."""
        return not (self._lock.locked or self._away)

    @property
    def keep_awake(self) -> bool:
        return (
            self.settings.keep_awake
            and not self._screen_kept_awake  # some desktops cannot tell our inhibitor from a film's
            and self._auto_lock.user is not None
            and self.status.state is State.GUARDING
        )

    @property
    def waits_for_input(self) -> bool:
        """Whether the next input must be passed on at once."""
        if self._guarding:
            return self._camera.input_paused
        asleep = self._lock.locked and not (self._away or self._camera.on)
        return asleep and self.password_needed is not Reason.UNLOCK_OFF

    @property
    def may_yield_camera(self) -> bool:
        """Whether another program's open makes us let go of it."""
        user_there = self._guarding and self._auto_lock.check_passed
        return self._countdown_allows_yield and self._camera.may_yield(self._t, user_there=user_there)

    @property
    def call_matters(self) -> bool:
        """Whether it must be told if another program is using a camera."""
        return self._pauses.for_call or (
            self._screen_kept_awake and self._camera.on and not self._auto_lock.user
        )

    @property
    def film_matters(self) -> bool:
        """Whether it must be told if the screen is being kept awake."""
        desk = self._auto_lock
        nobody = self._camera.on and desk.user is None and math.isfinite(desk.seen.t) and not desk.blind
        return self._pauses.for_call or (
            self._guarding and bool(nobody or desk.countdown or self._screen_kept_awake)
        )

    @property
    def progress(self) -> Progress | None:
        return self._unlock.progress if self._face_unlock_allowed else None

    @property
    def status(self) -> Status:
        lock, desk, reason, until = self._lock, self._auto_lock, None, None
        if lock.locked:
            needed = self.password_needed
            state, reason = State.PASSWORD_NEEDED if needed else State.LOCKED, needed or lock.reason
        elif lock.phase is not Phase.OPEN:
            state, reason = State.LOCK_FAILED if lock.phase is Phase.FAILED else State.LOCKING, lock.reason
        elif not self._enrolled:
            state = State.NOT_ENROLLED
        elif self._pauses and self.authenticator.people:
            state, until = State.PAUSED, self._pauses.until
            reason = Reason.CALL_OR_FILM if self._pauses.for_call else None
        elif self._exemption and self.authenticator.people:
            state, reason = State.PAUSED, self._exemption
        elif desk.countdown and self._guarding:
            state, reason, until = State.COUNTDOWN, desk.countdown.reason, round(desk.countdown.ends, 1)
        elif not (self.authenticator.people and self.locker.can_lock):
            state = State.FAULT
        elif self._camera.busy:
            state = State.CAMERA_BUSY
        else:
            state, reason = State.BLIND if desk.blind else State.GUARDING, desk.why_unrecognised
        return Status(
            state,
            reason,
            until,
            self._camera.on,
            discreet=state is State.COUNTDOWN and self._screen_kept_awake,
            camera=self.cameras.device,
            new_camera=self.cameras.new_camera,
        )

    @property
    def password_needed(self) -> Reason | None:
        """Why no face may end the present lock."""
        mode = self.settings.unlock_mode
        if (
            mode is UnlockMode.OFF
            or self._pauses
            or not (self.locker.can_unlock and self.authenticator.people)
        ):
            return Reason.UNLOCK_OFF
        if self.models_missing:
            return Reason.MODELS_MISSING
        if self._lock.reason is Reason.STARTED_LOCKED:
            return Reason.STARTED_LOCKED
        if mode is UnlockMode.CHALLENGE and not self.locker.can_prompt:
            return Reason.CANNOT_PROMPT
        if self._t - self._lock.since >= LONGEST_LOCK_S:
            return Reason.LOCKED_TOO_LONG
        return self.authenticator.counters.password_needed(self._t)

    def next_tick(self) -> float:
        """When `handle` must be called if nothing happens before. Infinity if never."""
        t, camera, desk = self._t, self._camera, self._auto_lock
        times = [*self._pauses.times(), self._lock.retry_at, camera.retry_at]
        if camera.on or self._requests or (self._guarding and desk.countdown):
            times.append(t + TICK_S)
        if self._guarding:
            times += [*camera.times_at_desk(), t + max(desk.watch_within_s, TICK_S)]
            times.append(desk.idle_countdown_at(busy=camera.busy, input_readable=self._input_at is not None))
            times += [desk.countdown.ends] if desk.countdown else []
        return min((when for when in times if when > t), default=math.inf)

    @property
    def _enrolled(self) -> bool:
        return bool(self.authenticator.people) or self._faces_unreadable

    @property
    def _guarding(self) -> bool:
        return self._enrolled and self._lock.phase is Phase.OPEN and not (self._pauses or self._exemption)

    @property
    def _screen_kept_awake(self) -> bool:
        return self._pauses.surroundings(self._t).screen_kept_awake

    @property
    def _countdown_allows_yield(self) -> bool:
        """Opening the camera must not be a way to stop a countdown."""
        countdown = self._auto_lock.countdown if self._guarding else None
        return not countdown or countdown.reason in (Reason.IDLE, Reason.INPUT_UNREADABLE)

    @property
    def _face_unlock_allowed(self) -> bool:
        return self._lock.locked and not self._away and self.password_needed is None
