"""Everything that the guard is told, and everything that it decides."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from bananalock.camera.devices import Device
from bananalock.desktop.protocols import LockState, SessionEvent
from bananalock.identity.matching import Match
from bananalock.identity.people import Embedding
from bananalock.liveness.steps import Signs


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


class Reason(StrEnum):
    ABSENT = "absent"
    STRANGER = "stranger"
    UNRECOGNISED = "unrecognised"
    NO_LIFE = "no-life"
    IDLE = "idle"
    SLEEP = "sleep"
    ASKED = "asked"
    OWNER_NOT_SEEN = "owner-not-seen"
    LOCKER_LOST = "locker-lost"

    GESTURE = "gesture"
    CHALLENGE = "challenge"
    HANDS_FREE = "hands-free"
    FACE = "face"
    PASSWORD = "password"
    WRONG_GESTURE = "wrong-gesture"
    MISTIMED = "mistimed"
    UNCERTAIN = "uncertain"
    NOT_ALLOWED = "not-allowed"
    WRONG_CAMERA = "wrong-camera"

    TOO_MANY_ATTEMPTS = "too-many-attempts"
    LOCKED_TOO_LONG = "locked-too-long"
    PASSWORD_DUE = "password-due"
    STARTED_LOCKED = "started-locked"
    UNLOCK_OFF = "unlock-off"
    CANNOT_PROMPT = "cannot-prompt"

    SEEN = "seen"
    INPUT = "input"
    WATCHING = "watching"
    CAMERA_BUSY = "camera-busy"
    NOT_NEEDED = "not-needed"
    TIME_UP = "time-up"


@dataclass(frozen=True)
class Decision:
    act: Act
    reason: Reason
    person: str | None = None
    embedding: Embedding | None = field(default=None, compare=False, repr=False)
    """With LEARN."""
    camera: str | None = None
    """With TIE_CAMERA."""
