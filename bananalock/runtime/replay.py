"""The app's engine on a recording, with a pretend desktop that always does as it is told."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from bananalock.auth.counters import Counters
from bananalock.auth.evidence import Evidence
from bananalock.auth.matching import Gallery
from bananalock.auth.people import Person
from bananalock.camera.recording import Recording
from bananalock.desktop.protocols import LockState
from bananalock.perception.analyser import FrameAnalyser
from bananalock.perception.measurements import Attention
from bananalock.reasons import Reason
from bananalock.runtime import loop
from bananalock.session.events import Act, Decision, Event
from bananalock.session.guard import Guard
from bananalock.settings.schema import Settings

Span = tuple[float, float]


class Replay:
    def __init__(
        self,
        recording: Recording,
        people: Sequence[Person],
        settings: Settings,
        *,
        locked: bool = False,
        typing: Sequence[Span] = (),
    ) -> None:
        self.guard = Guard(0.0, settings, people, Counters(password_at=0.0))
        if locked:
            self.guard.start_locked(Reason.ABSENT)
        self.analyser = FrameAnalyser(partial(Evidence, Gallery(people, settings.match_threshold)), settings)
        self.decisions: list[tuple[float, Decision]] = []
        self._recording = recording
        self._typing = typing
        self._t = 0.0
        self._lock_state: LockState | None = None
        self._after_step: Callable[[float, list[Decision]], None] = lambda t, decisions: None

    def run(
        self, after_step: Callable[[float, list[Decision]], None] | None = None
    ) -> list[tuple[float, Decision]]:
        self._after_step = after_step or self._after_step
        loop.run(self.guard, self, 0.0)
        return self.decisions

    def input_at(self, t: float) -> float:
        return max((min(t, end) for start, end in self._typing if start <= t), default=-math.inf)

    def carry_out(self, t: float, attention: Attention, decisions: list[Decision]) -> None:
        # The camera is on from the start, which is not news.
        decisions = [decision for decision in decisions if t > 0 or decision.act is not Act.CAMERA_ON]
        for decision in decisions:
            self.decisions.append((t, decision))
            if decision.act in (Act.LOCK, Act.UNLOCK):
                self._lock_state = LockState.LOCKED if decision.act is Act.LOCK else LockState.UNLOCKED
        self._after_step(t, decisions)

    def wait(self, until: float) -> tuple[float, Event]:
        if state := self._lock_state:
            self._lock_state = None
            return self._t, state
        until = min([until, *(start for start, _ in self._typing if start > self._t)])
        while True:
            off = self.guard.attention is Attention.OFF
            t = self._recording.skip_to(until if off else min(until, max(self._t, self.analyser.next_due)))
            if t is None:
                raise loop.Finished
            if off or t > until or t < self.analyser.next_due:
                self._t = until
                return until, None
            frame = self._recording.read(t)
            if frame and (seen := self.analyser.observe(frame, self.guard.attention)):
                self._t = seen.t
                return seen.t, seen
