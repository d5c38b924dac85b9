"""What perception is asked for, and what it reports. It imports no vision library and names no model."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

import numpy as np
from numpy.typing import NDArray

from bananalock.camera.device import Device
from bananalock.perception.steps import Signs

Embedding = NDArray[np.float32]
"""Describes a face. Only `models.fusion` knows its layout, and how to compare two."""

CHECKS_TO_JUDGE = 3
"""A track is given a match level once this many of its pictures have been compared."""


class Attention(Enum):
    """How much to measure. Each level includes those before it, and costs more."""

    OFF = auto()
    PRESENCE = auto()
    """Who is there, a few times a second."""
    LIFE = auto()
    """Whether they blink or speak."""
    UNLOCK = auto()
    """Gesture steps, with identity checked throughout."""


class MatchLevel(StrEnum):
    STRONG_MATCH = auto()
    """Close enough to an enrolled person to unlock."""
    WEAK_MATCH = auto()
    """Close enough to an enrolled person to keep the desk open."""
    LOGIN_FACE = auto()
    """Not recognised, but the face of whoever logged in. It keeps the desk open."""
    UNCERTAIN = auto()
    STRANGER = auto()
    UNJUDGED = auto()
    """Not yet seen well enough to say."""

    @property
    def enrolled(self) -> bool:
        return self in (MatchLevel.STRONG_MATCH, MatchLevel.WEAK_MATCH)

    @property
    def known(self) -> bool:
        return self.enrolled or self is MatchLevel.LOGIN_FACE


@dataclass(frozen=True)
class Match:
    level: MatchLevel = MatchLevel.UNJUDGED
    person: str | None = None
    """Named only when the level is `enrolled`."""
    distance: float | None = None
    known_real: bool = False
    """It matches a face that the spoof check called fake just after it had typed the password."""


class Place(Enum):
    DESK = auto()
    BACKGROUND = auto()
    """Too small to be sitting at the desk."""
    SCENERY = auto()
    """A picture in the room: fixed in place with no life, or a smaller copy of someone who is in view."""


@dataclass(frozen=True)
class Sighting:
    """One face in one picture."""

    track: int
    match: Match
    checked: bool = False
    """This very picture was compared, and `match` takes it into account."""
    place: Place = Place.DESK
    animate: bool = True
    """It has moved, however little, or shown a sign of life."""
    travelled: bool = False
    """It has moved by a good part of its width since its track began."""
    signs: Signs = field(default_factory=Signs)
    embedding: Embedding | None = field(default=None, compare=False, repr=False)
    """The track's average, once it is judged."""
    live: bool | None = None
    """False for a print or a screen. None if the spoof model is absent or does not apply."""
    live_score: float | None = None
    """The spoof model's mean score on this track, or 0 after a run of very low ones. None without colour."""

    @property
    def at_desk(self) -> bool:
        return self.place is Place.DESK

    @property
    def is_user(self) -> bool:
        """The one test of whether a face keeps the desk open."""
        return self.at_desk and self.match.level.known and (self.live is not False or self.match.known_real)


class SeatState(Enum):
    """The place where the user last sat, while no face is recognised as theirs."""

    EMPTY = auto()
    STILL = auto()
    """Something of the head's shape and colours is there, and has not moved. It may be a headrest."""
    OCCUPIED = auto()
    """A head is there and moves, turned away or with its face covered."""


@dataclass(frozen=True)
class Observation:
    t: float
    faces: tuple[Sighting, ...] = ()
    """Largest first."""
    seat: SeatState = SeatState.EMPTY
    frozen: bool = False
    dark: bool = False
    camera: Device | None = None
    """None where any source may unlock: with `--camera`, and in a replay."""
    rotation: int = 0
    """See `Frame.rotation`."""
