"""A camera that has been found."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

INFRARED_NAME = re.compile(r"\b(IR|infrared)\b", re.IGNORECASE)
VIRTUAL, PIPEWIRE = "virtual:", "pipewire:"
ID_PREFIXES = ("usb:", "builtin:", VIRTUAL, PIPEWIRE)
CAMERA_ID = re.compile(rf"\b(?:{'|'.join(ID_PREFIXES)})[^\s,]*[^\s,.)]")
"""Finds an id within a sentence."""


@dataclass(frozen=True)
class Device:
    id: str
    name: str
    path: str
    """The device node; on Windows and macOS, the camera's number. Valid until it is unplugged."""
    infrared: bool

    @property
    def virtual(self) -> bool:
        return self.id.startswith(VIRTUAL)

    @property
    def ordinary(self) -> bool:
        """A real colour camera. Only these are suggested for enrolment."""
        return not (self.virtual or self.infrared)


def hardware_of(camera_id: str) -> str:
    """The id without its port."""
    return camera_id.partition("@")[0]


def same_camera(stored_id: str, device: Device) -> bool:
    """Whether `device` is that camera, on any port. Only a serial number tells two of one model apart."""
    return hardware_of(stored_id) == hardware_of(device.id)


def device_with_id(camera_id: str, devices: Iterable[Device]) -> Device | None:
    """The camera with exactly that id, or else the same camera on another port."""
    same = [device for device in devices if same_camera(camera_id, device)]
    return min(same, key=lambda device: device.id != camera_id, default=None)


def same_name(typed: str, name: str) -> bool:
    return typed.strip().casefold() == name.casefold()
