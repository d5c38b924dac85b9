"""What the guard is doing, for those who show it."""

from dataclasses import dataclass
from enum import StrEnum

from bananalock.camera.device import Device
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


LOCKED_STATES = (State.LOCKED, State.PASSWORD_NEEDED)
LOCK_STATES = (State.LOCKING, State.LOCK_FAILED, *LOCKED_STATES)


@dataclass(frozen=True)
class Status:
    state: State
    reason: Reason | None = None
    """Why it is about to lock, is locked, needs the password, is paused, or sees nobody enrolled."""
    until: float | None = None
    """On `clock.now()`: the end of the countdown or of the pause."""
    camera_on: bool = False
    problem: str | None = None
    """A fault of the camera, locker, keyring or a file, with its remedy."""
    no_extra_models: bool = False
    discreet: bool = False
    """A film or presentation is showing, so the countdown belongs in a corner."""
    camera: Device | None = None
    """The one that it watches with."""
    new_camera: Device | None = None
    """One that is connected, and that nobody has a look on."""
