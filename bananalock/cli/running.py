"""The commands that talk to the running app, or stand in for it when they need the camera."""

from argparse import Namespace
from contextlib import suppress
from dataclasses import replace

from bananalock.cli.output import say
from bananalock.errors import Refused
from bananalock.runtime.control.channel import Message, NotRunning, request
from bananalock.runtime.options import Options

QUICK_S = 5.0
WITH_CAMERA_S = 70.0

SENTENCES = {
    "starting": "Starting.",
    "not-enrolled": "Nobody is enrolled, so nothing is guarded.",
    "not-guarding": "Not guarding.",
    "guarding": "Guarding.",
    "about-to-lock": "About to lock.",
    "cannot-see-you": "Cannot see you, so it locks only after 5 minutes without input.",
    "camera-in-use": "Another program has the camera, so it locks only after 30 minutes without input.",
    "paused": "Paused.",
    "locking": "Locking.",
    "lock-failed": "The desktop did not lock. Trying again.",
    "locked": "Locked.",
    "password-needed": "Locked until the password is typed.",
}


def with_camera(options: Options, message: Message) -> Message:
    """The running app's answer. With none running, or another camera named, a camera process of our own."""
    if options.camera is None:
        with suppress(NotRunning):
            return request(options.home, message, WITH_CAMERA_S)
    from bananalock.runtime.control.handler import answer
    from bananalock.runtime.service import Service

    with Service(options, desktop=False) as service:
        return answer(service, lambda: None, message)


class RunningApp:
    """What `Admin` needs of the app, from another process."""

    def __init__(self, options: Options) -> None:
        self._options = options

    @property
    def guarding(self) -> bool:
        with suppress(NotRunning):
            return bool(request(self._options.home, {"command": "status"}, QUICK_S)["people"])
        return False

    def prove(self) -> None:
        # Under the stored settings: `--set` must not lower the bar for what is stored.
        with_camera(replace(self._options, overrides={}), {"command": "prove"})

    def reload(self) -> None:
        with suppress(NotRunning):
            request(self._options.home, {"command": "reload"}, WITH_CAMERA_S)


def _tell(options: Options, given: Namespace, message: Message, timeout: float = WITH_CAMERA_S) -> None:
    reply = request(options.home, message, timeout)
    left = f" {reply['seconds_left']:.0f} s left." if reply["seconds_left"] else ""
    say(given, f"{SENTENCES[reply['state']]}{left} {reply['problem'] or ''}".strip(), reply)


def status(options: Options, given: Namespace) -> None:
    _tell(options, given, {"command": "status"}, QUICK_S)


def lock(options: Options, given: Namespace) -> None:
    _tell(options, given, {"command": "lock", "until_password": given.until_password})


def pause(options: Options, given: Namespace) -> None:
    _tell(options, given, {"command": "pause", "seconds": given.minutes and given.minutes * 60})


def resume(options: Options, given: Namespace) -> None:
    _tell(options, given, {"command": "resume"})


def stop(options: Options, given: Namespace) -> None:
    request(options.home, {"command": "quit"}, WITH_CAMERA_S)
    say(given, "Quitting.", {"state": "quitting"})


def verify(options: Options, given: Namespace) -> None:
    try:
        person = with_camera(options, {"command": "verify"})["person"]
    except Refused:
        if given.json:
            say(given, "", {"person": None})
        raise
    say(given, person, {"person": person})
