"""Enrolment from the camera without a window."""

import queue
from contextlib import suppress

from bananalock import clock
from bananalock.app.messages import Advice, Trouble, View
from bananalock.app.service import Service
from bananalock.camera.frames import CameraBusy
from bananalock.errors import UserError
from bananalock.identity.enrolment import Shot, looks_in
from bananalock.identity.people import Embedding

ENOUGH_SHOTS = 30
FEWEST_SHOTS = 10
LONGEST_S = 20.0
BUSY_PATIENCE_S = 2.5
"""A running BananaLock lets go of the camera within this."""

REMEDIES = {
    Advice.NO_FACE: "No face was found. Sit in front of the camera.",
    Advice.TOO_DARK: "It is too dark. Turn on a light.",
    Advice.BACKLIT: "The light is behind you. Light your face.",
    Advice.TOO_FAR: "You are too far away. Come closer.",
    Advice.TWO_FACES: "There is more than one face. Enrol alone.",
    Advice.HOLD_STILL: "The picture is blurred. Hold still.",
    Advice.FACE_THE_CAMERA: "You are turned away. Face the camera.",
}


def capture(service: Service) -> tuple[list[Embedding], str | None]:
    """Blocks. The looks of whoever is at the camera, and that camera's id. Raises UserError."""
    views: queue.SimpleQueue[View | Trouble] = queue.SimpleQueue()
    shots: list[Shot] = []
    camera_id, failure = None, UserError("The camera gave no picture. Unlock the screen and try again.")
    advice, began = None, clock.now()
    stop = service.preview(views.put)
    try:
        with suppress(queue.Empty):
            while len(shots) < ENOUGH_SHOTS:
                view = views.get(timeout=max(0.0, began + LONGEST_S - clock.now()))
                if isinstance(view, Trouble):
                    if isinstance(view.error, CameraBusy) and clock.now() - began < BUSY_PATIENCE_S:
                        continue
                    failure = UserError(f"{advice or ''} {view.error}".strip())
                    break
                camera_id = view.camera_id
                if view.advice:
                    advice = REMEDIES[view.advice]
                    failure = UserError(advice)
                if view.shot:
                    shots.append(view.shot)
    finally:
        stop()
    if len(shots) < FEWEST_SHOTS:
        raise failure
    return looks_in(shots, "the camera's picture"), camera_id
