"""Between the ids that are stored and the names that people know their cameras by."""

from functools import cached_property

from bananalock.camera.device import CAMERA_ID, Device, device_with_id, hardware_of, same_name
from bananalock.errors import UserError
from bananalock.home import Home
from bananalock.runtime import known_cameras


class CameraNames:
    def __init__(self, home: Home) -> None:
        self._home = home

    @cached_property
    def connected(self) -> list[Device]:
        from bananalock.camera.devices import list_devices  # loads numpy

        return list_devices()

    @cached_property
    def known(self) -> known_cameras.Known:
        return known_cameras.load(self._home)

    def device_of(self, camera_id: str) -> Device | None:
        """None if it is not connected."""
        return device_with_id(camera_id, self.connected)

    def name_of(self, camera_id: str) -> str:
        """Lists the cameras only if it must, since that makes a running app let go of its own."""
        if known := self.known.get(hardware_of(camera_id)):
            return known[0]
        return device.name if (device := self.device_of(camera_id)) else known_cameras.UNNAMED

    def in_text(self, text: str) -> str:
        return CAMERA_ID.sub(lambda found: self.name_of(found[0]), text)

    def id_of(self, name: str) -> str | None:
        """Of a camera that is connected, or else of one that has been. Raises UserError if two share it."""
        named = [one for one in self.connected if same_name(name, one.name)]
        ids = [one.id for one in named if not one.infrared] or [one.id for one in named]
        ids = ids or [key for key, (its_name, _) in self.known.items() if same_name(name, its_name)]
        if len(ids) > 1:
            raise UserError(
                f"{len(ids)} cameras are called {name}. Give an id from `bananalock cameras --json`."
            )
        return next(iter(ids), None)
