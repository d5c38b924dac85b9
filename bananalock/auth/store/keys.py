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
    """Identifies a key and its storage, without revealing the key."""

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
    """Stores and fetches the key of one home.

    A keyring entry's name is written to a file before the entry is made. So the entry can still be found if
    the process is killed before it writes the faces, or if their file's header is damaged.
    """

    def __init__(self, home: Home) -> None:
        self._home = home

    def fetch(self, name: KeyName) -> Key:
        try:
            key = self._from_file() if name.storage is KeyStorage.FILE else self._from_keyring(name)
        except NoKeyring as error:
            raise NoKeyring(
                "Run BananaLock on the desktop where you enrolled, whose keyring has the key."
            ) from error
        if key is None or key.name != name:
            place = self._home.key if name.storage is KeyStorage.FILE else "the system keyring"
            raise KeyMissing(
                f"The key that decrypts {self._home.faces} is missing from {place}. "
                "Restore it, or run `bananalock people forget-everything` and enrol again."
            )
        return key

    def orphaned(self, storage: KeyStorage) -> Key | None:
        """A key whose face store is gone. It is reused, so that a backup of that store stays readable."""
        if storage is KeyStorage.FILE:
            return self._from_file()
        recorded = self._recorded_name()
        return self._from_keyring(recorded) if recorded else None

    def save(self, key: Key) -> None:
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
            if self._recorded_name() in (name, None):
                remove(self._home.key_name)

    def discard_all(self, known: KeyName | None) -> bool:
        """Returns False if an entry stays in a locked or absent keyring. A later call tries again."""
        remove(self._home.key)
        try:
            for name in {self._recorded_name(), known}:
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

    def _recorded_name(self) -> KeyName | None:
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
