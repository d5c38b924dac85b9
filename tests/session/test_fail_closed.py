"""Whatever happens, in whatever order: the desk locks in time, and nothing is granted without proof."""

import math
from collections import Counter
from dataclasses import replace
from random import Random

from bananalock.auth.people import Role
from bananalock.camera.device import Device
from bananalock.desktop.protocols import LockerReport, SessionEvent
from bananalock.perception.measurements import Attention, MatchLevel, Observation, Place, SeatState
from bananalock.perception.steps import Step
from bananalock.reasons import Reason
from bananalock.session.auto_lock import COUNTDOWN_S, LONGEST_OPEN_S, NO_LIFE_S
from bananalock.session.events import (
    Act,
    Ask,
    CameraEvent,
    Cancel,
    Connected,
    Failure,
    Proof,
    Request,
    Surroundings,
    WrongPassword,
)
from bananalock.session.lock import LONGEST_RETRY_S
from bananalock.session.pauses import ENROLMENT_S
from bananalock.session.status import LOCK_STATES, LOCKED_STATES, State
from bananalock.settings.schema import UnlockMode
from tests.session.bench import ANN, Bench, face

DAYS = 200
EPISODES = 40
FRAME_S = 0.5
SLACK_S = 2 * FRAME_S
PEOPLE = ANN, replace(ANN, name="Guest", role=Role.PRESENCE)
NEEDS_PROOF = (Ask.PAUSE, Ask.QUIT, Ask.VERIFY, Ask.CHANGE, Ask.ENROL)

VIEWS = [
    {},
    {"faces": (face(blinked=True, lips_moved=True),)},
    {"faces": (face(blinked=True, lips_moved=True),)},
    {"faces": (face(blinked=True),), "frozen": True},
    {"faces": (face(),)},
    {"faces": (face(place=Place.SCENERY, animate=False),)},
    {"faces": (face(MatchLevel.WEAK_MATCH, blinked=True),)},
    {"faces": (face(person="Guest", track=4, blinked=True),)},
    {"faces": (face(MatchLevel.STRANGER, track=2, blinked=True, lips_moved=True),)},
    {"faces": (face(MatchLevel.STRANGER, track=2, blinked=True), face())},
    {"faces": (face(MatchLevel.UNCERTAIN, track=3, step=Step.EYES_SHUT),)},
    {"faces": (face(MatchLevel.UNJUDGED, track=3),)},
    {"seat": SeatState.OCCUPIED},
    {"seat": SeatState.STILL},
    "flashed photo",
    CameraEvent.BUSY,
    CameraEvent.BUSY,
    CameraEvent.BROKEN,
    CameraEvent.OPENED_BY_OTHER,
    {"faces": (face(MatchLevel.STRANGER, track=2),)},
    None,
]
EVENTS = [
    *SessionEvent,
    SessionEvent.AWAKE,
    SessionEvent.ACTIVE,
    Failure.CRASH,
    *LockerReport,
    WrongPassword(),
]
CAMERAS = [Device(f"usb:{n}@1", "Webcam", f"/dev/video{n}", False) for n in range(3)]
FILM = Surroundings(screen_kept_awake=True, on_mains=True, networks=frozenset({"Home"}))


def can_see(status):
    """Otherwise input alone keeps the desk open."""
    idle = status.reason in (Reason.IDLE, Reason.INPUT_UNREADABLE)
    return status.state not in (State.BLIND, State.CAMERA_BUSY) and not idle


