"""Everything that the guard is told, and everything that it decides."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from bananalock.desktop.protocols import LockState, SessionEvent
from bananalock.perception.measurements import Embedding, Observation
from bananalock.reasons import Reason


class CameraFault(Enum):
    BUSY = auto()
    """Another program has the camera, or has just opened it."""
    BROKEN = auto()


class Failure(Enum):
    LOCK = auto()
    UNLOCK = auto()


class Ask(Enum):
    LOCK = auto()
    LOCK_UNTIL_PASSWORD = auto()
    RESUME = auto()
    PAUSE = auto()
    QUIT = auto()
    VERIFY = auto()
    """Is a live enrolled person at the camera?"""
    PROVE = auto()
    """The same, or has the password just been typed?"""


@dataclass(frozen=True)
class Request:
    ask: Ask
    seconds: float | None = None
    """How long to pause; None for until resumed."""


Event = Observation | CameraFault | LockState | SessionEvent | Failure | Request | None
"""None is only time passing."""


class Act(StrEnum):
    LOCK = "lock"
    UNLOCK = "unlock"
    WARN = "warn"
    WARN_OVER = "warn-over"
    CAMERA_ON = "camera-on"
    CAMERA_OFF = "camera-off"
    ONLOOKER = "onlooker"
    REFUSE = "refuse"
    PASSWORD_ONLY = "password-only"
    PASSWORD = "password"
    """The desktop was unlocked, and not by us."""
    LEARN = "learn"
    TIE_CAMERA = "tie-camera"
    PAUSE = "pause"
    RESUME = "resume"
    QUIT = "quit"
    VERIFIED = "verified"
    NOT_VERIFIED = "not-verified"


@dataclass(frozen=True)
class Decision:
    act: Act
    reason: Reason
    person: str | None = None
    embedding: Embedding | None = field(default=None, compare=False, repr=False)
    """With LEARN."""
    camera: str | None = None
    """With TIE_CAMERA."""
