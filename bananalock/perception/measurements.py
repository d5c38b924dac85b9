"""What perception is asked for, and what it reports. It imports no vision library."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

import numpy as np
from numpy.typing import NDArray

from bananalock.camera.device import Device
from bananalock.perception.steps import Signs

Embedding = NDArray[np.float32]
"""A unit vector. The nearer two are, the more alike the faces."""

CHECKS_TO_JUDGE = 3
"""A track is given a match level once this many of its pictures have been compared."""
STRANGER_DISTANCE = 0.40


class MatchLevel(StrEnum):
    STRONG_MATCH = "confirmed"
    """Sure enough to unlock."""
    WEAK_MATCH = "recognised"
    """Sure enough not to lock."""
    UNCERTAIN = "uncertain"
    STRANGER = "unknown"
    UNJUDGED = "unseen"
    """Not yet seen well enough to say."""

    @property
    def enrolled(self) -> bool:
        return self in (MatchLevel.STRONG_MATCH, MatchLevel.WEAK_MATCH)


@dataclass(frozen=True)
class Match:
    level: MatchLevel = MatchLevel.UNJUDGED
    person: str | None = None
    """Named only when the verdict is `enrolled`."""
    distance: float | None = None


class Attention(Enum):
    """What the guard wants of the camera."""

    OFF = auto()
    PRESENCE = auto()
    """Who is there, a few times a second."""
    LIFE = auto()
    """Also whether they blink or speak."""
    UNLOCK = auto()
    """Gestures too, with identity checked throughout."""


@dataclass(frozen=True)
class Sighting:
    """One face in one picture."""

    track: int
    match: Match
    checked: bool = False
    """`match` takes this very picture into account."""
    at_desk: bool = True
    """Not small or in the background."""
    moved: bool = False
    """Since its track began, which a poster never has."""
    signs: Signs = field(default_factory=Signs)
    embedding: Embedding | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Observation:
    t: float
    faces: tuple[Sighting, ...] = ()
    seated: bool = False
    """A head that cannot be recognised just now is where the owner's was."""
    frozen: bool = False
    camera: Device | None = None
    """None where any source may unlock: with `--camera`, and in a replay."""
