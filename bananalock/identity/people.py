"""What is remembered about each enrolled person."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from bananalock.liveness.steps import DEFAULT_GESTURE, Calibration, Step

EMBEDDING_LENGTH = 128
Embedding = NDArray[np.float32]
"""A unit vector. The nearer two are, the more alike the faces."""


class Role(StrEnum):
    UNLOCK = "unlock"
    """May unlock, and keeps the desk open."""
    PRESENCE = "presence"
    """Only keeps the desk open."""


@dataclass(frozen=True, eq=False)
class Look:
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
    looks: tuple[Look, ...]
    role: Role = Role.UNLOCK
    gesture: tuple[Step, ...] = DEFAULT_GESTURE
    calibration: Calibration | None = None
    camera: str | None = None
    """The `Device.id` of the only camera that unlocks for them; None until one has recognised them."""
