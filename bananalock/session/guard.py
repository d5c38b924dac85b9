"""BananaLock's rules as a pure state machine: events and a time in, decisions out."""

import math
from collections.abc import Sequence
from dataclasses import replace

from bananalock.auth.authenticator import OLDEST_PICTURE_S, Verdict
from bananalock.auth.counters import Counters
from bananalock.auth.people import Person
from bananalock.desktop.protocols import LockerReport, SessionEvent
from bananalock.perception.measurements import Attention, Observation
from bananalock.reasons import Reason
from bananalock.session.auto_lock import AutoLockPolicy
from bananalock.session.events import (
    Act,
    Ask,
    CameraEvent,
    CameraOpened,
    Cancel,
    Connected,
    Decision,
    Event,
    Failure,
    Proof,
    Request,
    Surroundings,
    WrongPassword,
)
from bananalock.session.guard_state import GuardState
from bananalock.session.lock import Opener, Phase
from bananalock.session.login_face import Login
from bananalock.session.template_updates import template_updates, update_awaits_life
from bananalock.session.unlock import UnlockPolicy

NOBODY_S = 600.0
"""After this long at a locked desk with nobody in view, the camera is off until the next input."""
GRANTED = {Ask.PAUSE: Act.PAUSE, Ask.QUIT: Act.QUIT}


