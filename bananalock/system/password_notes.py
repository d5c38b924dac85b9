"""When each account's password was last verified. Root writes the notes, and a boot clears them."""

import os
from pathlib import Path

from bananalock import clock
from bananalock.system import paths


def _path(uid: int) -> Path:
    return paths.RUNTIME / f"password-{uid}"


def write(uid: int) -> None:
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