class Day:
    """A seeded run. The guard is called only for an event or at its own `next_tick`, as in the app."""

    def __init__(self, seed, reached):
        self.rng, self.reached = Random(seed), reached
        mode = self.rng.choice([UnlockMode.GESTURE, UnlockMode.HANDS_FREE, UnlockMode.HANDS_FREE])
        self.bench = Bench(people=PEOPLE, obeys=False, unlock_mode=mode)
        self.guard = self.bench.guard
        self.status = self.guard.status
        """Read once for each event, since working it out is a large part of a day's time."""
        self.input_at = self.rng.choice([-math.inf] * 4 + [None])
        self.locker_works = True
        self.requests = []
        self.pause_ends = {}
        self.active_at = self.life_at = self.lock_asked_at = 0.0

    def live(self):
        rng = self.rng
        for _ in range(EPISODES):
            self.locker_works = rng.random() < 0.85
            if self.status.state in LOCKED_STATES and rng.random() < 0.7:
                self.tell(rng.choice([LockerReport.UNLOCKED] * 3 + [LockerReport.DISMISSED]))
            elif self.status.state is State.PAUSED and rng.random() < 0.6:
                self.tell(Request(Ask.RESUME))
            for _ in range(rng.choice([0, 1, 1, 2])):
                self.tell(self.random_event())
            self.episode(
                rng.choice(VIEWS), rng.choice([1, 3, 3, 15, 15, 140, 700]), typing=rng.random() < 0.3
            )

    def random_event(self):
        rng = self.rng
        if rng.random() < 0.4:
            return rng.choice(EVENTS)
        if self.requests and rng.random() < 0.1:
            return Cancel(rng.choice(self.requests))
        proof = rng.choice([Proof.FACE] * 5 + list(Proof))
        self.requests.append(Request(rng.choice(list(Ask)), rng.choice([None, 20.0]), proof))
        return self.requests[-1]

    def episode(self, view, seconds, typing):
        bench, ends = self.bench, self.bench.t + seconds
        film, loose_plug = self.rng.random() < 0.2, self.rng.random() < 0.15
        while bench.t < ends and not (self.status.state in LOCKED_STATES and ends - bench.t > 30):
            watching = self.guard.attention is not Attention.OFF and view is not None
            bench.t = min(self.guard.next_tick(), bench.t + FRAME_S if watching or typing else ends, ends)
            if typing and self.input_at is not None:
                self.input_at = self.active_at = bench.t
            if film and self.guard.film_matters:
                self.tell(FILM)
            if loose_plug and self.rng.random() < 0.1:
                self.tell(Connected(tuple(self.rng.sample(CAMERAS, self.rng.randrange(4)))))
            shown = view
            if view == "flashed photo":
                shown = {"faces": (face(),)} if bench.t % 100 < 1 else {"seat": SeatState.OCCUPIED}
            if watching and isinstance(shown, dict):
                shown = Observation(bench.t, **shown | {"faces": bench.as_matched(shown.get("faces", ()))})
            self.tell(shown if watching else None)

    def tell(self, event):
        t, before = self.bench.t, self.status
        self.check_deadlines(t, before)
        exhausted = self.guard.authenticator.counters.exhausted
        decisions = self.guard.handle(t, event, self.input_at)
        after = self.status = self.guard.status
        self.note_presence(t, event, before)
        for decision in decisions:
            self.check_proof(t, decision, event, exhausted)
        self.reached[after.state] += 1
        self.reached["countdown in a film"] += after.discreet
        self.reached["another camera"] += before.camera not in (None, after.camera)
        for decision in decisions:
            self.reached[decision.act, decision.reason] += 1
            if decision.act is Act.LOCK:
                self.lock_asked_at = t
                self.tell(LockerReport.LOCKED if self.locker_works else Failure.LOCK)
            elif decision.act is Act.UNLOCK:
                self.tell(LockerReport.UNLOCKED if self.locker_works else Failure.UNLOCK)

    def note_presence(self, t, event, before):
        faces = event.faces if isinstance(event, Observation) and not event.frozen else ()
        alive = any(face.is_user and face.signs.alive for face in faces)
        if alive or before.state in (*LOCK_STATES, State.PAUSED):
            self.active_at = self.life_at = t
        if isinstance(event, Request) and event.ask is Ask.RESUME:
            self.active_at = t
        if not can_see(before):
            self.life_at = t

    def check_deadlines(self, t, status):
        if status.state is State.PAUSED:
            assert t <= max(self.pause_ends.values()) + SLACK_S
        elif status.state is State.LOCK_FAILED:
            assert t - self.lock_asked_at <= LONGEST_RETRY_S + SLACK_S
        elif status.state not in LOCK_STATES:
            assert t - self.active_at <= LONGEST_OPEN_S + SLACK_S
            assert not can_see(status) or t - self.life_at <= NO_LIFE_S + COUNTDOWN_S + SLACK_S
            self.reached["open to the last second"] += t - self.active_at > LONGEST_OPEN_S - 1
            self.reached["lifeless to the last second"] += (
                can_see(status) and t - self.life_at > NO_LIFE_S + 2
            )

    def check_proof(self, t, decision, event, exhausted):
        if decision.act not in (Act.PAUSE, Act.QUIT, Act.VERIFIED, Act.UNLOCK):
            return
        request = decision.request
        if decision.reason is Reason.PASSWORD:
            typed_now = event is request and request.proof is Proof.PASSWORD
            assert typed_now or (request.proof is Proof.LOCK and event is LockerReport.UNLOCKED)
            self.reached["granted by", request.proof] += 1
        else:
            (owner,) = (face for face in event.faces if face.match.level is MatchLevel.STRONG_MATCH)
            assert (owner.match.person, decision.person, owner.at_desk) == ("Ann", "Ann", True)
            assert not event.frozen and not exhausted
            assert owner.signs.alive or request.ask in (Ask.PAUSE, Ask.QUIT) or t - self.life_at <= 10
        if request:
            assert request.ask in NEEDS_PROOF
            self.requests.remove(request)  # which fails if it is granted twice
            self.reached["granted", request.ask] += 1
            if request.ask in (Ask.PAUSE, Ask.ENROL):
                self.pause_ends[request.ask] = t + (
                    ENROLMENT_S if request.ask is Ask.ENROL else request.seconds or math.inf
                )


def test_the_desk_locks_in_time_and_nothing_is_granted_without_proof():
    """The days assert both as they run. The rest makes sure that they went everywhere that matters."""
    reached = Counter()
    for seed in range(DAYS):
        Day(seed, reached).live()
    lock_reasons = (
        *(Reason.ABSENT, Reason.STRANGER, Reason.UNRECOGNISED, Reason.NO_LIFE, Reason.IDLE),
        *(Reason.INPUT_UNREADABLE, Reason.SLEEP, Reason.SWITCHED, Reason.CRASH, Reason.LOCKER_LOST),
    )
    refusals = (
        *(Reason.STRANGER, Reason.UNCERTAIN, Reason.NO_LIFE, Reason.NOT_ALLOWED, Reason.OWNER_NOT_SEEN),
        *(Reason.CAMERA_BUSY, Reason.TOO_MANY_ATTEMPTS, Reason.LOCKED, Reason.WRONG_PASSWORD),
    )
    wanted = [
        *(state for state in State if state not in (State.STARTING, State.NOT_ENROLLED, State.FAULT)),
        *((Act.LOCK, reason) for reason in lock_reasons),
        *((Act.NOT_VERIFIED, reason) for reason in refusals),
        *(("granted", ask) for ask in NEEDS_PROOF),
        ("granted by", Proof.PASSWORD),
        ("granted by", Proof.LOCK),
        (Act.VERIFIED, Reason.FACE),
        (Act.UNLOCK, Reason.HANDS_FREE),
        (Act.OPENED, Reason.UNKNOWN_CAUSE),
        "countdown in a film",
        "another camera",
        "open to the last second",
        "lifeless to the last second",
    ]
    assert {key: reached[key] for key in wanted if reached[key] < 3} == {}
