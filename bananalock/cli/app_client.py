"""How commands reach the running app, and give it proof of the owner."""

import getpass
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from bananalock.cli.output import CANCELLED, agrees, can_ask, remark
from bananalock.errors import Refused, UserError
from bananalock.runtime.control.channel import Message, NotRunning, request
from bananalock.runtime.options import Options

if TYPE_CHECKING:
    from bananalock.runtime.admin import Admin

NOT_CONFIRMED = "Could not confirm that it is you."
QUICK_S = 5.0
SLOW_S = 160.0
"""Long enough for the camera, and for a lock that waits for the password."""
SEEING_SETTINGS = ("camera", "match_threshold", "blink_sensitivity", "lip_sensitivity", "models_dir")
"""They change what a command sees through the camera."""


def with_camera(options: Options, message: Message) -> Message:
    """The running app's answer. With none running, or another camera named, a camera process of our own."""
    if options.camera is None:
        wanted = {key: value for key, value in options.overrides.items() if key in SEEING_SETTINGS}
        with suppress(NotRunning):
            return request(options.home, message | {"settings": wanted}, SLOW_S)
    from bananalock.runtime.capture import views
    from bananalock.runtime.control.handler import answer
    from bananalock.runtime.service import Service

    try:
        with Service(options, desktop=False) as service, ExitStack() as camera:
            if isinstance(options.camera, str) and "password" not in message and RunningApp(options).running:
                with suppress(UserError):  # wait for the app to let go, or a proof would find it busy
                    next(camera.enter_context(views(service)))
            return answer(service, lambda: None, message)
    finally:
        with suppress(UserError):  # a running app must hear of the attempts that were spent
            RunningApp(options).reload()


def with_proof(send: Callable[[Message], Message], *, may_lock: bool = True) -> Message:
    """Tries the face, and then on a terminal the password. `send` adds its argument to the message."""
    try:
        return send({})
    except Refused as refusal:
        if not can_ask():
            raise Refused(
                f"{NOT_CONFIRMED} {refusal} Run the command in a terminal to use your password instead."
            ) from None
        from bananalock.desktop.detect import password_checker

        has_pam = password_checker() is not None
        if not (has_pam or may_lock):
            raise
        remark(f"{NOT_CONFIRMED} {refusal}")
    with suppress(EOFError):
        if has_pam:
            return send({"password": getpass.getpass("Your password: ")})
        if agrees("Lock the screen now? Unlocking it with your password confirms that it is you."):
            return send({"by_lock": True})
    raise Refused(CANCELLED)


def admin_for(options: Options) -> "Admin":
    from bananalock.runtime.admin import Admin  # slow to import, and only changes need it

    return Admin(options, RunningApp(options))


class RunningApp:
    """What `Admin` needs of the app, from another process."""

    def __init__(self, options: Options) -> None:
        self._options = options

    @property
    def running(self) -> bool:
        with suppress(NotRunning):
            return bool(request(self._options.home, {"command": "status"}, QUICK_S))
        return False

    def prove(self, *, enrolling: bool) -> None:
        # Under the stored settings: `--set` must not lower the bar for what is stored.
        options, message = replace(self._options, overrides={}), {"command": "prove", "enrolling": enrolling}
        running = self.running
        # Only a proof that the app has seen makes it pause, and leave the camera to the enrolment.
        app_first = running and enrolling and isinstance(options.camera, str)

        def send(proof: Message) -> Message:
            if app_first:
                try:
                    return request(options.home, message | proof, SLOW_S)
                except Refused:
                    if proof:
                        raise
            return with_camera(options, message | proof)

        with_proof(send, may_lock=app_first or (running and options.camera is None))

    def end_enrolment(self) -> None:
        with suppress(UserError):  # the pause also ends by itself
            request(self._options.home, {"command": "end-enrolment"}, QUICK_S)

    def reload(self) -> None:
        with suppress(NotRunning):
            request(self._options.home, {"command": "reload"}, SLOW_S)
