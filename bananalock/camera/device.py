"""A camera that has been found."""

import re
from dataclasses import dataclass

INFRARED_NAME = re.compile(r"\b(IR|infrared)\b", re.IGNORECASE)
VIRTUAL = "virtual:"


@dataclass(frozen=True)
class Device:
    id: str
    name: str
    path: str
    """The device node; on Windows and macOS, the camera's number. Valid until it is unplugged."""
    infrared: bool


def hardware_of(camera_id: str) -> str:
    """The id without its port."""
    return camera_id.partition("@")[0]


def same_camera(stored_id: str, device: Device) -> bool:
    """Whether `device` is that camera, on any port. Only a serial number tells two of one model apart."""
    return hardware_of(stored_id) == hardware_of(device.id)
