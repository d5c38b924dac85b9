"""The commands that talk to the running app."""

import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress

from bananalock.auth import counters
from bananalock.cli.app_client import QUICK_S, SLOW_S, RunningApp, with_camera, with_proof
from bananalock.cli.output import can_ask, end_with_reader, remark, say
from bananalock.errors import Refused
from bananalock.runtime.control.channel import Message, NotRunning, request, subscribe
from bananalock.runtime.options import Options

RECONNECT_EVERY_S = 1.0
NOT_RUNNING: Message = {
    "state": "not-running",
    "reason": None,
    "seconds_left": None,
    "camera_on": False,
    "problem": None,
    "extra_models": None,
    "camera": None,
    "new_camera": None,
    "people": None,
}
SENTENCES = {
    "not-running": "Not running.",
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
    "call-or-film": "It guards again when this call or film ends.",
    "on-mains": "The computer is plugged in, and battery_only is set.",
    "trusted-network": "The computer is on one of the trusted_networks.",
}


def _in_words(reply: Message) -> str:
    why = f" {CAUSES[reply['reason']]}" if reply["reason"] in CAUSES else ""
    left = f" {reply['seconds_left']:.0f} s left." if reply["seconds_left"] else ""
    new = f" Nobody has a look on {reply['new_camera']}." if reply.get("new_camera") else ""
    return f"{SENTENCES[reply['state']]}{why}{left}{new} {reply['problem'] or ''}".strip()


def _tell(options: Options, given: Namespace, reply: Message) -> None:
    _warn_of_unused(options)
    say(given, _in_words(reply), reply)


def _warn_of_unused(options: Options) -> None:
    """Not an error, since scripts pass every command the options that they started the app with."""
    if options.overrides or options.camera:
        remark("--set and --camera do not change the app that is running. `bananalock config set` does.")


def _statuses(options: Options) -> Iterator[Message]:
    while True:
        with suppress(NotRunning):
            yield from subscribe(options.home, {"command": "watch"}, QUICK_S)
        yield NOT_RUNNING
        time.sleep(RECONNECT_EVERY_S)


def _watch(options: Options, given: Namespace) -> None:
    _warn_of_unused(options)
    end_with_reader()
    shown: object = None
    for reply in _statuses(options):
        if (line := reply if given.json else _in_words(reply)) != shown:
            say(given, _in_words(reply), reply)
            shown = line


def status(options: Options, given: Namespace) -> None:
    if given.watch:
        _watch(options, given)
    else:
        _tell(options, given, request(options.home, {"command": "status"}, QUICK_S))


def lock(options: Options, given: Namespace) -> None:
    message = {"command": "lock", "until_password": given.until_password}
    _tell(options, given, request(options.home, message, SLOW_S))


def pause(options: Options, given: Namespace) -> None:
    message = {"command": "pause", "seconds": given.minutes and given.minutes * 60}
    if given.until_call_ends:
        message["for_call"] = True
    _tell(options, given, with_proof(lambda proof: request(options.home, message | proof, SLOW_S)))


def resume(options: Options, given: Namespace) -> None:
    _tell(options, given, request(options.home, {"command": "resume"}, SLOW_S))


def stop(options: Options, given: Namespace) -> None:
    with_proof(lambda proof: request(options.home, {"command": "quit"} | proof, SLOW_S))
    _warn_of_unused(options)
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
