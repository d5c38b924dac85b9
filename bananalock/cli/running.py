"""The commands that talk to the running app."""

from argparse import Namespace

from bananalock.auth import counters
from bananalock.cli.app_client import QUICK_S, SLOW_S, RunningApp, can_ask, with_camera, with_proof
from bananalock.cli.output import say
from bananalock.errors import Refused
from bananalock.runtime.control.channel import Message, request
from bananalock.runtime.options import Options

SENTENCES = {
    "starting": "Starting.",
    "not-enrolled": "Nobody is enrolled, so nothing is guarded.",
    "not-guarding": "Not guarding.",
    "guarding": "Guarding.",
    "about-to-lock": "About to lock.",
    "cannot-see-you": "Cannot see you, so it locks only after 2 minutes without input.",
    "camera-in-use": "Another program has the camera, so it locks only after 10 minutes without input.",
    "paused": "Paused.",
    "locking": "Locking.",
    "lock-failed": "The desktop did not lock. Trying again.",
    "locked": "Locked.",
    "password-needed": "Locked until the password is typed.",
}
CAUSES = {
    "too-dark": "It is too dark.",
    "no-face": "No face is in view.",
    "no-picture": "The camera gives no picture.",
    "login-face": "The face at the desk is not recognised, and is taken for whoever logged in.",
}


def _tell(given: Namespace, reply: Message) -> None:
    why = f" {CAUSES[reply['reason']]}" if reply["reason"] in CAUSES else ""
    left = f" {reply['seconds_left']:.0f} s left." if reply["seconds_left"] else ""
    say(given, f"{SENTENCES[reply['state']]}{why}{left} {reply['problem'] or ''}".strip(), reply)


def status(options: Options, given: Namespace) -> None:
    _tell(given, request(options.home, {"command": "status"}, QUICK_S))


def lock(options: Options, given: Namespace) -> None:
    _tell(given, request(options.home, {"command": "lock", "until_password": given.until_password}, SLOW_S))


def pause(options: Options, given: Namespace) -> None:
    message = {"command": "pause", "seconds": given.minutes and given.minutes * 60}
    _tell(given, with_proof(lambda proof: request(options.home, message | proof, SLOW_S)))


def resume(options: Options, given: Namespace) -> None:
    _tell(given, request(options.home, {"command": "resume"}, SLOW_S))


def stop(options: Options, given: Namespace) -> None:
    with_proof(lambda proof: request(options.home, {"command": "quit"} | proof, SLOW_S))
    say(given, "Quitting.", {"state": "quitting"})


def verify(options: Options, given: Namespace) -> None:
    try:
        person = _verified(options)
    except Refused:
        if given.json:
            say(given, "", {"person": None})
        raise
    say(given, person, {"person": person})


def _verified(options: Options) -> str:
    """The password never stands for the face here. It only gives back the attempts that were used up."""
    if can_ask() and counters.load(options.home).exhausted:
        RunningApp(options).prove(enrolling=False)
    return str(with_camera(options, {"command": "verify"})["person"])
