"""What passes between the app and its lock screen, a line each, over the screen's standard input and output.

A line that cannot be read is passed over: a screen that is killed leaves its successor half of one.
"""

import base64
import json
from dataclasses import asdict, dataclass
from enum import StrEnum


class Word(StrEnum):
    """From the screen."""

    COVERING = "covering"
    LOST = "lost"
    """Something else has had the keyboard, the pointer or the top for too long."""
    OPENED = "opened"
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
    landed: tuple[str, ...] = ()
    prompt: str | None = None
    """Like each of `landed`, a `Step`."""


@dataclass(frozen=True)
class Thumbnail:
    """A small square of the camera's picture."""

    jpeg: bytes
    dark: bool


@dataclass(frozen=True)
class Lift:
    until: float
    """On `clock.now()`. A screen that reads it later must not open to whoever is there by then."""


@dataclass(frozen=True)
class HandOver:
    pass


Order = Scene | Thumbnail | Lift | HandOver


def encode(order: Order) -> bytes:
    line = json.dumps(
        [type(order).__name__, asdict(order)], default=lambda raw: base64.b64encode(raw).decode()
    )
    return line.encode() + b"\n"


def decode(line: bytes) -> Order | None:
    try:
        match json.loads(line):
            case ["Scene", {"cue": cue, "reason": reason, "landed": landed, "prompt": prompt}]:
                return Scene(Cue(cue), reason, tuple(landed), prompt)
            case ["Thumbnail", {"jpeg": str(jpeg), "dark": bool(dark)}]:
                return Thumbnail(base64.b64decode(jpeg), dark)
            case ["Lift", {"until": float(until)}]:
                return Lift(until)
            case ["HandOver", {}]:
                return HandOver()
    except (ValueError, TypeError):
        pass
    return None
