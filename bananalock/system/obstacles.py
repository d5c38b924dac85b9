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
    Obstacle.REMOTE: "this account has a remote session",
    Obstacle.INACTIVE: "this is not the active session",
    Obstacle.OTHER_ACCOUNT: "another account's password is asked for",
    Reason.CANNOT_PROMPT: "the prompts could not be shown",
    Obstacle.LID_CLOSED: "the lid is closed",
    Obstacle.NO_PASSWORD_YET: "the password comes first after a start",
    Obstacle.PASSWORD_CHANGED: "the password has been changed",
    Reason.CANCELLED: "cancelled",
    Obstacle.NOT_ENROLLED: "no face is enrolled",
    Obstacle.NO_ANSWER: "the prompt was not followed",
    Obstacle.IN_USE: "another check is under way",
    Obstacle.ERROR: "the face service failed",
    Reason.PASSWORD_DUE: "the password is due every 48 hours",
    Reason.TOO_MANY_ATTEMPTS: "too many failed attempts",
    Reason.CAMERA_BUSY: "the camera is in use",
    Reason.WRONG_CAMERA: "the enrolled camera is not connected",
    Reason.NO_PICTURE: "the camera gives no picture",
    Reason.NO_FACE: "no face in view",
    Reason.TOO_DARK: "it is too dark",
    Reason.TOO_FEW_FRAMES: "the camera is too slow in this light",
    Reason.MODELS_MISSING: "the models are damaged, so reinstall the package",
    Reason.WRONG_GESTURE: "that was another step",
    Reason.MISTIMED: "a step came too early or too late",
    Reason.TIME_UP: "it took too long",
}


def words_for(reason: str) -> str:
    return WORDS.get(reason, "face not accepted")
