"""Runs the random prompts on an account's enrolled camera."""

import sys

assert sys.platform == "linux"

from concurrent.futures import Future, ThreadPoolExecutor
from random import SystemRandom

from bananalock import clock
from bananalock.auth.authenticator import Authenticator, Verdict
from bananalock.auth.counters import Counters
from bananalock.auth.people import Person
from bananalock.auth.store.file import Store
from bananalock.camera.device import Device, device_with_id
from bananalock.camera.frames import CameraBusy, CameraError
from bananalock.camera.live import Interrupted
from bananalock.camera.webcam import Webcam
from bananalock.perception.measurements import Attention
from bananalock.reasons import Reason
from bananalock.settings.file import load
from bananalock.settings.schema import KeyStorage, UnlockMode
from bananalock.system import cameras, paths
from bananalock.system.account import Account
from bananalock.system.client import Client
from bananalock.system.obstacles import Obstacle, Stopped
from bananalock.system.prompting import Prompting

BUSY_PATIENCE_S = 0.5
"""The tray app lets go well within this, and any other program will not."""
LONGEST_S = 28.0


def check(account: Account, counters: Counters, client: Client) -> Verdict:
    """The camera is closed and the attempt is stored before it returns. Raises Stopped."""
    # By name too, since the uid of a deleted account may be given to a new one.
    people = [one for one in Store(account.home, KeyStorage.FILE).load() if one.name == account.name]
    if not people:
        raise Stopped(Obstacle.NOT_ENROLLED)
    with ThreadPoolExecutor(1) as pool:  # the exposure settles while the models load
        opening = pool.submit(cameras.opened, _camera_of(people[0]), client.is_waiting, BUSY_PATIENCE_S)
        try:
            return _prompt(account, Authenticator(people, counters), opening, client)
        except (CameraError, Interrupted) as error:
            raise Stopped(
                Reason.CAMERA_BUSY if isinstance(error, CameraBusy) else Reason.NO_PICTURE
            ) from error
        finally:
            if not opening.exception():
                opening.result().close()


def _camera_of(person: Person) -> Device:
    connected = cameras.real_cameras()
    for enrolled in person.cameras:
        if device := device_with_id(enrolled, connected):
            return device
    raise Stopped(Reason.WRONG_CAMERA)


def _prompt(
    account: Account, authenticator: Authenticator, opening: Future[Webcam], client: Client
) -> Verdict:
    # Imported while the camera opens.
    from bananalock.models.preload import load_all
    from bananalock.runtime.recogniser import Recogniser

    client.say("look at the camera.")
    if load_all(paths.MODELS):
        raise Stopped(Reason.MODELS_MISSING)
    settings = load(account.home, {"unlock_mode": UnlockMode.CHALLENGE})
    recogniser = Recogniser(list(authenticator.people.values()), settings)
    client.say()
    camera = opening.result()
    started_at = clock.now()
    prompting, charged = Prompting(started_at, authenticator, SystemRandom()), False
    while clock.now() - started_at < LONGEST_S:
        seen = recogniser.observe(camera.read(recogniser.next_due), Attention.UNLOCK, camera.device)
        if seen and (verdict := prompting.see(clock.now(), seen)):
            if verdict.accepted or not charged:  # once begun, every refusal stays a failure
                account.save(authenticator.counters)
            return verdict
        if prompting.begun and not charged:
            account.save(authenticator.counters, unfinished=True)
            charged = True
        client.say(prompting.text)
    raise Stopped(Reason.TIME_UP)
