"""Keeps what is slow to derive from the installed models."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from bananalock.errors import UserError
from bananalock.home import APP_NAME, write_private


def _folder() -> Path:
    return platformdirs.user_cache_path(APP_NAME, appauthor=False)


def has(name: str, version: str) -> bool:
    """Without checking that it is intact."""
    return any(_folder().glob(f"{name}-{version}.*"))


def cached(name: str, version: str, make: Callable[[], bytes]) -> Path | bytes:
    """An intact file in the user's cache, from `make` if need be. What `make` gives if it cannot be written.

    A file's name carries its checksum, since damaged weights would still load and give wrong answers.
    Other versions are deleted.
    """
    folder = _folder()

    def path_for(content: bytes) -> Path:
        return folder / f"{name}-{version}.{zlib.crc32(content):08x}"

    for path in folder.glob(f"{name}-*"):
        with suppress(OSError):
            if path == path_for(path.read_bytes()):
                return path
            path.unlink()
    content = make()
    try:
        write_private(path := path_for(content), content)
    except UserError:  # a full disk only makes the next start slower
        return content
    return path  # given bytes, ONNX Runtime would hold them for as long as the network
