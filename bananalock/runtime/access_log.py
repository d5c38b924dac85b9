"""Who locked, unlocked, was refused or changed something, and why. One JSON object per line."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from enum import StrEnum

from bananalock.home import Home, exclusive, read_bounded, remove, stamp_of, write_private

KEPT_BYTES = 256 * 1024
"""About 2,500 entries. Small enough to rewrite whole, which makes every addition atomic."""
MAX_FILE_BYTES = 64 * KEPT_BYTES
MAX_FIELD_CHARACTERS = 500
MAX_TIME_S = 2**35
"""Later dates cannot be shown on every platform."""
FOLLOW_EVERY_S = 0.25


class Change(StrEnum):
    """The events that are not the guard's own `Act`s."""

    ENROLL = "enroll"
    REMOVE = "remove"
    PERSON = "change"
    SETTINGS = "config"
    WEAKER = "weaker"
    """The running app has adopted less strict settings, however they came to be in the file."""


class AdminPrompt(StrEnum):
    """The events of face for sudo and polkit. Their reason names the one that asked: `sudo: stranger`."""

    GRANTED = "admin-granted"
    REFUSED = "admin-refused"


class Detail(StrEnum):
    """The reason of a `Change`, where that is not a list of settings."""

    FACE_ADDED = "face added"
    PERSON_REMOVED = "person removed"
    ADMIN_FACE_ADDED = "face added for sudo and polkit"
    ADMIN_FACE_REMOVED = "face removed for sudo and polkit"
    GESTURE_CHANGED = "gesture changed"
    LOOK_DELETED = "look deleted"
    LEARNED_CLEARED = "learned looks cleared"
    DEFAULTS_RESTORED = "defaults restored"
    RENAMED_TO = "renamed to "
    ROLE = "role "
    """These two are followed by the new name or role."""


@dataclass(frozen=True)
class Entry:
    time: float
    """Unix time."""
    event: str
    reason: str
    person: str | None


class AccessLog:
    def __init__(self, home: Home) -> None:
        self._path = home.log

    def add(self, event: str, reason: str, person: str | None = None) -> None:
        """Append an entry, dropping the oldest to make room. Waits for the disk, and raises UserError."""
        cut = slice(MAX_FIELD_CHARACTERS)
        with exclusive(self._path):
            entry = Entry(round(time.time(), 3), event[cut], reason[cut], person and person[cut])
            lines = [self._content().rstrip(b"\n"), json.dumps(asdict(entry)).encode(), b""]
            content = b"\n".join(lines).lstrip(b"\n")
            if len(content) > KEPT_BYTES:
                content = content[-KEPT_BYTES:].partition(b"\n")[2]
            write_private(self._path, content)

    def entries(self) -> list[Entry]:
        """Oldest first. A line that is not an entry is passed over."""
        return list(filter(None, map(_entry, self._content().splitlines())))

    def follow(self) -> Iterator[Entry]:
        """Every entry, and then each new one. Never ends."""
        lines: list[bytes] = []
        while True:
            stamp = stamp_of(self._path)
            earlier, lines = lines, self._content().splitlines()
            yield from filter(None, map(_entry, _added(earlier, lines)))
            while stamp_of(self._path) == stamp:
                time.sleep(FOLLOW_EVERY_S)

    def clear(self) -> None:
        with exclusive(self._path):
            remove(self._path)

    def _content(self) -> bytes:
        return read_bounded(self._path, MAX_FILE_BYTES) or b""


def _added(earlier: list[bytes], now: list[bytes]) -> list[bytes]:
    """Lines are dropped at the start and added at the end, so what stays is a tail of `earlier`."""
    for dropped, line in enumerate(earlier):
        kept = len(earlier) - dropped
        if now[:1] == [line] and now[:kept] == earlier[dropped:]:
            return now[kept:]
    return now


def _entry(line: bytes) -> Entry | None:
    with suppress(ValueError, RecursionError):
        match json.loads(line):
            case {
                "time": int() | float() as when,
                "event": str(event),
                "reason": str(reason),
                "person": str() | None as person,
            } if 0 <= when < MAX_TIME_S:
                return Entry(when, event, reason, person)
    return None
