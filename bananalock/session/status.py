"""What the guard is doing, for those who show it."""

from dataclasses import dataclass
from enum import StrEnum

from bananalock.perception.steps import Step
from bananalock.reasons import Reason


class State(StrEnum):
    STARTING = "starting"
    NOT_ENROLLED = "not-enrolled"
    FAULT = "not-guarding"
    """The faces cannot be read, or there is no locker. `Status.problem` says which."""
    GUARDING = "guarding"
    COUNTDOWN = "about-to-lock"
    BLIND = "cannot-see-you"
    CAMERA_BUSY = "camera-in-use"
    PAUSED = "paused"
    LOCKING = "locking"
    LOCK_FAILED = "lock-failed"
    LOCKED = "locked"
    PASSWORD_NEEDED = "password-needed"


@dataclass(frozen=True)
class Progress:
    """How far the face at the locked desk has come. It tells nothing about whose face that is."""

    landed: tuple[Step, ...] = ()
    prompt: Step | None = None


@dataclass(frozen=True)
class Status:
    state: State
    reason: Reason | None = None
    """Why it is about to lock, is locked, or needs the password."""
    until: float | None = None
    """On `clock.now()`: the end of the countdown or of the pause."""
    camera_on: bool = False
    problem: str | None = None
    """A fault of the camera, locker, keyring or a file, with its remedy."""
