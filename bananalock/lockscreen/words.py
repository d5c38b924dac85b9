"""What the lock screen says: a headline, and two lines beneath it."""

from PySide6.QtCore import QCoreApplication

from bananalock.desktop.builtin.protocol import Cue, Scene
from bananalock.perception.steps import DEFAULT_GESTURE, Step
from bananalock.reasons import Reason
from bananalock.ui.common.choice_words import gesture_words, step_words
from bananalock.ui.common.status_words import why

translate = QCoreApplication.translate


def scene_words(scene: Scene, *, dark: bool) -> tuple[str, str]:
    reason = f"{why(Reason(scene.reason))}." if scene.reason else ""
    if scene.prompt:
        return step_words(Step(scene.prompt)), translate("Lock", "Hold it for half a second, then relax.")
    if dark and scene.cue is Cue.LOOKING:
        return translate("Lock", "Too dark to see you"), translate("Lock", "Turn on a light.")
    return {
        Cue.PASSWORD: (translate("Lock", "Password needed"), reason),
        Cue.ASLEEP: (
            translate("Lock", "The camera is off"),
            translate("Lock", "Press any key to turn it on."),
        ),
        Cue.NO_CAMERA: (
            translate("Lock", "No picture from the camera"),
            translate("Lock", "Unlock with your password."),
        ),
        Cue.LOOKING: (translate("Lock", "Looking for you"), translate("Lock", "Face the camera.")),
        Cue.GESTURE: (
            translate("Lock", "Make your gesture"),
            translate("Lock", "Hold each step for half a second."),
        ),
        Cue.HANDS_FREE: (
            translate("Lock", "Blink and say a few words"),
            translate("Lock", "If you locked the screen yourself, step out of view first."),
        ),
        Cue.CHALLENGE: (
            translate("Lock", "Wait for the prompt"),
            translate("Lock", "Keep facing the camera."),
        ),
        Cue.REFUSED: (
            translate("Lock", "Not unlocked"),
            reason or translate("Lock", "Try again, or use your password."),
        ),
    }[scene.cue]


def scene_note(scene: Scene) -> str:
    """The same for everyone, so that it does not tell who has a private gesture."""
    if scene.cue is not Cue.GESTURE:
        return ""
    return translate("Lock", "The standard gesture: {steps}.").format(steps=gesture_words(DEFAULT_GESTURE))
