"""What the open watcher's process is told and answers. It imports little, so that the process stays small."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

DONE, OPENED, FREED = b"d", b"o", b"f"

own_open_listeners: set[Callable[[str | Path, bool], None]] = set()
"""Each is called with the path, and with True before our own open and False after it."""


@contextmanager
def own_open(path: str | Path) -> Iterator[None]:
    """One open of `path` inside this block is ours."""
    for announce in own_open_listeners:
        announce(path, True)
    try:
        yield
    finally:
        for announce in own_open_listeners:
            announce(path, False)
