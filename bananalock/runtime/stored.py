"""The settings and the people as the running app knows them, kept up with their files."""

import time
from collections.abc import Mapping

from bananalock.auth.learning import without_expired
from bananalock.auth.people import Person
from bananalock.auth.store.file import Store
from bananalock.errors import UserError
from bananalock.home import Home, Stamp, stamp_of
from bananalock.models.extra import files
from bananalock.runtime import redaction
from bananalock.settings import file
from bananalock.settings.schema import changed, strictest


class Stored:
    """A file that cannot be read changes nothing: what was last read stays in force."""

    def __init__(self, home: Home, overrides: Mapping[str, object]) -> None:
        self.settings = changed(strictest(), overrides)
        self.people: tuple[Person, ...] = ()
        self.settings_error: UserError | None = None
        self.store_error: UserError | None = None
        self.store = Store(home, self.settings.key_storage)
        self._home = home
        self._overrides = overrides
        self._stamps: tuple[Stamp, Stamp] | None = None
        self.model_stamps: tuple[Stamp, ...] = ()
        """They change when one of the extra models' files does."""

    @property
    def faces_unreadable(self) -> bool:
        return self.store_error is not None and self.store.exists()

    def stale(self) -> bool:
        """Cheap. A locked keyring may have been opened since."""
        people = self.people  # another thread may replace them
        current = without_expired(people, time.time())
        expired = any(len(a.templates) != len(b.templates) for a, b in zip(people, current, strict=True))
        changed_files = self._stamps != self._stamped() or self.model_stamps != self._stamped_models()
        return changed_files or self.store_error is not None or expired

    def read(self) -> None:
        """May wait for the keyring."""
        self._stamps = self._stamped()
        try:
            earlier, self.settings = self.settings, file.load(self._home, self._overrides)
            self.settings_error = None
            if self.settings.key_storage is not earlier.key_storage:
                self.store = Store(self._home, self.settings.key_storage)
        except UserError as error:
            self.settings_error = error
        self.model_stamps = self._stamped_models()
        try:
            self.people, self.store_error = without_expired(self.store.load(), time.time()), None
        except UserError as error:
            self.people, self.store_error = without_expired(self.people, time.time()), error
        redaction.hide([*self.settings.trusted_networks, *(person.name for person in self.people)])

    def _stamped_models(self) -> tuple[Stamp, ...]:
        folder = files.folder(self.settings.models_dir)
        return tuple(stamp_of(folder / model.name) for model in files.FILES)

    def _stamped(self) -> tuple[Stamp, Stamp]:
        return stamp_of(self._home.settings), stamp_of(self._home.faces)
