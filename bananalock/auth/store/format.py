"""The bytes of the face store. docs/files.md has the layout."""

import base64
import json
import secrets
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from bananalock.auth.people import Person, Role, Template
from bananalock.auth.store.keys import FINGERPRINT_BYTES, Key, KeyName
from bananalock.errors import UserError
from bananalock.models.fusion import EMBEDDERS, ROW_LENGTH
from bananalock.perception.steps import Calibration, Step
from bananalock.settings.schema import KeyStorage

MAGIC = b"BANANALK"
FORMAT = 2
NONCE_BYTES = 12
CHECKSUM_BYTES = 4
HEADER = struct.Struct(f">{len(MAGIC)}sHB{FINGERPRINT_BYTES}s{NONCE_BYTES}s")
STORAGE_CODES = (KeyStorage.KEYRING, KeyStorage.FILE)
REMEDY = "Restore it from a backup, or run `bananalock people forget-everything` and enrol again."


class StoreDamaged(UserError):
    """The file is cut short or garbled."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"The face data in {path} is damaged or has been altered. {REMEDY}")


class StoreTampered(UserError):
    """The checksum holds and the authentication does not, which no accident brings about."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"The face data in {path} has been tampered with. {REMEDY}")


class StoreTooNew(UserError):
    """A later BananaLock wrote the file."""

    def __init__(self, path: Path, version: int) -> None:
        super().__init__(
            f"The face data in {path} was saved by a newer BananaLock (format {version}). Upgrade to read it."
        )


def seal(people: tuple[Person, ...], key: Key) -> bytes:
    nonce = secrets.token_bytes(NONCE_BYTES)
    header = HEADER.pack(MAGIC, FORMAT, STORAGE_CODES.index(key.storage), key.name.fingerprint, nonce)
    plain = json.dumps([_record(person) for person in people], allow_nan=False, default=float).encode()
    _people(plain, FORMAT)  # never replace a store with one that would not load
    body = header + AESGCM(key.secret).encrypt(nonce, plain, header)
    return body + _checksum(body)


def key_name(path: Path, content: bytes) -> KeyName:
    """Which key opens `content`, once everything that needs no key has been checked."""
    if len(content) < HEADER.size or not content.startswith(MAGIC):
        raise StoreDamaged(path)
    _, version, storage, fingerprint, _ = HEADER.unpack_from(content)
    if version > FORMAT:
        raise StoreTooNew(path, version)
    if _checksum(content[:-CHECKSUM_BYTES]) != content[-CHECKSUM_BYTES:]:
        raise StoreDamaged(path)
    if storage >= len(STORAGE_CODES):
        raise StoreTampered(path)
    return KeyName(STORAGE_CODES[storage], fingerprint)


def unseal(path: Path, content: bytes, key: Key) -> tuple[Person, ...]:
    header, sealed = content[: HEADER.size], content[HEADER.size : -CHECKSUM_BYTES]
    try:
        return _people(
            AESGCM(key.secret).decrypt(header[-NONCE_BYTES:], sealed, header), HEADER.unpack(header)[1]
        )
    except InvalidTag as error:
        raise StoreTampered(path) from error
    except (KeyError, TypeError, ValueError) as error:
        raise StoreDamaged(path) from error


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(CHECKSUM_BYTES)


def _record(person: Person) -> dict[str, Any]:
    calibration = person.calibration
    return {
        "name": person.name,
        "looks": [template_record(template) for template in person.templates],
        "role": person.role.value,
        "gesture": [step.value for step in person.gesture],
        "calibration": calibration
        and {"eyes_shut": calibration.eyes_shut, "mouth_open": calibration.mouth_open},
    }


def template_record(template: Template) -> dict[str, Any]:
    rows = (base64.b64encode(row.astype("<f4").tobytes()).decode() for row in template.embedding)
    return {
        "label": template.label,
        "embeddings": dict(zip(EMBEDDERS, rows, strict=False)),
        "added": template.added,
        "learned": template.learned,
        "camera": template.camera,
        "live_score": template.live_score,
        "rotation": template.rotation,
    }


def template_from(record: dict[str, Any]) -> Template:
    stored = record["embeddings"]
    rows = np.array(
        [np.frombuffer(base64.b64decode(stored[name]), "<f4") for name in EMBEDDERS[: len(stored)]]
    )
    if rows.shape != (len(stored), ROW_LENGTH) or not np.isfinite(rows).all():
        raise ValueError(f"an embedding is {ROW_LENGTH} finite numbers")
    embedding = rows.astype(np.float32)
    return Template(
        record["label"],
        embedding,
        record["added"],
        record["learned"],
        record["camera"],
        record["live_score"],
        record["rotation"],
    )


def _people(plain: bytes, version: int) -> tuple[Person, ...]:
    return tuple(_person(_from_format_1(record) if version == 1 else record) for record in json.loads(plain))


def _from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    """It has dlib's embedding alone, and one camera for each person."""
    added = {"camera": record["camera"], "live_score": None, "rotation": 0}
    return record | {
        "looks": [look | added | {"embeddings": {"dlib": look["embedding"]}} for look in record["looks"]]
    }


def _person(record: dict[str, Any]) -> Person:
    calibration = record["calibration"]
    return Person(
        name=record["name"],
        templates=tuple(map(template_from, record["looks"])),
        role=Role(record["role"]),
        gesture=tuple(map(Step, record["gesture"])),
        calibration=calibration and Calibration(calibration["eyes_shut"], calibration["mouth_open"]),
    )
