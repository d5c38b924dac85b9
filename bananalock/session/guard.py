"""BananaLock's rules as a pure state machine: events and a time in, decisions out."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random, SystemRandom

from bananalock.auth.counters import Counters
from bananalock.auth.people import Person
from bananalock.desktop.protocols import LockState, SessionEvent
from bananalock.perception.measurements import Attention, MatchLevel, Observation
from bananalock.reasons import Reason
from bananalock.session.auto_lock import Desk
from bananalock.session.camera_schedule import NOBODY_S, Sharing, in_use
from bananalock.session.events import Act, Ask, CameraFault, Decision, Event, Failure, Request
from bananalock.session.lock import Lock
from bananalock.session.owner_check import Petition
from bananalock.session.status import Progress, State, Status
from bananalock.session.unlock import Door
from bananalock.settings.schema import Settings, UnlockMode

STALE_S = 0.5
LONGEST_LOCK_S = 4 * 3600
RECENT_PASSWORD_S = 300.0
TICK_S = 0.5


class Guard:
    def __init__(
        self,
        t: float,
        settings: Settings,
        people: Sequence[Person],
        counters: Counters,
        *,
        can_unlock: bool = True,
        rng: Random | None = None,
    ) -> None:
        self.settings = settings
        self.counters = counters
        self.can_unlock = can_unlock
        self.can_prompt = False
        self.has_locker = True
        self._rng = rng or SystemRandom()
        self.attention = Attention.OFF
        self._people = {person.name: person for person in people}
        self._t = t
        self._input_at: float | None = None
        self._desk = Desk(t, recognised=False)
        self._lock: Lock | None = None
        self._petitions: list[Petition] = []
        self._camera = Sharing(-math.inf)
        self._released = False
        """The camera is off only because the keyboard or mouse is in use."""
        self._paused_until: float | None = None
        self._password_at = -math.inf
        self._away: set[SessionEvent] = set()
        self._decisions: list[Decision] = []

    def start_locked(self, reason: Reason) -> None:
        self._lock = Lock(self._t, reason, Door(must_leave=False), self._t, confirmed=True)

    def start_paused(self) -> None:
        self._paused_until = math.inf

    def set_people(self, people: Sequence[Person]) -> None:
        if len(people) != len(self._people):  # adding and removing took proof, but a rename takes none
            self._open_desk(recognised=False)
        self._people = {person.name: person for person in people}
        if self._lock:
            self._lock.door.interrupt()

    def handle(self, t: float, event: Event, input_at: float | None) -> list[Decision]:
        """`input_at` is when a key or the mouse was last touched, or None if that cannot be read."""
        self._decisions = []
        self._input_at = input_at
        self._pass_time(max(t, self._t))
        match event:
            case Observation():
                self._see(event)
            case CameraFault():
                self._camera_fault(event)
            case LockState():
                self._desktop(event)
            case SessionEvent():
                self._session(event)
            case Failure():
                self._failed(event)
            case Request():
                self._asked(event)
        self._follow_up()
        self._point_camera()
        return self._decisions

    # What it knows

    @property
    def locked(self) -> bool:
        return self._lock is not None and self._lock.confirmed

    @property
    def away(self) -> bool:
        """The machine is asleep, or another user has the screen."""
        return bool(self._away)

    @property
    def owner(self) -> str | None:
        """Who was at the open desk when it was last looked at."""
        return self._desk.owner if self._guarding else None

    @property
    def waits_for_input(self) -> bool:
        """Whether the next input would release or wake the camera, and so must be passed on at once."""
        if self._camera.on:
            return self._guarding and not self.settings.always_watch and not in_use(self._t, self._input_at)
        return self._door_open

    @property
    def status(self) -> Status:
        state, reason, until = State.GUARDING, None, None
        if self._lock and not self._lock.confirmed:
            state, reason = State.LOCK_FAILED if self._lock.failing else State.LOCKING, self._lock.reason
        elif self._lock:
            needed = self._password_needed()
            state, reason = State.PASSWORD_NEEDED if needed else State.LOCKED, needed or self._lock.reason
        elif not self._people:
            state = State.NOT_ENROLLED
        elif self._paused_until is not None:
            state, until = State.PAUSED, self._paused_until if math.isfinite(self._paused_until) else None
        elif countdown := self._desk.countdown:
            state, reason, until = State.COUNTDOWN, countdown.reason, round(countdown.ends, 1)
        elif self._camera.busy:
            state = State.CAMERA_BUSY
        elif not self._desk.recognised:
            state = State.BLIND
        return Status(state, reason, until, self._camera.on)

    @property
    def progress(self) -> Progress | None:
        return self._lock.door.progress if self._lock and self._door_open else None

    def next_tick(self) -> float:
        """When `handle` must be called if nothing happens before. Infinity if never."""
        t, lock = self._t, self._lock
        times = [self._paused_until or math.inf, lock.retry_at if lock else math.inf]
        if self._camera.on or self._petitions:
            times.append(t + TICK_S)
        elif self._guarding:
            times.append(self._camera.next_look(self._input_at))
            if self._camera.busy or not self._desk.recognised:
                times.append(self._desk.idle_deadline(self._input_at, busy=self._camera.busy))
        elif self._door_open and self._camera.busy:
            times.append(self._camera.next_look(self._input_at))
        if self._guarding and self._desk.countdown:
            times += [t + TICK_S, self._desk.countdown.ends]
        return min((when for when in times if when > t), default=math.inf)

    @property
    def _guarding(self) -> bool:
        return bool(self._people) and not (self._lock or self._away) and self._paused_until is None

    @property
    def _shut(self) -> bool:
        """Locked, or about to be."""
        return self._lock is not None and not self._lock.failing

    @property
    def _at_stake(self) -> bool:
        """Whether pausing or quitting now could leave open a desk that would otherwise lock."""
        no_way_to_lock = self._lock is not None and self._lock.failing and not self.has_locker
        return bool(self._people) and self._paused_until is None and not (self.locked or no_way_to_lock)

    @property
    def _door_open(self) -> bool:
        """Whether a face may unlock just now."""
        usable = self.locked and bool(self._people) and not self._away
        return usable and self._password_needed() is None

    def _password_needed(self) -> Reason | None:
        assert self._lock
        if (
            self.settings.unlock_mode is UnlockMode.OFF
            or not self.can_unlock
            or self._paused_until is not None
        ):
            return Reason.UNLOCK_OFF
        if self._lock.reason is Reason.STARTED_LOCKED:
            return Reason.STARTED_LOCKED
        if self.settings.unlock_mode is UnlockMode.CHALLENGE and not self.can_prompt:
            return Reason.CANNOT_PROMPT
        if self._t - self._lock.since >= LONGEST_LOCK_S:
            return Reason.LOCKED_TOO_LONG
        return self.counters.password_needed(self._t)

    # Events

    def _pass_time(self, t: float) -> None:
        watched_s, self._t = self._camera.watched_s(self._t, t), t
        if self._guarding and watched_s:
            self._desk.watched(t, watched_s)
        for petition in self._petitions:
            petition.watched_s += watched_s

    def _see(self, seen: Observation) -> None:
        if not self._camera.on or seen.t < self._camera.changed_at - STALE_S:
            return
        self._camera.got_picture(self._t)
        fresh = 0 <= self._t - seen.t <= STALE_S
        if self._guarding:
            self._desk.see(replace(seen, t=self._t))
            self._tie_camera(seen)
        elif lock := self._lock:
            lock.saw(self._t, seen)
            if self._door_open and fresh and seen.t >= lock.since and not lock.unlocking:
                self._try_door(lock, seen)
            else:
                lock.door.interrupt()
        if fresh and not seen.frozen and not self._shut:
            self._answer_petitions(seen)

    def _try_door(self, lock: Lock, seen: Observation) -> None:
        for decision in lock.door.see(seen, self._people, self.settings.unlock_mode, self._rng):
            if not self._door_open or lock.unlocking:
                break
            self._decisions.append(decision)
            if decision.act is Act.UNLOCK:
                lock.unlocking, lock.unlock_asked_at = True, self._t
            elif decision.reason is Reason.UNCERTAIN:
                self.counters = replace(self.counters, doubts=self.counters.doubts + 1)
            else:
                self.counters = replace(self.counters, failures=self.counters.failures + 1)

    def _tie_camera(self, seen: Observation) -> None:
        for face in seen.faces:
            person = self._people.get(face.match.person or "")
            if (
                seen.camera
                and person
                and person.camera is None
                and face.match.level is MatchLevel.STRONG_MATCH
            ):
                self._people[person.name] = replace(person, camera=seen.camera.id)
                self._decisions.append(
                    Decision(Act.TIE_CAMERA, Reason.SEEN, person.name, camera=seen.camera.id)
                )

    def _camera_fault(self, fault: CameraFault) -> None:
        countdown = self._desk.countdown if self._guarding else None
        self._camera.fault(self._t, fault, may_yield=not countdown or countdown.reason is Reason.IDLE)
        if self._lock:
            self._lock.door.interrupt()

    def _desktop(self, state: LockState) -> None:
        lock = self._lock
        if state is LockState.LOCKED:
            lock = self._lock = lock or Lock(self._t, Reason.ASKED, Door(must_leave=True), self._t)
            lock.took_effect()
        elif lock and lock.confirmed and state is LockState.UNKNOWN:
            lock.lost()
            self._decide(Act.LOCK, Reason.LOCKER_LOST)
        elif lock and lock.confirmed:
            self._lock = None
            by_face = lock.opened_by_us(self._t)
            self._open_desk(recognised=by_face)
            if by_face:
                self.counters = replace(self.counters, failures=0, doubts=0)
                if lock.lock_again:
                    self._begin_lock(lock.lock_again)
                return
            self.counters, self._password_at = Counters(password_at=self._t), self._t
            self._decide(Act.PASSWORD, Reason.PASSWORD)
            if self.settings.learn_looks and (lesson := lock.door.near_miss(self._t)):
                self._decisions.append(lesson)

    def _session(self, event: SessionEvent) -> None:
        if self._lock:
            self._lock.door.interrupt()
            self._lock.somebody_at = self._t
        if event is SessionEvent.SLEEPING and self._people:
            self._begin_lock(Reason.SLEEP)
        if event in (SessionEvent.SLEEPING, SessionEvent.INACTIVE):
            self._away.add(event)
        else:
            self._away.discard(
                SessionEvent.SLEEPING if event is SessionEvent.AWAKE else SessionEvent.INACTIVE
            )
            self._open_desk(recognised=self._desk.recognised)

    def _failed(self, failure: Failure) -> None:
        if (lock := self._lock) and failure is Failure.UNLOCK:
            lock.unlocking, lock.lock_again = False, None
        elif lock and not lock.confirmed:
            lock.failed(self._t)

    def _asked(self, request: Request) -> None:
        vouched = self._t - self._password_at <= RECENT_PASSWORD_S
        match request.ask:
            case Ask.LOCK | Ask.LOCK_UNTIL_PASSWORD:
                if request.ask is Ask.LOCK_UNTIL_PASSWORD:
                    self.counters = replace(self.counters, password_asked=True)
                self._begin_lock(Reason.ASKED)
            case Ask.RESUME:
                self._resume(Reason.ASKED)
            case Ask.PAUSE | Ask.QUIT if vouched or not self._at_stake:
                self._grant(request, Reason.PASSWORD if vouched else Reason.ASKED)
            case Ask.PROVE if vouched and not self._lock:
                self._grant(request, Reason.PASSWORD)
            case _:
                self._petitions.append(Petition(request, self._t))

    # Consequences

    def _decide(self, act: Act, reason: Reason, person: str | None = None) -> None:
        self._decisions.append(Decision(act, reason, person))

    def _open_desk(self, *, recognised: bool) -> None:
        self._desk = Desk(self._t, recognised=recognised)

    def _begin_lock(self, reason: Reason) -> None:
        if self._lock and self._lock.confirmed:
            self._lock.lock_again = reason if self._lock.unlocking else None
        else:
            door = Door(must_leave=reason in (Reason.ASKED, Reason.OWNER_NOT_SEEN))
            self._lock = self._lock or Lock(self._t, reason, door, self._t)
            self._decide(Act.LOCK, reason)

    def _resume(self, reason: Reason) -> None:
        if self._paused_until is not None:
            self._paused_until = None
            self._open_desk(recognised=self._desk.recognised)
            self._decide(Act.RESUME, reason)

    def _grant(self, request: Request, reason: Reason, person: str | None = None) -> None:
        if request.ask is Ask.PAUSE:
            self._paused_until = self._t + (request.seconds or math.inf)
            if not self.locked:
                self._lock = None
        self._decide(
            {Ask.PAUSE: Act.PAUSE, Ask.QUIT: Act.QUIT}.get(request.ask, Act.VERIFIED), reason, person
        )

    def _answer_petitions(self, seen: Observation) -> None:
        for petition in list(self._petitions):
            if name := petition.granted_by(seen, self._people):
                self._petitions.remove(petition)
                self._grant(petition.request, Reason.FACE, name)

    def _follow_up(self) -> None:
        t = self._t
        if self._paused_until is not None and t >= self._paused_until:
            self._resume(Reason.TIME_UP)
        hopeless = self._shut or self._away or self._camera.yielding(t) or not self._people
        for petition in list(self._petitions):
            if hopeless or petition.overdue(t):
                self._petitions.remove(petition)
                self._decide(
                    Act.NOT_VERIFIED, Reason.CAMERA_BUSY if self._camera.busy else Reason.OWNER_NOT_SEEN
                )
                if not petition.needs_life and not self._lock:
                    self._begin_lock(Reason.OWNER_NOT_SEEN)
        if self._guarding:
            for decision in self._desk.decide(t, self.settings, self._input_at, busy=self._camera.busy):
                if decision.act is Act.LOCK:
                    self._begin_lock(decision.reason)
                else:
                    self._decisions.append(decision)
        if lock := self._lock:
            self._follow_up_lock(lock)

    def _follow_up_lock(self, lock: Lock) -> None:
        if self._t >= lock.retry_at:
            lock.retry_at = math.inf
            if not lock.worth_retrying(self._t):
                self._lock = None
                self._open_desk(recognised=True)
                return
            self._decide(Act.LOCK, lock.reason)
        needed = self._password_needed() if lock.confirmed else None
        if needed and not lock.password_only and needed is not Reason.UNLOCK_OFF:
            self._decide(Act.PASSWORD_ONLY, needed)
        lock.password_only = needed

    def _point_camera(self) -> None:
        attention, reason = self._attention()
        on = attention is not Attention.OFF
        if on != self._camera.on:
            if on:
                self._desk.camera_started(
                    look=self._guarding and in_use(self._t, self._input_at) and self._released
                )
            self._camera.switch(self._t, on)
            self._decide(Act.CAMERA_ON if on else Act.CAMERA_OFF, reason)
        self._released = reason is Reason.INPUT
        self.attention = attention

    def _attention(self) -> tuple[Attention, Reason]:
        t, lock = self._t, self._lock
        if self._away or not self._people:
            return Attention.OFF, Reason.NOT_NEEDED
        if self._camera.yielding(t):
            return Attention.OFF, Reason.CAMERA_BUSY
        if any(petition.needs_life for petition in self._petitions):
            return Attention.UNLOCK, Reason.ASKED
        if lock and self._door_open:
            stirred_at = max(lock.somebody_at, t if self._input_at is None else self._input_at)
            return (
                (Attention.UNLOCK, Reason.WATCHING)
                if t - stirred_at < NOBODY_S
                else (Attention.OFF, Reason.ABSENT)
            )
        if lock and not lock.confirmed and (lock.failing or self._camera.on):
            return Attention.PRESENCE, Reason.WATCHING
        if not self._guarding:
            return Attention.OFF, Reason.NOT_NEEDED
        desk = self._desk
        wanted = self._camera.wanted_at_desk(
            t, self._input_at, satisfied=desk.satisfied(t), blind=not desk.recognised
        )
        starting = not self._camera.on and not self._released
        if wanted or starting or self._petitions or self.settings.always_watch:
            return Attention.LIFE if desk.wants_life(t) else Attention.PRESENCE, Reason.WATCHING
        return Attention.OFF, Reason.INPUT
