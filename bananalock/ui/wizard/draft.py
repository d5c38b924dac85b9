"""What the pages have gathered. Nothing is stored until `person` and `changes` are, together."""

from dataclasses import dataclass, field, replace

from bananalock.auth.people import Person, Role, Template
from bananalock.errors import UserError
from bananalock.perception.measurements import MatchLevel
from bananalock.perception.steps import DEFAULT_GESTURE, Calibration, Step
from bananalock.runtime.admin import new_person
from bananalock.settings.schema import Settings, changed


@dataclass
class Draft:
    in_force: Settings
    name: str = ""
    role: Role = Role.UNLOCK
    label: str = ""
    template: Template | None = None
    screen_templates: dict[str, Template] = field(default_factory=dict)
    """By label."""
    chosen_camera: str | None = None
    new_camera_name: str = ""
    seen_by: str | None = None
    """The id of the camera that `template` was taken with."""
    gesture: tuple[Step, ...] = DEFAULT_GESTURE
    calibration: Calibration | None = None
    changes: dict[str, object] = field(default_factory=dict)
    first_setup: bool = False
    download_tried: bool = False
    asks_mode: bool = False
    """The user wants another way to unlock, or this desktop cannot be unlocked."""
    asks_screens: bool = False
    asks_whose: bool = False
    """The look may be for any of several people."""
    not_captured: frozenset[MatchLevel] = frozenset()
    """When adding a person: the matches that show that someone already enrolled is at the camera."""
    obstacle: UserError | None = None
    """Why a face could not be stored just now."""

    @property
    def settings(self) -> Settings:
        return changed(self.in_force, self.changes)

    def choose(self, key: str, value: object) -> None:
        """Only a change is kept, so that what `--set` chose for one run is not stored by accident."""
        self.changes[key] = value
        if value == getattr(self.in_force, key):
            del self.changes[key]

    def person(self) -> Person:
        assert self.template is not None
        labelled = [(self.label, self.template), *self.screen_templates.items()]
        parts = [new_person(self.name, [template], self.seen_by, label) for label, template in labelled]
        templates = tuple(template for part in parts for template in part.templates)
        return replace(
            parts[0], templates=templates, role=self.role, gesture=self.gesture, calibration=self.calibration
        )
