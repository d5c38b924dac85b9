"""The running app's side of the commands."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bananalock import clock
from bananalock.auth.store.format import template_record
from bananalock.errors import UserError
from bananalock.runtime.camera_check import check_camera
from bananalock.runtime.capture import capture
from bananalock.runtime.control.channel import FEED, Message
from bananalock.runtime.service import Service
from bananalock.session.events import Ask, Proof, Request
from bananalock.session.status import Status
from bananalock.settings.schema import parse


def _described(service: Service, status: Status) -> Message:
    return {
        "state": status.state,
        "reason": status.reason,
        "seconds_left": None if status.until is None else round(max(0.0, status.until - clock.now()), 1),
        "camera_on": status.camera_on,
        "problem": status.problem,
        "extra_models": not status.no_extra_models,
        "camera": status.camera and status.camera.name,
        "new_camera": status.new_camera and status.new_camera.name,
        "people": len(service.stored.people),
    }


def _watch(service: Service, send: Callable[[Message], None]) -> Callable[[], None]:
    sending, sent = threading.Lock(), None

    def send_if_changed(_: object = None) -> None:
        nonlocal sent
        with sending:
            status = service.status
            message = _described(service, status)
            if (news := message | {"seconds_left": status.until and round(status.until)}) != sent:
                sent = news
                send(message)

    unsubscribe = service.subscribe(send_if_changed)
    send_if_changed()
    return unsubscribe


def _check_in_force(service: Service, message: Message) -> None:
    """The app's camera cannot serve a command that was given other settings than the app has."""
    for key, value in message.get("settings", {}).items():
        service.wait_until_started()
        if parse(key, value) != getattr(service.stored.settings, key):
            raise UserError(
                f"BananaLock is already running with a different value of {key}, so --set would be ignored. "
                "Use `bananalock config set`, or quit it first."
            )


def answer(service: Service, show_window: Callable[[], None], message: Message) -> Message:
    """Blocks. Nothing that can be asked here unlocks."""
    match message:
        case {"command": "status"}:
            pass
        case {"command": "watch"}:
            return {FEED: partial(_watch, service)}
        case {"command": "show"}:
            show_window()
        case {"command": "reload"}:
            service.reload()
        case {"command": "lock", "until_password": bool(until_password)}:
            service.lock(until_password=until_password)
        case {"command": "pause", "seconds": float() | None as seconds}:
            _with_proof(service, Request(Ask.PAUSE, seconds, for_call="for_call" in message), message)
        case {"command": "resume"}:
            service.resume()
            service.settle()
        case {"command": "quit"}:
            _with_proof(service, Request(Ask.QUIT), message)
        case {"command": "verify"}:
            _check_in_force(service, message)
            return {"person": service.ask(Request(Ask.VERIFY))}
        case {"command": "prove", "enrolling": bool(enrolling)}:
            _with_proof(service, Request(Ask.ENROL if enrolling else Ask.CHANGE), message)
        case {"command": "capture"}:
            try:
                _check_in_force(service, message)
                templates, camera = capture(service)
            finally:
                service.end_enrolment()
            return {"templates": list(map(template_record, templates)), "camera": camera}
        case {"command": "end-enrolment"}:
            service.end_enrolment()
        case {"command": "camera-free"}:
            service.camera_is_free()
        case {"command": "check-camera"}:
            _check_in_force(service, message)
            fps, advice = check_camera(service)
            return {"fps": fps, "advice": advice}
        case _:
            raise UserError(
                "The running app is a different version from this command. Quit it and start it again."
            )
    return _described(service, service.status)


def _with_proof(service: Service, request: Request, message: Message) -> None:
    match message:
        case {"password": str(password)}:
            service.ask_with_password(request, password)
        case {"by_lock": True}:
            service.ask(replace(request, proof=Proof.LOCK))
        case _:
            service.ask(request)
