"""When each account's password was last verified. Root writes the notes, and a boot clears them."""

import hashlib
import os
from pathlib import Path

from bananalock import clock
from bananalock.system import paths

SHADOW = Path("/etc/shadow")


def _path(uid: int) -> Path:
    return paths.RUNTIME / f"password-{uid}"


def _shadow_digest(name: str) -> str:
    fields = (line.split(b":") for line in SHADOW.read_bytes().splitlines())
    return hashlib.sha256(next((one[1] for one in fields if one[0] == os.fsencode(name)), b"")).hexdigest()


def _digest_path(uid: int) -> Path:
    return paths.RUNTIME / f"shadow-{uid}"


def is_outdated(uid: int, name: str) -> bool:
    """Whether the password has been changed or locked since it was noted. Only root can tell."""
    return _digest_path(uid).exists() and _digest_path(uid).read_text() != _shadow_digest(name)


def write(uid: int, name: str) -> None:
    _digest_path(uid).touch(0o600)
    _digest_path(uid).write_text(_shadow_digest(name))
    draft = paths.RUNTIME / f"draft-{os.getpid()}"
    draft.write_text(repr(clock.now()))
    draft.chmod(0o644)
    draft.replace(_path(uid))


def read(uid: int) -> float | None:
    """On `clock.now()`'s scale. None if there has been no password since boot."""
    try:
        return float(_path(uid).read_text())
    except FileNotFoundError:
        return None
