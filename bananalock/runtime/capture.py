"""Reading the camera's pictures, and enrolling from them, without a window."""

import queue
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from bananalock import clock
from bananalock.auth.enrolment import FaceSample, templates_from
from bananalock.auth.people import Template
from bananalock.camera.frames import CameraBusy
from bananalock.errors import UserError
from bananalock.runtime.messages import Advice, CameraProblem, View
from bananalock.runtime.service import Service
from bananalock.session.opening_times import LONGEST_OPENING_S
from bananalock.session.status import LOCKED_STATES

ENOUGH_SAMPLES = 30
FEWEST_SAMPLES = 10
LONGEST_S = 20.0
BUSY_PATIENCE_S = 2.5
"""A running BananaLock lets go of the camera within this."""
NO_PICTURE = "The camera gave no picture. If the screen is locked, unlock it. Then try again."

REMEDIES = {
    Advice.NO_FACE: "No face was found. Sit in front of the camera.",
    Advice.TOO_DARK: "It is too dark. Turn on a light.",
    Advice.BACKLIT: "The light is behind you. Turn towards it, or add a light in front.",
    Advice.TOO_FAR: "You are too far away. Come closer.",
    Advice.TWO_FACES: "More than one face is in view. Ask the others to step away.",
    Advice.HOLD_STILL: "The picture is blurred. Hold still.",
    Advice.FACE_THE_CAMERA: "You are turned away. Face the camera.",
}


@contextmanager
def views(service: Service) -> Iterator[Iterator[View]]:
    """The camera's pictures, for LONGEST_S from the first. Raises UserError if there are none."""
    inbox: queue.SimpleQueue[View | CameraProblem] = queue.SimpleQueue()

    def read() -> Iterator[View]:
        began, shown = clock.now(), False
        ends = began + LONGEST_OPENING_S
        with suppress(queue.Empty):
            while (left_s := ends - clock.now()) > 0:
                view = inbox.get(timeout=left_s)
                if isinstance(view, View):
                    shown, ends = True, ends if shown else clock.now() + LONGEST_S
                    yield view
                elif not isinstance(view.error, CameraBusy) or clock.now() - began >= BUSY_PATIENCE_S:
                    raise UserError(str(view.error))
        if not shown:
            raise UserError(NO_PICTURE)

    if service.status.state in LOCKED_STATES:
        raise UserError(NO_PICTURE)
    stop = service.preview(inbox.put)
    try:
        yield read()
    finally:
        stop()


def capture(service: Service) -> tuple[list[Template], str | None]:
    """Blocks. Raises UserError."""
    with views(service) as seen:
        return templates_in(seen)


def templates_in(seen: Iterable[View]) -> tuple[list[Template], str | None]:
    """The templates of whoever is at the camera, and that camera's id. Raises UserError."""
    samples: list[FaceSample] = []
    camera_id, advice, problem = None, "", ""
    try:
        for view in seen:
            camera_id, advice = view.camera_id, REMEDIES[view.advice] if view.advice else advice
            samples += filter(None, [view.sample])
            if len(samples) >= ENOUGH_SAMPLES:
                break
    except UserError as error:
        problem = str(error)
    if len(samples) < FEWEST_SAMPLES:
        raise UserError(
            f"{advice} {problem}".strip() or "The camera gave too few pictures. Try another camera."
        )
    return templates_from(samples, "the camera's picture"), camera_id
