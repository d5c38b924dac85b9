"""Why a request for the owner's proof was refused, in words."""

from bananalock.errors import Refused
from bananalock.reasons import Reason

SENTENCES = {
    Reason.OWNER_NOT_SEEN: "The owner was not seen.",
    Reason.STRANGER: "The face at the camera is not enrolled.",
    Reason.UNCERTAIN: "The face was not a close enough match.",
    Reason.NO_LIFE: "The face did not move, blink or speak.",
    Reason.FAKE: "The face looks like a print or a screen.",
    Reason.MODELS_MISSING: "A model is missing or damaged. Run `bananalock models install`.",
    Reason.NOT_ALLOWED: "This person may only keep the desk open.",
    Reason.WRONG_CAMERA: "You have no look on this camera.",
    Reason.CAMERA_BUSY: "Another program is using the camera.",
    Reason.TOO_MANY_ATTEMPTS: "After too many failed attempts, no face counts until the password is typed.",
    Reason.LOCKED: "The screen is locked.",
    Reason.WRONG_PASSWORD: "That is not the password.",
    Reason.UNKNOWN_CAUSE: "The screen may not have been unlocked with the password.",
    Reason.CANCELLED: "Face check cancelled.",
}


class NotProved(Refused):
    def __init__(self, reason: Reason, problem: str | None) -> None:
        """`problem` is the app's present one, which may be why nobody was seen."""
        sentence = SENTENCES.get(reason, SENTENCES[Reason.OWNER_NOT_SEEN])
        super().__init__(f"{sentence} {problem}" if problem and reason is Reason.OWNER_NOT_SEEN else sentence)
        self.reason = reason
