"""The messages between the app and its lock screen: one per line, on the screen's stdin and stdout.

Unreadable lines are ignored, since a killed screen may leave half a line for its standby.
"""

import base64
import json
from dataclasses import asdict, dataclass
from enum import StrEnum


class ScreenMessage(StrEnum):
    """From the screen."""

    LOCKED = "locked"
    GRAB_LOST = "grab-lost"
    """Something else has had the keyboard, the pointer or the top for too long."""
    WRONG_PASSWORD = "wrong-password"
    UNLOCKED = "unlocked"
    HANDED_OVER = "handed-over"
    """The system's locker has confirmed its lock, and the screen has gone."""


class Cue(StrEnum):
    """What the person at the screen should do."""

    PASSWORD = "password"
    ASLEEP = "asleep"
    NO_CAMERA = "no-camera"
    LOOKING = "looking"
    GESTURE = "gesture"
    HANDS_FREE = "hands-free"
    CHALLENGE = "challenge"
    REFUSED = "refused"


@dataclass(frozen=True)
class Scene:
    cue: Cue = Cue.PASSWORD
    reason: str | None = None
    """A `Reason`: why the password is needed, or why the face was refused."""
    landed: int = 0
    """How many steps have been seen, right or wrong. Naming them would show a private gesture to others."""
    prompt: str | None = None
    """A `Step`."""


@dataclass(frozen=True)
class Thumbnail:
    """A small square of the camera's picture."""

    jpeg: bytes
    dark: bool


@dataclass(frozen=True)
class Unlock:
    deadline: float
    """On `clock.now()`. A screen that reads it later ignores it, since someone else may be there by then."""


@dataclass(frozen=True)
class HandOver:
    """Lock the system's locker, and then exit."""


AppMessage = Scene | Thumbnail | Unlock | HandOver


def encode(message: AppMessage) -> bytes:
    line = json.dumps(
        [type(message).__name__, asdict(message)], default=lambda raw: base64.b64encode(raw).decode()
    )
    return line.encode() + b"\n"


def decode(line: bytes) -> AppMessage | None:
    try:
        match json.loads(line):
            case ["Scene", {"cue": cue, "reason": reason, "landed": int(landed), "prompt": prompt}]:
                return Scene(Cue(cue), reason, landed, prompt)
            case ["Thumbnail", {"jpeg": str(jpeg), "dark": bool(dark)}]:
                return Thumbnail(base64.b64decode(jpeg), dark)
            case ["Unlock", {"deadline": float(deadline)}]:
                return Unlock(deadline)
            case ["HandOver", {}]:
                return HandOver()
    except (ValueError, TypeError):
        pass
    return None
