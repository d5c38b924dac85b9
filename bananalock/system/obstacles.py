"""Why an admin prompt goes on to the password, and how the user is told."""

from enum import StrEnum

from bananalock.reasons import Reason


class Obstacle(StrEnum):
    """Those that `Reason` lacks. The values are written to the journal and the access log."""

    OTHER_ACCOUNT = "other-account"
    REMOTE = "remote-session"
    INACTIVE = "inactive-session"
    LID_CLOSED = "lid-closed"
    NO_PASSWORD_YET = "no-password-since-boot"
    PASSWORD_CHANGED = "password-changed"
    NOT_ENROLLED = "not-enrolled"
    NO_ANSWER = "no-answer"
    IN_USE = "in-use"
    ERROR = "error"


class Stopped(Exception):
    """The check ends here, without a pass."""

    def __init__(self, reason: Obstacle | Reason) -> None:
        self.reason = reason


WORDS: dict[str, str] = {
    Obstacle.REMOTE: "this account is also logged in remotely",
    Obstacle.INACTIVE: "this session is locked or not on the screen",
    Obstacle.OTHER_ACCOUNT: "this needs another account's password",
    Reason.CANNOT_PROMPT: "the random prompts cannot be shown here",
    Obstacle.LID_CLOSED: "the lid is closed",
    Obstacle.NO_PASSWORD_YET: "your password has not been typed since the computer started",
    Obstacle.PASSWORD_CHANGED: "your password has changed",
    Reason.CANCELLED: "cancelled",
    Obstacle.NOT_ENROLLED: "no face is enrolled",
    Obstacle.NO_ANSWER: "you did not follow the prompt in time",
    Obstacle.IN_USE: "another face check is running",
    Obstacle.ERROR: "the face check failed to run",
    Reason.PASSWORD_DUE: "your password is needed every 48 hours",
    Reason.TOO_MANY_ATTEMPTS: "there were too many failed attempts",
    Reason.CAMERA_BUSY: "another program is using the camera",
    Reason.WRONG_CAMERA: "the camera that you enrolled on is not connected",
    Reason.NO_PICTURE: "the camera gives no picture",
    Reason.NO_FACE: "no face is in view",
    Reason.TOO_DARK: "it is too dark",
    Reason.TOO_FEW_FRAMES: "the camera is too slow in this light",
    Reason.MODELS_MISSING: "the face models are damaged, so reinstall the package",
    Reason.WRONG_GESTURE: "that was the wrong step",
    Reason.MISTIMED: "a step came too early or too late",
    Reason.TIME_UP: "it took too long",
}


def words_for(reason: str) -> str:
    return WORDS.get(reason, "your face was not accepted")
