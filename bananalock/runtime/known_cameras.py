"""What is remembered about each camera that has been opened: its name, and how long it takes to open."""

import json
from collections.abc import Mapping
from contextlib import suppress

from bananalock.camera.device import Device, hardware_of
from bananalock.errors import UserError
from bananalock.home import Home, exclusive, read_bounded, write_private

FORMAT = 1
MAX_FILE_BYTES = 1024 * 1024
KEPT_CAMERAS = 100
UNNAMED = "A camera that is not connected"

Known = dict[str, tuple[str, float | None]]
"""Name and opening time, by `hardware_of` the camera's id."""


def load(home: Home) -> Known:
    """Empty if the file cannot be read, since it is all learned again."""
    known: Known = {}
    with suppress(UserError, ValueError, RecursionError):
        match json.loads(read_bounded(home.cameras, MAX_FILE_BYTES) or b"{}"):
            case {"cameras": list(records)}:
                for record in records:
                    match record:
                        case {"id": str(key), "name": str(name), "opening_s": float() | None as opening_s}:
                            known[key] = name, opening_s
    return known


def remember(home: Home, camera: Device, opening_s: float | None = None) -> None:
    """Raises UserError."""
    with exclusive(home.cameras):
        known = load(home)
        _, earlier_s = known.pop(hardware_of(camera.id), ("", None))
        known[hardware_of(camera.id)] = camera.name, earlier_s if opening_s is None else opening_s
        records = [{"id": key, "name": name, "opening_s": seconds} for key, (name, seconds) in known.items()]
        content = json.dumps({"format": FORMAT, "cameras": records[-KEPT_CAMERAS:]})
        write_private(home.cameras, content.encode())


def opening_times(home: Home) -> Mapping[str, float]:
    return {key: seconds for key, (_, seconds) in load(home).items() if seconds is not None}
