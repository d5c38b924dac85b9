"""A guard on a clock of its own, fed sightings as perception would make them."""

import math
from dataclasses import replace
from random import Random

import numpy as np

from bananalock.auth.counters import Counters
from bananalock.auth.people import Person, Template
from bananalock.desktop.protocols import LockerReport
from bananalock.perception.measurements import (
    Attention,
    Match,
    MatchLevel,
    Observation,
    Place,
    Sighting,
)
from bananalock.perception.steps import DEFAULT_GESTURE, Signs
from bananalock.reasons import Reason
from bananalock.session.events import Act, Request
from bananalock.session.guard import Guard
from bananalock.session.guard_state import LockerAbilities
from bananalock.settings.schema import DEFAULTS

FRAME_S = 0.1
ANN = Person("Ann", (Template("", np.zeros((1, 128), np.float32), 0.0),))


def face(
    level=MatchLevel.STRONG_MATCH,
    person="Ann",
    track=1,
    *,
    checked=True,
    place=Place.DESK,
    animate=True,
    travelled=False,
    **signs,
):
    match = Match(level, person if level.enrolled else None, 0.2)
    embedding = (
        None if level in (MatchLevel.STRONG_MATCH, MatchLevel.UNJUDGED) else np.ones((1, 128), np.float32)
    )
    return Sighting(
        track, match, checked, place, animate, travelled, Signs(**{"unbroken": True} | signs), embedding
    )


OWNER = face(blinked=True)
PHOTO = face()
STRANGER = face(MatchLevel.STRANGER, track=2)


class Bench:
    def __init__(self, *, locked=False, people=(ANN,), counters=None, obeys=True, seed=0, **settings):
        self.t = 0.0
        counters = counters or Counters(password_at=0.0)
        self.guard = Guard(0.0, replace(DEFAULTS, **settings), people, counters, rng=Random(seed))
        self.guard.locker = LockerAbilities(can_prompt=True)
        if locked:
            self.guard.start_locked(Reason.ABSENT)
        self.input_at = -math.inf
        self.obeys = obeys
        self.camera = None
        self.camera_s = 0.0
        self.log = []
        self.tell(None)

    def tell(self, event):
        decisions = self.guard.handle(self.t, event, self.input_at)
        self.log += [(self.t, decision) for decision in decisions]
        for decision in decisions:
            if self.obeys and decision.act in (Act.LOCK, Act.UNLOCK):
                self.tell(LockerReport.LOCKED if decision.act is Act.LOCK else LockerReport.UNLOCKED)
        return self

    def show(self, seconds, *faces, typing=False, pictures=True, **observed):
        """As the loop does, it tells the guard nothing while the camera is off until it asks for a tick."""
        due = self.guard.next_tick()
        for _ in range(max(1, round(seconds / FRAME_S))):
            self.t = round(self.t + FRAME_S, 6)
            if typing:
                self.input_at = self.t
            if self.watching and pictures:
                self.camera_s += FRAME_S
                self.tell(Observation(self.t, self.as_matched(faces), camera=self.camera, **observed))
            elif self.t >= due or (typing and self.guard.waits_for_input):
                self.tell(None)
            else:
                continue
            due = self.guard.next_tick()
        return self

    def as_matched(self, faces):
        """Tracks stand for people here: the one that was taken for the login face is then matched to it."""
        login = self.guard.login_face
        return tuple(
            replace(face, match=Match(MatchLevel.LOGIN_FACE))
            if login and face.track == login.track and not face.match.level.enrolled
            else face
            for face in faces
        )

    def ask(self, ask, *arguments, **options):
        return self.tell(Request(ask, *arguments, **options))

    def skip(self, seconds):
        self.t += seconds
        return self.tell(None)

    def perform(self, steps=DEFAULT_GESTURE, *beside, **who):
        self.show(0.5, face(**who), *beside)
        for step in steps:
            self.show(0.4, face(holding=frozenset({step}), **who), *beside)
            self.show(0.1, face(holding=frozenset({step}), held=frozenset({step}), **who), *beside)
            self.show(0, face(step=step, **who), *beside)
            self.show(0.3, face(**who), *beside)
        return self

    def password(self):
        return self.tell(LockerReport.UNLOCKED)

    @property
    def watching(self):
        return self.guard.attention is not Attention.OFF

    def times(self, act):
        return [t for t, decision in self.log if decision.act is act]

    def reasons(self, act):
        return [decision.reason for _, decision in self.log if decision.act is act]
