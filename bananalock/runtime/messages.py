"""What passes between the app and its camera process."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from bananalock.auth.enrolment import FaceSample
from bananalock.auth.people import Person
from bananalock.camera.frames import Pixels
from bananalock.desktop.builtin.protocol import Thumbnail
from bananalock.perception.measurements import Attention, Observation, Sighting
from bananalock.session.events import CameraOpened, Connected
from bananalock.session.login_face import LoginFace
from bananalock.settings.schema import Settings


@dataclass(frozen=True)
class CameraRequest:
    """Everything that the camera process should be doing, so that a new one can take over from any."""

    attention: Attention = Attention.OFF
    camera: str | Path = ""
    """What `find_device` takes, or a recording."""
    may_yield: bool = False
    """Let go of the device the moment that another program opens it, without waiting to be told."""
    any_camera: bool = False
    """It was named with `--camera`, so it need not be the enrolled one."""
    login_face: LoginFace | None = None
    playback_started: float | None = None
    preview: bool = False
    thumbnails: bool = False
    """For the built-in lock screen. They never turn the camera on."""
    serial: int = 0

    @property
    def on(self) -> bool:
        return self.attention is not Attention.OFF or self.preview


@dataclass(frozen=True, eq=False)
class Configuration:
    people: tuple[Person, ...]
    settings: Settings


class Advice(StrEnum):
    """What most keeps the picture from being good enough to enrol from."""

    NO_FACE = "no-face"
    TOO_DARK = "too-dark"
    BACKLIT = "backlit"
    TOO_FAR = "too-far"
    TWO_FACES = "two-faces"
    HOLD_STILL = "hold-still"
    FACE_THE_CAMERA = "face-the-camera"


@dataclass(frozen=True)
class Subject:
    """The largest face in a preview. Lengths are shares of the picture's width; it is not mirrored."""

    x: float
    y: float
    size: float
    yaw: float
    pitch: float
    sighting: Sighting


@dataclass(frozen=True, eq=False)
class View:
    t: float
    bgr: Pixels
    camera_id: str | None
    """None for a recording."""
    subject: Subject | None
    advice: Advice | None
    sample: FaceSample | None
    """Several times a second, while there is no advice."""


@dataclass(frozen=True)
class CameraProblem:
    error: Exception
    """A CameraError, unless the process itself failed."""
    camera: str | Path | None = None
    """The `CameraRequest.camera` that it is about. None if it is about the process."""


@dataclass(frozen=True)
class OpenedByOther:
    """Another program has just opened the camera."""


@dataclass(frozen=True)
class CameraFree:
    """The program that last opened the camera has finished with it."""


@dataclass(frozen=True)
class Configured:
    models_problem: str | None
    """Why the extra models cannot be used, if they cannot."""


@dataclass(frozen=True)
class Opening:
    """A camera is being opened, and may be slow to give its first frame."""


@dataclass(frozen=True)
class Opened:
    """A recording has begun to play."""

    playback_started: float


@dataclass(frozen=True)
class Released:
    serial: int
    """Of the request that it answers."""


ForGuard = Observation | Connected | CameraOpened
Report = (
    ForGuard | View | Thumbnail | CameraProblem | OpenedByOther | Configured | Opening | Opened | Released
)
