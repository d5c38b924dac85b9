"""What the pages have gathered. Nothing is stored until `person` and `changes` are, together."""

from dataclasses import dataclass, field, replace

from bananalock.app.admin import new_person
from bananalock.errors import UserError
from bananalock.identity.people import Embedding, Person, Role
from bananalock.liveness.steps import DEFAULT_GESTURE, Calibration, Step
from bananalock.settings.schema import Settings, changed


@dataclass
class Draft:
    in_force: Settings
    name: str = ""
    role: Role = Role.UNLOCK
    label: str = ""
    look: Embedding | None = None
    screen_looks: dict[str, Embedding] = field(default_factory=dict)
    """By label."""
    chosen_camera: str | None = None
    seen_by: str | None = None
    """The id of the camera that `look` was taken with."""
    gesture: tuple[Step, ...] = DEFAULT_GESTURE
    calibration: Calibration | None = None
    changes: dict[str, object] = field(default_factory=dict)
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
        assert self.look is not None
        labelled = [(self.label, self.look), *self.screen_looks.items()]
        parts = [new_person(self.name, [look], self.seen_by, label) for label, look in labelled]
        looks = tuple(look for part in parts for look in part.looks)
        return replace(
            parts[0], looks=looks, role=self.role, gesture=self.gesture, calibration=self.calibration
        )
