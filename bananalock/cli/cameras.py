"""`cameras`."""

from argparse import Namespace

from bananalock.auth.people import Person
from bananalock.auth.store.file import Store
from bananalock.camera.device import hardware_of
from bananalock.cli.output import remark, say
from bananalock.errors import UserError
from bananalock.runtime.camera_names import CameraNames
from bananalock.runtime.options import Options
from bananalock.settings import file


def _enrolled_on(camera_id: str, people: tuple[Person, ...]) -> list[str]:
    return [person.name for person in people if hardware_of(camera_id) in map(hardware_of, person.cameras)]


def listing(options: Options, given: Namespace) -> None:
    people = None
    try:
        people = Store(options.home, file.load(options.home, options.overrides).key_storage).load()
    except UserError as error:
        remark(f"Cannot show who is enrolled. {error}")
    names = CameraNames(options.home)
    enrolled = {hardware_of(camera): camera for person in people or () for camera in person.cameras}
    cameras = {camera: None for camera in enrolled.values() if not names.device_of(camera)}
    for camera_id, device in ({one.id: one for one in names.connected} | cameras).items():
        name = device.name if device else names.name_of(camera_id)
        who = None if people is None else _enrolled_on(camera_id, people)
        fields = {
            "name": name,
            "id": camera_id,
            "connected": device is not None,
            "path": device and device.path,
            "infrared": device and device.infrared,
            "people": who,
        }
        where = f"connected as {device.path}{', infrared' * device.infrared}" if device else "not connected"
        looks = "" if who is None else f"; enrolled: {', '.join(who) or 'nobody'}"
        say(given, f"{name}: {where}{looks}", fields)
    if not given.json:
        if not names.connected:
            print("No camera is connected.")
        if untied := [person.name for person in people or () if not person.cameras]:
            say(
                given,
                f"Enrolled from photos or videos, and not yet seen by a camera: {', '.join(untied)}",
                {},
            )
