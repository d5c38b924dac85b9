"""Everything that the guard is told, and everything that it decides."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from bananalock.auth.completion import Appearance
from bananalock.camera.device import Device
from bananalock.desktop.protocols import LockerReport, SessionEvent, Sound
from bananalock.perception.measurements import Observation
from bananalock.reasons import Reason


class CameraEvent(Enum):
    OPENED_BY_OTHER = auto()
    """Another program has opened the camera. It may be about to stream, or only listing cameras."""
    BUSY = auto()
    """Another program is streaming from it."""
    BROKEN = auto()


@dataclass(frozen=True)
class Connected:
    """The cameras that are plugged in, best first."""

    devices: tuple[Device, ...]


@dataclass(frozen=True)
class CameraOpened:
    camera: Device
    took_s: float
    """Until its first usable picture."""
    shared: bool = False
    """We have joined another program's stream."""


@dataclass(frozen=True)
class Surroundings:
    """The defaults stand for what is not known, and weaken nothing."""

    screen_kept_awake: bool = False
    camera_in_use: bool = False
    """By another program."""
    on_mains: bool = False
    networks: frozenset[str] = frozenset()


@dataclass(frozen=True)
class WrongPassword:
    """Typed at the built-in lock screen."""


class Failure(Enum):
    LOCK = auto()
    UNLOCK = auto()
    """The desktop did not unlock in time. It may still do so."""
    CRASH = auto()
    """One of the app's processes died or hung."""


class Ask(Enum):
    LOCK = auto()
    LOCK_UNTIL_PASSWORD = auto()
    RESUME = auto()
    """Ends a pause. It also counts as input, for desktops where input cannot be read."""
    END_ENROLMENT = auto()
    RETRY_CAMERA = auto()
    """Another program says that it has finished with the camera."""
    # The rest need proof of the owner.
    PAUSE = auto()
    QUIT = auto()
    VERIFY = auto()
    CHANGE = auto()
    """Of the people or the settings."""
    ENROL = auto()
    """Also lets a face that is not yet enrolled sit at the desk, until END_ENROLMENT."""


class Proof(Enum):
    FACE = auto()
    PASSWORD = auto()
    """The right password was given with this request."""
    WRONG_PASSWORD = auto()
    LOCK = auto()
    """The user has agreed to a lock, and will unlock it with the password."""


@dataclass(frozen=True, eq=False)
class Request:
    ask: Ask
    seconds: float | None = None
    """How long to pause; None for until resumed."""
    proof: Proof = Proof.FACE
    for_call: bool = False
    """Pause until this call or film ends."""


@dataclass(frozen=True)
class Cancel:
    request: Request


FromCamera = Observation | CameraEvent | Connected | CameraOpened
FromDesktop = LockerReport | SessionEvent | Surroundings | WrongPassword
Event = FromCamera | FromDesktop | Failure | Request | Cancel | None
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
    """The desktop was unlocked with the password."""
    OPENED = "opened"
    """The desktop was unlocked, and the cause is not certain."""
    LEARN = "learn"
    UPGRADE = "upgrade"
    """Someone's templates gain what the extra models measure."""
    TIE_CAMERA = "tie-camera"
    PAUSE = "pause"
    RESUME = "resume"
    QUIT = "quit"
    VERIFIED = "verified"
    NOT_VERIFIED = "not-verified"
    CUE = "cue"
    """Answer the person at the lock screen."""
    WHY_PASSWORD = "why-password"
    """Follows PASSWORD, with the reason why the face did not unlock."""
    VISITOR = "visitor"
    """A stranger sat at the locked desk."""
    WRONG_PASSWORD = "wrong-password"
    REPORT = "report"
    """Tell the owner, who is back, what others did meanwhile."""


@dataclass(frozen=True)
class AwayReport:
    """Counts for one lock. What the owner did on coming back is left out."""

    visitors: int = 0
    refusals: int = 0
    wrong_passwords: int = 0


@dataclass(frozen=True)
class Decision:
    act: Act
    reason: Reason
    person: str | None = None
    appearance: Appearance | None = field(default=None, compare=False, repr=False)
    """With LEARN and UPGRADE."""
    camera: str | None = None
    rotation: int = 0
    """Both with TIE_CAMERA."""
    request: Request | None = field(default=None, compare=False, repr=False)
    """The one that this answers."""
    sound: Sound | None = None
    """With CUE."""
    report: AwayReport | None = None
    """With REPORT."""
