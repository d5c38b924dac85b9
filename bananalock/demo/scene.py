"""Runs the demo's footage through the real engine. It uses no stored face, no setting and no locker."""

import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from bananalock.auth.enrolment import templates_from
from bananalock.auth.media import samples_in
from bananalock.auth.people import Person
from bananalock.camera.frames import Pixels
from bananalock.camera.recording import Recording
from bananalock.demo import footage
from bananalock.models.preload import load_all
from bananalock.runtime.replay import Replay
from bananalock.session.events import Decision
from bananalock.session.status import Status
from bananalock.settings.schema import DEFAULTS

NAME = "Alex"


@dataclass(frozen=True, eq=False)
class SceneState:
    t: float
    bgr: Pixels
    status: Status
    """Its `until` is on the same clock as `t`."""
    decisions: list[Decision]


def play(show: Callable[[SceneState], None], *, real_time: bool) -> None:
    """Blocks. In real time `show` gets every frame, otherwise only the guard's steps. It may raise."""
    load_all()
    templates = templates_from(samples_in(footage.carphone_path()), "the demo's video")
    person = Person(NAME, tuple(templates))
    with tempfile.TemporaryDirectory(prefix="bananalock-demo-") as folder:
        path = footage.write(Path(folder) / "scene.mp4", footage.leave_and_return())
        with closing(Recording(path)) as recording, closing(Recording(path)) as for_display:
            replay = Replay(recording, [person], DEFAULTS)
            began, bgr, shown_to, status = time.monotonic(), footage.room(), -1.0, replay.guard.status

            def after_step(t: float, decisions: list[Decision]) -> None:
                nonlocal bgr, shown_to, status
                # The guard skips most frames, so the ones to show are read separately.
                while real_time and shown_to < t and (frame := for_display.read()):
                    bgr, shown_to = frame.bgr, frame.t
                    time.sleep(max(0.0, began + frame.t - time.monotonic()))
                    show(SceneState(frame.t, bgr, status, []))
                status = replay.guard.status
                show(SceneState(t, bgr, status, decisions))

            replay.run(after_step)
