"""Turns what the guard knows into what the built-in lock screen says."""

import math

from bananalock.auth.attempts import Progress
from bananalock.desktop.builtin.protocol import Cue, Scene
from bananalock.perception.steps import Step
from bananalock.reasons import Reason
from bananalock.session.events import Act, Decision
from bananalock.session.status import State, Status
from bananalock.settings.schema import UnlockMode

REFUSAL_SHOWN_S = 2.0
SHOWN_REASONS = (Reason.MISTIMED, Reason.TOO_FEW_FRAMES)
CUES = {
    UnlockMode.CHALLENGE: Cue.CHALLENGE,
    UnlockMode.GESTURE: Cue.GESTURE,
    UnlockMode.HANDS_FREE: Cue.HANDS_FREE,
}


class LockScreenState:
    def __init__(self) -> None:
        self._refusal: Reason | None = None
        self._refused_at = -math.inf
        self._refused_steps: tuple[Step, ...] | None = ()
        """Those that the guard keeps after a refusal. None until the next scene."""

    def note(self, t: float, decision: Decision) -> None:
        if decision.act is Act.REFUSE:
            # Whether a face or a secret gesture was the wrong one would guide the next guess.
            self._refusal = decision.reason if decision.reason in SHOWN_REASONS else None
            self._refused_at, self._refused_steps = t, None

    def scene(
        self, t: float, status: Status, progress: Progress | None, mode: UnlockMode, *, no_camera: bool
    ) -> Scene:
        landed = self._steps_since_refusal(progress.landed if progress else ())
        if status.state is State.PASSWORD_NEEDED or mode not in CUES:
            return Scene(Cue.PASSWORD, status.reason)
        if no_camera:
            return Scene(Cue.NO_CAMERA)
        if not status.camera_on:
            return Scene(Cue.ASLEEP if status.state is State.LOCKED else Cue.LOOKING)
        under_way = progress and (progress.prompt or landed)
        if t - self._refused_at < REFUSAL_SHOWN_S and not under_way:
            return Scene(Cue.REFUSED, self._refusal)
        if progress is None:
            return Scene(Cue.LOOKING)
        return Scene(CUES[mode], None, 0 if mode is UnlockMode.HANDS_FREE else landed, progress.prompt)

    def _steps_since_refusal(self, steps: tuple[Step, ...]) -> int:
        if self._refused_steps is None:
            self._refused_steps = steps
        elif steps[: len(self._refused_steps)] != self._refused_steps:
            self._refused_steps = ()
        return len(steps) - len(self._refused_steps)