class Guard(GuardState):
    def start_locked(self, reason: Reason) -> None:
        self._lock.confirm(self._t, reason)
        self._lock_began()

    def start_paused(self) -> None:
        self._pauses.begin(self._t, Request(Ask.PAUSE))

    def set_people(self, people: Sequence[Person], *, unreadable: bool = False) -> None:
        """`unreadable` means that faces are stored and cannot be opened."""
        if not self._enrolled:
            self._auto_lock = AutoLockPolicy(self._t, blind=True)
        self.authenticator.people = {person.name: person for person in people}
        self._faces_unreadable = unreadable
        self._unlock.interrupt()

    def handle(self, t: float, event: Event, input_at: float | None) -> list[Decision]:
        """`input_at` is when a key or the mouse was last touched, or None if that cannot be read."""
        self._decisions = []
        self._pass_time(max(t, self._t), input_at)
        match event:
            case Observation():
                self._see(event)
            case CameraEvent():
                self._camera_event(event)
            case Connected(devices):
                self.cameras.plugged(devices)
            case CameraOpened():
                self.cameras.opened(event)
                self._camera.shared = event.shared
            case Surroundings():
                self._pauses.note(self._t, event)
            case WrongPassword():
                self._unlock.visits.wrong_password(self._t)
                self._decide(Act.WRONG_PASSWORD, Reason.WRONG_PASSWORD)
            case LockerReport():
                self._locker_report(event)
            case SessionEvent():
                self._session_event(event)
            case Failure():
                self._failure(event)
            case Request():
                self._request(event)
            case Cancel(request):
                self._requests.refuse(self._t, request, Reason.CANCELLED)
        self._check_deadlines()
        self._switch_camera()
        return self._decisions

    # Events

    def _pass_time(self, t: float, input_at: float | None) -> None:
        watched_s, clock_s = self._camera.watched_s(self._t, t), 0.0 if self._camera.busy else t - self._t
        self._t, self._input_at = t, input_at
        self._camera.note_input(t, input_at)
        self._requests.watched(watched_s)
        self.cameras.watched(watched_s)
        if self._guarding:
            self._auto_lock.pass_time(t, clock_s, watched_s)
        self._auto_lock.note_activity(-math.inf if input_at is None else input_at)

    def _see(self, seen: Observation) -> None:
        t, lock = self._t, self._lock
        if not self._camera.on or seen.t < self._camera.changed_at - OLDEST_PICTURE_S:
            return
        if seen.camera and not self.cameras.expects(seen.camera):
            return
        self._camera.got_picture(t)
        self.cameras.see(seen, locked=lock.locked, proving=self._requests.needs_camera)
        usable = t - seen.t <= OLDEST_PICTURE_S and seen.t >= lock.since
        if self._guarding:
            self._login.see(seen, self._camera.opening_s)
            self._auto_lock.see(replace(seen, t=t))
            if self._auto_lock.check_passed:
                self._camera.found_user()
            self._decisions += template_updates(seen, self.authenticator)
        elif usable and lock.phase is Phase.LOCKED and self._face_unlock_allowed:
            self._decisions += self._unlock.see(t, seen, self.settings.unlock_mode, self.authenticator)
            if self._decisions and self._decisions[-1].act is Act.UNLOCK:
                lock.unlock()
                self._decisions += template_updates(seen, self.authenticator)
        elif usable and lock.may_give_up and self._unlock.owner_is_back(t, seen, self.authenticator):
            lock.give_up()
            self._auto_lock = AutoLockPolicy(t, blind=False)
        elif not (usable and lock.may_give_up):
            self._unlock.interrupt()
        if seen.camera and self.cameras.none_enrolled:
            self._requests.stop_checking(t, Reason.WRONG_CAMERA)
        self._requests.see(t, seen)

    def _camera_event(self, event: CameraEvent) -> None:
        desk, camera = self._auto_lock, self._camera
        if event is CameraEvent.OPENED_BY_OTHER:
            if camera.on and self.may_yield_camera:
                camera.opened_by_other(self._t)
            return
        self._unlock.interrupt()
        busy = event is CameraEvent.BUSY
        if not camera.on or (busy and self.cameras.passes_over_busy(locked=self._lock.locked)):
            return
        if busy and self._countdown_allows_yield:
            camera.found_busy(self._t)
            self._requests.stop_checking(self._t, Reason.CAMERA_BUSY)
        elif busy or not self.cameras.passes_over_broken():
            camera.got_picture(self._t)
            desk.camera_broke()
            self._requests.camera_broke(self._t)

    def _locker_report(self, report: LockerReport) -> None:
        lock = self._lock
        if report in (LockerReport.LOCKED, LockerReport.FOUND_LOCKED):
            was_open = lock.phase is Phase.OPEN
            lock.confirm(self._t, Reason.ASKED if report is LockerReport.LOCKED else Reason.STARTED_LOCKED)
            if was_open:
                self._lock_began()
        elif lock.locked and report is LockerReport.LOST:
            lock.lost()
            self._unlock.interrupt()
            self._decide(Act.LOCK, Reason.LOCKER_LOST)
        elif lock.locked:
            self._opened(lock.opened(report))

    def _opened(self, opener: Opener) -> None:
        by_password = opener is Opener.PASSWORD
        still_blind = opener is Opener.UNKNOWN and self._auto_lock.blind
        self._auto_lock = AutoLockPolicy(
            self._t, blind=by_password or still_blind or not self.authenticator.people
        )
        if by_password:
            self.authenticator.counters, self._login = (
                Counters(password_at=self._t),
                Login(self._t, by_password=True),
            )
            self._decide(Act.PASSWORD, Reason.PASSWORD)
            if self.settings.learn_looks and (lesson := self._unlock.lesson(self._t)):
                self._decisions.append(lesson)
            if why := self._unlock.cues.why_password(self._t, camera_busy=self._camera.busy):
                self._decide(Act.WHY_PASSWORD, why)
        elif opener is Opener.UNKNOWN:
            self._decide(Act.OPENED, Reason.UNKNOWN_CAUSE)
        self._decisions += self._unlock.visits.report(self._t, by_owner=opener is not Opener.UNKNOWN)
        self._requests.lock_ended(by_password=by_password)
        if self._lock.lock_again:
            self._lock_now(self._lock.lock_again)

    def _session_event(self, event: SessionEvent) -> None:
        self._unlock.interrupt()
        self._unlock.somebody_at, self._unlock.must_leave = self._t, False
        if event in (SessionEvent.SLEEPING, SessionEvent.INACTIVE):
            self._away.add(event)
            if self._enrolled:
                self._lock_now(Reason.SLEEP if event is SessionEvent.SLEEPING else Reason.SWITCHED)
        else:
            self._away.discard(
                SessionEvent.SLEEPING if event is SessionEvent.AWAKE else SessionEvent.INACTIVE
            )

    def _failure(self, failure: Failure) -> None:
        if failure is Failure.LOCK:
            self._lock.lock_failed(self._t)
        elif failure is Failure.UNLOCK:
            self._lock.unlock_failed()
        elif self._enrolled:
            self._lock_now(Reason.CRASH)

    def _request(self, request: Request) -> None:
        if request.ask in (Ask.LOCK, Ask.LOCK_UNTIL_PASSWORD):
            self._lock_now(Reason.ASKED, until_password=request.ask is Ask.LOCK_UNTIL_PASSWORD)
        elif request.ask is Ask.RESUME:
            self._auto_lock.note_activity(self._t)
            self._end_pauses([Ask.PAUSE, Ask.ENROL], Reason.ASKED)
        elif request.ask is Ask.RETRY_CAMERA:
            self._camera.retry_at = self._t
        elif request.ask is Ask.END_ENROLMENT:
            self._end_pauses([Ask.ENROL], Reason.ASKED)
            self._camera.retry_now(self._t)  # `enroll` may have had the camera
        elif not self._enrolled:  # there is nobody to prove, and nothing to protect
            self._answer(request, Verdict(request.ask is not Ask.VERIFY, Reason.ASKED))
        elif request.proof is Proof.PASSWORD:
            self.authenticator.counters = replace(self.authenticator.counters, failures=0, doubts=0)
            self._answer(request, Verdict(True, Reason.PASSWORD))
        elif request.proof is Proof.WRONG_PASSWORD:
            self._answer(request, Verdict(False, Reason.WRONG_PASSWORD))
        elif request.proof is Proof.LOCK:
            self._requests.await_password(self._t, request)
            self._lock_now(Reason.ASKED, until_password=True)
        else:
            self._requests.check_face(self._t, request)
            self._camera.retry_now(self._t)

    # Consequences

    def _decide(self, act: Act, reason: Reason) -> None:
        self._decisions.append(Decision(act, reason))

    def _lock_now(self, reason: Reason, *, until_password: bool = False) -> None:
        if until_password:
            self.authenticator.counters = replace(self.authenticator.counters, password_asked=True)
        was_open = self._lock.phase is Phase.OPEN
        if self._lock.request(self._t, reason):
            self._decide(Act.LOCK, reason)
        if was_open:
            self._lock_began()

    def _lock_began(self) -> None:
        self._login = Login()
        self._pauses.end([Ask.ENROL])
        self._unlock = UnlockPolicy(self._t, self._rng, self._lock.reason)

    def _answer(self, request: Request, verdict: Verdict) -> None:
        if verdict.accepted and request.ask in (Ask.PAUSE, Ask.ENROL) and self._enrolled:
            self._pauses.begin(self._t, request)
            if self._lock.phase is Phase.FAILED:
                self._lock.give_up()
        act = GRANTED.get(request.ask, Act.VERIFIED) if verdict.accepted else Act.NOT_VERIFIED
        self._decisions.append(Decision(act, verdict.reason, verdict.person, request=request))

    def _end_pauses(self, kinds: Sequence[Ask], reason: Reason) -> None:
        was_paused = bool(self._pauses)
        self._pauses.end(kinds)
        if was_paused and not self._pauses:
            self._resume(reason)

    def _resume(self, reason: Reason) -> None:
        self._auto_lock = AutoLockPolicy(self._t, blind=self._auto_lock.blind)
        self._decide(Act.RESUME, reason)

    def _follow_surroundings(self) -> None:
        earlier, self._exemption = self._exemption, self._pauses.exemption(self._t, self.settings)
        if self._exemption and not earlier:
            self._decide(Act.PAUSE, self._exemption)
        elif earlier and not self._exemption:
            self._resume(Reason.WATCHING)

    def _check_deadlines(self) -> None:
        t, lock = self._t, self._lock
        self._end_pauses(self._pauses.over(t), Reason.TIME_UP)
        self._follow_surroundings()
        self.cameras.configure(self.settings.camera, self.authenticator.people.values())
        self._camera.opening_s = self._auto_lock.opening_s = self.cameras.opening_s
        if self._guarding:
            readable = self._input_at is not None
            in_call = self._camera.shared or self._pauses.surroundings(t).camera_in_use
            film = self._screen_kept_awake and not in_call  # a call keeps it awake too
            for decision in self._auto_lock.decide(
                t, self.settings, busy=self._camera.busy, input_readable=readable, film=film
            ):
                if decision.act is Act.LOCK:
                    self._lock_now(decision.reason)
                else:
                    self._decisions.append(decision)
        if lock.take_retry(t):
            self._decide(Act.LOCK, lock.reason)
        if reason := self._why_no_face_check():
            self._requests.stop_checking(t, reason)
        self._requests.expire(t, self._camera.opening_s)
        needed = self.password_needed if lock.locked else None
        if needed and not self._password_reason_told and needed is not Reason.UNLOCK_OFF:
            self._decide(Act.PASSWORD_ONLY, needed)
        self._password_reason_told = needed
        if lock.locked and not self._away:
            self._decisions += self._unlock.cues.password_needed(needed, self._input_at)

    def _why_no_face_check(self) -> Reason | None:
        if self._away or self._lock.phase not in (Phase.OPEN, Phase.FAILED):
            return Reason.LOCKED
        if not self.authenticator.people:
            return Reason.OWNER_NOT_SEEN
        if self.models_missing:
            return Reason.MODELS_MISSING
        return Reason.TOO_MANY_ATTEMPTS if self.authenticator.counters.exhausted else None

    def _switch_camera(self) -> None:
        attention, reason = self._wanted_attention()
        on = attention is not Attention.OFF
        if on != self._camera.on:
            if on:
                self._auto_lock.camera_started(
                    presence_check=self._off_for_input and self._camera.in_use(self._t)
                )
                self.cameras.restart()
            self._camera.switch(self._t, on)
            self._decide(Act.CAMERA_ON if on else Act.CAMERA_OFF, reason)
        elif self.cameras.update(locked=self._lock.locked) and on:
            self._camera.switch(self._t, on)
            self._auto_lock.camera_changed()
            self._unlock.interrupt()
        self._camera.opening_s = self.cameras.opening_s
        self.attention, self._off_for_input = attention, reason is Reason.INPUT

    def _wanted_attention(self) -> tuple[Attention, Reason]:
        t, desk, camera = self._t, self._auto_lock, self._camera
        if self._away or not self.authenticator.people:
            return Attention.OFF, Reason.NOT_NEEDED
        if camera.yielding(t):
            return Attention.OFF, Reason.CAMERA_BUSY
        if self._requests.needs_camera:
            return Attention.UNLOCK, Reason.ASKED
        if self._face_unlock_allowed:
            active_at = max(self._unlock.somebody_at, t if self._input_at is None else self._input_at)
            return (
                (Attention.UNLOCK, Reason.WATCHING)
                if t - active_at < NOBODY_S
                else (Attention.OFF, Reason.ABSENT)
            )
        if self._lock.may_give_up:
            return Attention.UNLOCK, Reason.WATCHING
        if self._lock.phase is Phase.LOCKING and camera.on:
            return Attention.PRESENCE, Reason.WATCHING
        if not self._guarding:
            return Attention.OFF, Reason.NOT_NEEDED
        starting = not camera.on and not self._off_for_input
        needed = (
            starting
            or self.settings.always_watch
            or self._login.searching(t, camera.opening_s)
            or desk.watch_within_s <= 0
        )
        if needed or camera.wanted_at_desk(t, check_passed=desk.check_passed, blind=desk.blind):
            seek_life = desk.wants_life or update_awaits_life(desk.seen, self.authenticator.people)
            return Attention.LIFE if seek_life else Attention.PRESENCE, Reason.WATCHING
        return Attention.OFF, Reason.INPUT
