"""What perception needs to know about identity, in order to spend its time on the right faces."""

from typing import Protocol, Self

from bananalock.camera.device import Device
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

    def live(self, camera: Device | None) -> bool | None:
        """None where the spoof check does not apply to this person on that camera."""

    def wants_live_score(self, camera: Device | None) -> bool: ...

    def add_live_score(self, t: float, score: float, light: float) -> None: ...

    @property
    def live_score(self) -> float | None: ...

    def succeed(self, earlier: Self) -> None:
        """For a track that begins where `earlier` has just ended. A fake stays a fake."""

    def resume(self, earlier: Self, camera: Device | None) -> bool:
        """Takes over the pictures of an earlier track, if this one's are real and strongly match them."""

    def confirms(self, embedding: Embedding) -> bool:
        """Whether this one picture is, by itself, at least a weak match for the person matched so far."""

    def add(self, embedding: Embedding, quality: float, turned: bool = False) -> bool:
        """Returns whether `match` now takes this picture into account."""
