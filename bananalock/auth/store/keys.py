"""The key of one face store, in the system keyring or in a file."""

import hashlib
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from bananalock.auth.store import system_keyring
from bananalock.auth.store.system_keyring import KeyringLocked, NoKeyring, ask_to_unlock_keyring
from bananalock.errors import UserError
from bananalock.home import Home, read_bounded, remove, write_private
from bananalock.settings.schema import KeyStorage

__all__ = ["Key", "KeyMissing", "KeyName", "KeyringLocked", "Keys", "NoKeyring", "ask_to_unlock_keyring"]

KEY_BYTES = 32
FINGERPRINT_BYTES = 16
MAX_FILE_BYTES = 1024


class KeyMissing(UserError):
    """The faces are there, but the key that opens them is not."""


@dataclass(frozen=True)
class KeyName:
    """Says where a key is and which it is, and gives nothing of it away."""

    storage: KeyStorage
    fingerprint: bytes

    @property
    def entry(self) -> str:
        return f"faces-{self.fingerprint.hex()}"


@dataclass(frozen=True)
class Key:
    storage: KeyStorage
    secret: bytes = field(repr=False)

    @classmethod
    def random(cls, storage: KeyStorage) -> Self:
        return cls(storage, secrets.token_bytes(KEY_BYTES))

    @property
    def name(self) -> KeyName:
        return KeyName(self.storage, hashlib.sha256(self.secret).digest()[:FINGERPRINT_BYTES])


class Keys:
    """Keeps and finds the key of one home.

    A keyring entry's name is noted in a file before the entry is made, so the entry can always be found
    again: after a kill before the faces were written, and when their header is destroyed.
    """

    def __init__(self, home: Home) -> None:
        self._home = home

    def fetch(self, name: KeyName) -> Key:
        try:
            key = self._from_file() if name.storage is KeyStorage.FILE else self._from_keyring(name)
        except NoKeyring as error:
            raise NoKeyring("It was put in one, so run BananaLock in that desktop session.") from error
        if key is None or key.name != name:
            place = self._home.key if name.storage is KeyStorage.FILE else "the system keyring"
            raise KeyMissing(
                f"The key to {self._home.faces} is missing from {place}. "
                "Restore it, or forget everything and enrol again."
            )
        return key

    def left_over(self, storage: KeyStorage) -> Key | None:
        """A key that outlived its faces. Replacing it would make a backup of them unreadable."""
        if storage is KeyStorage.FILE:
            return self._from_file()
        noted = self._noted()
        return self._from_keyring(noted) if noted else None

    def keep(self, key: Key) -> None:
        if key.storage is KeyStorage.FILE:
            write_private(self._home.key, key.secret.hex().encode())
        else:
            write_private(self._home.key_name, key.name.fingerprint.hex().encode())
            system_keyring.put(key.name.entry, key.secret.hex())
        self.fetch(key.name)  # nothing is encrypted with a key that cannot be read back

    def discard(self, name: KeyName) -> None:
        if name.storage is KeyStorage.FILE:
            remove(self._home.key)
        else:
            system_keyring.delete(name.entry)
            if self._noted() in (name, None):
                remove(self._home.key_name)

    def discard_all(self, known: KeyName | None) -> bool:
        """Returns False if an entry stays in a keyring that is out of reach. A later call tries again."""
        remove(self._home.key)
        try:
            for name in {self._noted(), known}:
                if name and name.storage is KeyStorage.KEYRING:
                    system_keyring.delete(name.entry)
        except (NoKeyring, KeyringLocked):
            return False
        remove(self._home.key_name)
        return True

    def _from_file(self) -> Key | None:
        return _key(KeyStorage.FILE, read_bounded(self._home.key, MAX_FILE_BYTES))

    def _from_keyring(self, name: KeyName) -> Key | None:
        return _key(KeyStorage.KEYRING, (system_keyring.get(name.entry) or "").encode())

    def _noted(self) -> KeyName | None:
        fingerprint = _unhex(read_bounded(self._home.key_name, MAX_FILE_BYTES), FINGERPRINT_BYTES)
        return KeyName(KeyStorage.KEYRING, fingerprint) if fingerprint else None


def _key(storage: KeyStorage, digits: bytes | None) -> Key | None:
    secret = _unhex(digits, KEY_BYTES)
    return Key(storage, secret) if secret else None


def _unhex(digits: bytes | None, length: int) -> bytes | None:
    with suppress(ValueError):
        if digits and len(value := bytes.fromhex(digits.decode())) == length:
            return value
    return None
