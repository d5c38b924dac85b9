"""The app's engine on a recording, with a pretend desktop that always does as it is told."""

import math
from collections.abc import Callable, Sequence

from bananalock.auth.counters import Counters
from bananalock.auth.people import Person
from bananalock.camera.recording import Recording
from bananalock.desktop.protocols import LockerReport
from bananalock.models.active import extra
from bananalock.perception.measurements import Attention
from bananalock.reasons import Reason
from bananalock.runtime import loop
from bananalock.runtime.recogniser import Recogniser
from bananalock.session.events import Act, Decision, Event
from bananalock.session.guard import Guard
from bananalock.settings.schema import Settings

Span = tuple[float, float]
UNREPORTED = (Act.UPGRADE, Act.CUE, Act.REPORT)
"""Nothing is stored, and nobody is there to be told."""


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
        self.guard.has_extra_models = extra() is not None
        if locked:
            self.guard.start_locked(Reason.ABSENT)
        self.analyser = Recogniser(people, settings)
        self.decisions: list[tuple[float, Decision]] = []
        self._recording = recording
        self._typing = typing
        self._t = 0.0
        self._report: LockerReport | None = None
        self._after_step: Callable[[float, list[Decision]], None] = lambda t, decisions: None

    def run(
        self, after_step: Callable[[float, list[Decision]], None] | None = None
    ) -> list[tuple[float, Decision]]:
        self._after_step = after_step or self._after_step
        loop.run(self.guard, self, 0.0)
        return self.decisions

    def input_at(self, t: float) -> float:
        return max((min(t, end) for start, end in self._typing if start <= t), default=-math.inf)

    def carry_out(self, t: float, decisions: list[Decision]) -> None:
        # The camera is on from the start, which is not news.
        decisions = [decision for decision in decisions if t > 0 or decision.act is not Act.CAMERA_ON]
        decisions = [decision for decision in decisions if decision.act not in UNREPORTED]
        for decision in decisions:
            self.decisions.append((t, decision))
            if decision.act in (Act.LOCK, Act.UNLOCK):
                self._report = LockerReport.LOCKED if decision.act is Act.LOCK else LockerReport.UNLOCKED
        self._after_step(t, decisions)

    def wait(self, until: float) -> tuple[float, Event]:
        if report := self._report:
            self._report = None
            return self._t, report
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
            self.analyser.set_login_face(self.guard.login_face)
            if frame and (seen := self.analyser.observe(frame, self.guard.attention)):
                self._t = seen.t
                return seen.t, seen
