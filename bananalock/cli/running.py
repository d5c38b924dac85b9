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
    "not-enrolled": "Nobody is enrolled, so BananaLock is not guarding.",
    "not-guarding": "Not guarding.",
    "guarding": "Guarding.",
    "about-to-lock": "About to lock.",
    "cannot-see-you": "Cannot see you. "
    "The screen locks if the keyboard and mouse are not used for 2 minutes.",
    "camera-in-use": "Another program is using the camera. "
    "The screen locks if the keyboard and mouse are not used for 10 minutes.",
    "paused": "Paused.",
    "locking": "Locking.",
    "lock-failed": "The screen did not lock. BananaLock is trying again.",
    "locked": "Locked.",
    "password-needed": "Locked. Only the password unlocks the screen this time.",
}
CAUSES = {
    "too-dark": "It is too dark.",
    "no-face": "No face is in view.",
    "no-picture": "The camera gives no picture.",
    "login-face": "The face at the desk is not recognised, but is assumed to be whoever logged in.",
    "call-or-film": "Guarding resumes when this call or film ends.",
    "on-mains": "The computer is plugged in, and the battery_only setting is on.",
    "trusted-network": "The computer is on a network in the trusted_networks setting.",
}


def _in_words(reply: Message) -> str:
    why = f" {CAUSES[reply['reason']]}" if reply["reason"] in CAUSES else ""
    left = f" {reply['seconds_left']:.0f} seconds left." if reply["seconds_left"] else ""
    new = f" Nobody is enrolled on {reply['new_camera']}." if reply.get("new_camera") else ""
    return f"{SENTENCES[reply['state']]}{why}{left}{new} {reply['problem'] or ''}".strip()


def _tell(options: Options, given: Namespace, reply: Message) -> None:
    _warn_of_unused(options)
    say(given, _in_words(reply), reply)


def _warn_of_unused(options: Options) -> None:
    """Not an error, since scripts pass every command the options that they started the app with."""
    if options.overrides or options.camera:
        remark("--set and --camera do not change the running app. Use `bananalock config set` instead.")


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
