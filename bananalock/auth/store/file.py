"""The enrolled people, encrypted on disk. A store that cannot be opened is refused and left as it is."""

import os
import unicodedata
from collections.abc import Callable
from contextlib import suppress

from bananalock.auth.people import Person
from bananalock.auth.store import system_keyring
from bananalock.auth.store.format import StoreDamaged, StoreTampered, StoreTooNew, key_name, seal, unseal
from bananalock.auth.store.keys import Key, Keys
from bananalock.errors import UserError
from bananalock.home import Home, check_writable, exclusive, read_bounded, remove, write_private
from bananalock.settings.schema import KeyStorage

__all__ = ["Store", "StoreDamaged", "StoreTampered", "StoreTooNew", "checked_name"]

MAX_STORE_BYTES = 16 * 1024 * 1024
MAX_NAME_CHARACTERS = 64
JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
"""Invisible, but part of the spelling of Persian and Indic names."""


class Store:
    def __init__(self, home: Home, key_storage: KeyStorage) -> None:
        """`key_storage` matters only to the first enrolment. After it, the file says where its key is."""
        self._home = home
        self._key_storage = key_storage
        self._keys = Keys(home)
        self._key: Key | None = None

    def exists(self) -> bool:
        """Whether anyone is enrolled. Needs no key."""
        return os.path.lexists(self._home.faces)

    def load(self) -> tuple[Person, ...]:
        return self._open()[0]

    def check_ready(self) -> None:
        """Raise the error that `update` would, so that an enrolment can fail early. Changes nothing."""
        _, key = self._open()
        if key is None and self._key_storage is KeyStorage.KEYRING:
            system_keyring.check_open()
        check_writable(self._home.data)

    def update(self, change: Callable[[tuple[Person, ...]], tuple[Person, ...]]) -> tuple[Person, ...]:
        """Apply `change` to the stored people. Removing the last person deletes the file and the key."""
        with exclusive(self._home.faces):
            before, key = self._open()
            people = change(before)
            if people and key:
                write_private(self._home.faces, self._sealed(people, key))
            elif people:
                self._create(people)
            elif key:
                self._forget()
            return people

    def forget(self) -> bool:
        """Delete the faces and their key, in whatever state they are.

        Returns False if the faces are gone but the key stays, because its keyring is locked or absent.
        """
        with exclusive(self._home.faces):
            return self._forget()

    def _open(self) -> tuple[tuple[Person, ...], Key | None]:
        content = read_bounded(self._home.faces, MAX_STORE_BYTES)
        if content is None:
            return (), None
        name = key_name(self._home.faces, content)
        key = self._key
        if key is None or key.name != name:
            key = self._key = self._keys.fetch(name)
        return unseal(self._home.faces, content, key), key

    def _create(self, people: tuple[Person, ...]) -> None:
        if self._key_storage is KeyStorage.KEYRING:
            system_keyring.check_open()
        orphaned = self._keys.orphaned(self._key_storage)
        key = orphaned or Key.random(self._key_storage)
        content = self._sealed(people, key)
        try:
            if not orphaned:
                self._keys.save(key)
            write_private(self._home.faces, content)
        except BaseException:
            if not orphaned and not self.exists():
                with suppress(UserError):  # the first failure is the one to report
                    self._keys.discard(key.name)
            raise
        self._key = key

    def _sealed(self, people: tuple[Person, ...], key: Key) -> bytes:
        content = seal(people, key)
        if len(content) > MAX_STORE_BYTES:
            raise UserError("There is no room for more face data. Remove some people or looks first.")
        return content

    def _forget(self) -> bool:
        name = None
        with suppress(UserError):
            name = key_name(self._home.faces, read_bounded(self._home.faces, MAX_STORE_BYTES) or b"")
        remove(self._home.faces)
        self._key = None
        return self._keys.discard_all(name)


def checked_name(text: str) -> str:
    """A person's name in the one form that is stored and compared. Raises UserError."""
    name = unicodedata.normalize("NFC", text).strip()
    if not name.strip(JOINERS + " ") or len(name) > MAX_NAME_CHARACTERS:
        raise UserError(f"A name must have 1 to {MAX_NAME_CHARACTERS} characters.")
    for character in name:
        if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp") and character not in JOINERS:
            raise UserError(f"A name cannot contain the control character U+{ord(character):04X}.")
    return name
