"""Cameras by name. No window shows an id."""

from collections import Counter
from collections.abc import Iterable

from PySide6.QtCore import QCoreApplication

from bananalock.camera.device import Device
from bananalock.home import Home
from bananalock.runtime.camera_names import CameraNames


def names_by_id(home: Home, camera_ids: Iterable[str]) -> dict[str, str]:
    """Blocks."""
    names = CameraNames(home)
    return {camera_id: names.name_of(camera_id) for camera_id in set(camera_ids)}


def camera_choices(devices: Iterable[Device]) -> dict[str, str]:
    """The words for each id in a list to choose from. Cameras with the same name are numbered."""
    infrared = QCoreApplication.translate("Camera", "{name} (infrared)")
    choices, count = {}, Counter[str]()
    for device in devices:
        name = infrared.format(name=device.name) if device.infrared else device.name
        count[name] += 1
        choices[device.id] = name if count[name] == 1 else f"{name} ({count[name]})"
    return choices
