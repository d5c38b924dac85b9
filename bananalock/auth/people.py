"""What is remembered about each enrolled person."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from bananalock.camera.device import Device, same_camera
from bananalock.models.fusion import is_complete
from bananalock.perception.measurements import Embedding
from bananalock.perception.steps import DEFAULT_GESTURE, Calibration, Step


class Role(StrEnum):
    UNLOCK = "unlock"
    """May unlock, and keeps the desk open."""
    PRESENCE = "presence"
    """Only keeps the desk open."""


@dataclass(frozen=True, eq=False)
class Template:
    """One appearance of a person, such as with glasses or in evening light. Users know it as a look."""

    label: str
    embedding: Embedding
    added: float
    """Unix time."""
    learned: bool = False
    """Picked up from a near miss rather than enrolled. Learned templates expire."""
    camera: str | None = None
    """The `Device.id` of the camera that it belongs to. None for one from files, until a camera sees them."""
    live_score: float | None = None
    """The spoof model's mean score for them there. None if it was absent, or the pictures had no colour."""
    rotation: int = 0
    """The `Frame.rotation` that made that camera's or those files' pictures upright."""


@dataclass(frozen=True, eq=False)
class Person:
    name: str
    templates: tuple[Template, ...]
    role: Role = Role.UNLOCK
    gesture: tuple[Step, ...] = DEFAULT_GESTURE
    calibration: Calibration | None = None

    def __getstate__(self) -> dict[str, object]:
        """A copy, since another thread may add a cached property while this is being pickled."""
        return self.__dict__.copy()

    @cached_property
    def cameras(self) -> tuple[str, ...]:
        """Only these unlock for them. The one enrolled last comes first."""
        enrolled = (template for template in reversed(self.templates) if not template.learned)
        return tuple(dict.fromkeys(template.camera for template in enrolled if template.camera))

    @cached_property
    def needs_extra_models(self) -> bool:
        return any(is_complete(template.embedding) and not template.learned for template in self.templates)

    @cached_property
    def matched_templates(self) -> tuple[Template, ...]:
        """Once one has every model's row, those without would only be a weaker way in."""
        wanted = self.needs_extra_models
        return tuple(template for template in self.templates if is_complete(template.embedding) or not wanted)


def rotations_on(people: Iterable[Person], camera: Device | None) -> set[int]:
    """Those that anyone was enrolled with on that camera. With None, on any camera or from files."""
    return {
        template.rotation
        for person in people
        for template in person.templates
        if not template.learned and (camera is None or same_camera(template.camera or "", camera))
    }
