"""Cameras by name. No window shows an id."""

from collections import Counter
from collections.abc import Iterable

from PySide6.QtCore import QCoreApplication

from bananalock.camera.devices import Device, list_devices
from bananalock.home import Home
from bananalock.runtime.known_cameras import name_of


def names_by_id(home: Home, camera_ids: Iterable[str]) -> dict[str, str]:
    """Blocks."""
    wanted = set(camera_ids)
    connected = list_devices() if wanted else []
    return {camera_id: name_of(home, camera_id, connected) for camera_id in wanted}


def camera_choices(devices: Iterable[Device]) -> dict[str, str]:
    """The words for each id in a list to choose from. Cameras with the same name are numbered."""
    infrared = QCoreApplication.translate("Camera", "{name} (infrared)")
    choices, count = {}, Counter[str]()
    for device in devices:
        name = infrared.format(name=device.name) if device.infrared else device.name
        count[name] += 1
        choices[device.id] = name if count[name] == 1 else f"{name} ({count[name]})"
    return choices
