"""Why a request for the owner's proof was refused, in words."""

from bananalock.errors import Refused
from bananalock.reasons import Reason

SENTENCES = {
    Reason.OWNER_NOT_SEEN: "The camera did not see anyone who may unlock.",
    Reason.STRANGER: "The face at the camera is not enrolled.",
    Reason.UNCERTAIN: "The face was not a close enough match.",
    Reason.NO_LIFE: "No movement was seen. Blink or move your lips.",
    Reason.FAKE: "The face looks like a photo or a screen.",
    Reason.MODELS_MISSING: "An extra model is missing or damaged. Run `bananalock models install`.",
    Reason.NOT_ALLOWED: "This person may only keep the screen unlocked.",
    Reason.WRONG_CAMERA: "You are not enrolled on this camera.",
    Reason.CAMERA_BUSY: "Another program is using the camera.",
    Reason.TOO_MANY_ATTEMPTS: "There were too many failed attempts, so you must type your password.",
    Reason.LOCKED: "The screen is locked.",
    Reason.WRONG_PASSWORD: "That is not the password.",
    Reason.UNKNOWN_CAUSE: "BananaLock cannot tell whether the screen was unlocked with your password.",
    Reason.CANCELLED: "Face check cancelled.",
}


class NotProved(Refused):
    def __init__(self, reason: Reason, problem: str | None) -> None:
        """`problem` is the app's present one, which may be why nobody was seen."""
        sentence = SENTENCES.get(reason, SENTENCES[Reason.OWNER_NOT_SEEN])
        super().__init__(f"{sentence} {problem}" if problem and reason is Reason.OWNER_NOT_SEEN else sentence)
        self.reason = reason
