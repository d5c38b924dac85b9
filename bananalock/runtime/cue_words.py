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
    UnlockMode.GESTURE: "Recognised. Gesture now",
    UnlockMode.HANDS_FREE: "Recognised. Blink, speak",
}
REFUSALS = {
    Reason.STRANGER: "Face not recognised",
    Reason.TOO_FEW_FRAMES: "Slow camera. Add light",
}
"""Every other refusal reads like a wrong gesture, or the words would confirm a guess at a private gesture."""


def words_for(cue: Decision, mode: UnlockMode) -> str:
    match cue.sound:
        case Sound.SEEN:
            return GREETINGS.get(mode, "Face recognised")
        case Sound.STEP:
            return "Step seen. Now relax"
        case Sound.REFUSED:
            return REFUSALS.get(cue.reason, "Not accepted. Try again")
    return "Type your password"
