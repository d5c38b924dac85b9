"""What is remembered about each enrolled person."""

from dataclasses import dataclass
from enum import StrEnum

from bananalock.perception.measurements import Embedding
from bananalock.perception.steps import DEFAULT_GESTURE, Calibration, Step

EMBEDDING_LENGTH = 128


class Role(StrEnum):
    UNLOCK = "unlock"
    """May unlock, and keeps the desk open."""
    PRESENCE = "presence"
    """Only keeps the desk open."""


@dataclass(frozen=True, eq=False)
class Template:
    """One appearance of a person, such as with glasses or in evening light."""

    label: str
    embedding: Embedding
    added: float
    """Unix time."""
    learned: bool = False
    """Picked up from a near miss rather than enrolled. Learned looks expire."""


@dataclass(frozen=True, eq=False)
class Person:
    name: str
    templates: tuple[Template, ...]
    role: Role = Role.UNLOCK
    gesture: tuple[Step, ...] = DEFAULT_GESTURE
    calibration: Calibration | None = None
    camera: str | None = None
    """The `Device.id` of the only camera that unlocks for them; None until one has recognised them."""
