"""What perception needs to know about identity, in order to spend its time on the right faces."""

from typing import Protocol

from bananalock.perception.measurements import Embedding, Match
from bananalock.perception.steps import Calibration, Step


class TrackIdentity(Protocol):
    match: Match
    embedding: Embedding | None
    doubts: int

    @property
    def promising(self) -> bool: ...

    @property
    def gesture(self) -> tuple[Step, ...]: ...

    @property
    def calibration(self) -> Calibration | None: ...

    def add(self, embedding: Embedding, quality: float, distorted: bool = False) -> Match: ...
