"""Enrols an account from a real camera, inside the service."""

import sys

assert sys.platform == "linux"

from collections.abc import Iterator, Mapping

from bananalock import clock
from bananalock.auth.enrolment import with_person
from bananalock.auth.store.file import Store
from bananalock.camera.devices import find_device
from bananalock.camera.webcam import Webcam
from bananalock.errors import UserError
from bananalock.models.preload import load_all
from bananalock.perception.measurements import Attention
from bananalock.runtime.admin import new_person
from bananalock.runtime.capture import BUSY_PATIENCE_S, LONGEST_S, REMEDIES, templates_in
from bananalock.runtime.messages import View
from bananalock.runtime.preview import Previewer
from bananalock.runtime.recogniser import Recogniser
from bananalock.settings import file as settings_file
from bananalock.settings.schema import DEFAULTS, KeyStorage
from bananalock.system import cameras, paths
from bananalock.system.account import Account
from bananalock.system.client import Client


def enrol(account: Account, camera_name: str, settings: Mapping[str, object], client: Client) -> str:
    """Adds a look, and returns the camera's name. Raises UserError."""
    if problem := load_all(paths.MODELS):
        raise UserError(f"{problem} Reinstall the package.")
    device = find_device(camera_name, cameras.real_cameras())
    client.say(f"Look at {device.name}, and move your head a little.")
    with cameras.opened(device, client.is_waiting, BUSY_PATIENCE_S) as camera:
        templates, _ = templates_in(_views(camera, client))
    new = new_person(account.name, templates, device.id)
    Store(account.home, KeyStorage.FILE).update(
        lambda people: with_person([one for one in people if one.name == account.name], new)
    )
    if settings:
        settings_file.save(account.home, settings)
    return device.name


def _views(camera: Webcam, client: Client) -> Iterator[View]:
    """Tells the client each piece of advice once."""
    recogniser, previewer = Recogniser((), DEFAULTS), Previewer()
    deadline, advised = clock.now() + LONGEST_S, list[str]()
    while clock.now() < deadline:
        seen = recogniser.observe(camera.read(), Attention.UNLOCK, camera.device, every_face=True)
        if seen and recogniser.picture:
            view = previewer.view(recogniser.picture, recogniser.faces, seen, camera.device.id)
            if view.advice and REMEDIES[view.advice] not in advised:
                advised.append(REMEDIES[view.advice])
            yield view
        client.say(advised[-1] if advised else "")
