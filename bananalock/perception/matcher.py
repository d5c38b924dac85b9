"""What perception needs to know about identity, in order to spend its time on the right faces."""

from typing import Protocol

from bananalock.perception.measurements import Embedding, Match
from bananalock.perception.steps import Calibration, Step


class TrackIdentity(Protocol):
    """Who one track is, from the pictures that it has been given. `auth` implements it."""

    match: Match
    embedding: Embedding | None
    """The average of its recent pictures."""
    latest_distance: float
    """From the latest picture to the nearest known face."""
    was_known: bool
    """Whether the track has been a known face at any time."""

    @property
    def promising(self) -> bool:
        """Whether the latest usable picture was near a known face."""

    @property
    def differs(self) -> bool:
        """Whether its recent pictures are at a stranger's distance, whoever it was before."""

    @property
    def gesture(self) -> tuple[Step, ...]: ...

    @property
    def calibration(self) -> Calibration | None: ...

    def confirms(self, embedding: Embedding) -> bool:
        """Whether this one picture is, by itself, at least a weak match for the person matched so far."""

    def add(self, embedding: Embedding, quality: float, turned: bool = False) -> bool:
        """Returns whether `match` now takes this picture into account."""
