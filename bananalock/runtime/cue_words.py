"""What the desktop's own lock screen shows. GNOME has room for about 25 characters."""

from bananalock.desktop.protocols import Sound
from bananalock.reasons import Reason
from bananalock.session.events import Decision
from bananalock.settings.schema import UnlockMode

LOCK_HINTS = {
    UnlockMode.GESTURE: "Make your face gesture",
    UnlockMode.HANDS_FREE: "Blink and speak to unlock",
}
GREETINGS = {
    UnlockMode.GESTURE: "I see you. Gesture now",
    UnlockMode.HANDS_FREE: "I see you. Blink, speak",
}
REFUSALS = {
    Reason.STRANGER: "Face not recognised",
    Reason.TOO_FEW_FRAMES: "Camera slow. Add light",
}
"""Every other refusal reads like a wrong gesture, or the words would confirm a guess at a private gesture."""


def words_for(cue: Decision, mode: UnlockMode) -> str:
    match cue.sound:
        case Sound.SEEN:
            return GREETINGS.get(mode, "I see you")
        case Sound.STEP:
            return "Step seen. Let go"
        case Sound.REFUSED:
            return REFUSALS.get(cue.reason, "Not accepted. Try again")
    return "Type your password"
