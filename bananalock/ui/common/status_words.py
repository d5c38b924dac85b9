"""Each state of the guard, in plain words."""

from PySide6.QtCore import QCoreApplication, QLocale, QTime

from bananalock import clock
from bananalock.reasons import Reason
from bananalock.session.status import State, Status
from bananalock.ui.common.choice_words import setting_label

translate = QCoreApplication.translate
PAUSING_SETTINGS = {Reason.ON_MAINS: "battery_only", Reason.TRUSTED_NETWORK: "trusted_networks"}


def off_by_setting(status: Status) -> bool:
    """Resume cannot end such a pause."""
    return status.state is State.PAUSED and status.reason in PAUSING_SETTINGS


def title(status: Status) -> str:
    if not off_by_setting(status):
        return headline(status.state)
    if status.reason is Reason.ON_MAINS:
        return translate("Status", "Off while plugged in")
    return translate("Status", "Off on this network")


def headline(state: State) -> str:
    return {
        State.STARTING: translate("Status", "Starting"),
        State.NOT_ENROLLED: translate("Status", "Not set up yet"),
        State.FAULT: translate("Status", "Not guarding"),
        State.GUARDING: translate("Status", "Guarding"),
        State.COUNTDOWN: translate("Status", "About to lock"),
        State.BLIND: translate("Status", "Cannot see you"),
        State.CAMERA_BUSY: translate("Status", "Camera in use"),
        State.PAUSED: translate("Status", "Paused"),
        State.LOCKING: translate("Status", "Locking"),
        State.LOCK_FAILED: translate("Status", "The screen did not lock"),
        State.LOCKED: translate("Status", "Locked"),
        State.PASSWORD_NEEDED: translate("Status", "Password needed"),
    }[state]


def sentence(status: Status) -> str:
    """Holds no name and no error text, so it is safe where markup is guessed at, as in a tooltip."""
    if status.reason and off_by_setting(status):
        words = translate(
            "Status", "The screen will not lock when you leave. To change that, see “{label}” in Settings."
        )
        return words.format(label=setting_label(PAUSING_SETTINGS[status.reason]))
    if status.state is State.PAUSED and status.reason is Reason.CALL_OR_FILM:
        return translate("Status", "BananaLock is not guarding until this call or film ends.")
    if status.state is State.PAUSED and status.until is not None:
        end = QTime.currentTime().addSecs(round(status.until - clock.now()))
        when = QLocale().toString(end, QLocale.FormatType.ShortFormat)
        return translate("Status", "BananaLock is not guarding until {time}.").format(time=when)
    if status.state is State.COUNTDOWN:
        return how_to_stay(status.reason)
    if status.state is State.PASSWORD_NEEDED and status.reason:
        return translate("Status", "{reason}. Unlock with your password.").format(reason=why(status.reason))
    if status.state in (State.BLIND, State.GUARDING) and status.reason:
        return f"{why(status.reason)}. {_usual_sentence(status.state)}"
    return _usual_sentence(status.state)


def _usual_sentence(state: State) -> str:
    return {
        State.STARTING: translate("Status", "BananaLock will be ready in a moment."),
        State.NOT_ENROLLED: translate(
            "Status", "Choose “Set up” to enrol your face. The screen will then lock when you leave."
        ),
        State.FAULT: translate(
            "Status", "BananaLock cannot tell when you leave until this problem is fixed."
        ),
        State.GUARDING: translate("Status", "The screen locks when you leave."),
        State.BLIND: translate(
            "Status", "The screen locks if you do not use the keyboard or mouse for 2 minutes."
        ),
        State.CAMERA_BUSY: translate(
            "Status",
            "Another program is using the camera. The screen locks if you do not use the keyboard or "
            "mouse for 10 minutes.",
        ),
        State.PAUSED: translate("Status", "BananaLock is not guarding until you choose “Resume”."),
        State.LOCKING: translate("Status", "Waiting for the screen to lock."),
        State.LOCK_FAILED: translate(
            "Status", "BananaLock could not lock the screen. Lock it yourself before you leave."
        ),
        State.LOCKED: translate("Status", "Unlock with your face or your password."),
        State.PASSWORD_NEEDED: translate("Status", "Unlock with your password."),
    }[state]


def how_to_stay(reason: Reason | None) -> str:
    if reason is Reason.IDLE:
        return translate("Status", "Press any key or move the mouse to keep the screen unlocked.")
    if reason is Reason.INPUT_UNREADABLE:
        return translate(
            "Status", "Choose “I am still here” in BananaLock's menu to keep the screen unlocked."
        )
    if reason is Reason.NO_LIFE:
        return translate("Status", "Look at the camera and blink to keep the screen unlocked.")
    return translate("Status", "Look at the camera to keep the screen unlocked.")


def why(reason: Reason) -> str:
    return {
        Reason.ABSENT: translate("Reason", "Nobody was at the desk"),
        Reason.STRANGER: translate("Reason", "The face at the desk was not recognised"),
        Reason.UNRECOGNISED: translate("Reason", "Nobody had been recognised for a while"),
        Reason.NO_LIFE: translate("Reason", "The person did not blink or move their lips"),
        Reason.IDLE: translate("Reason", "The keyboard and mouse were not used for a while"),
        Reason.INPUT_UNREADABLE: translate(
            "Reason", "Nobody was seen, and keyboard use cannot be detected here"
        ),
        Reason.SWITCHED: translate("Reason", "Someone switched to another user or console"),
        Reason.CRASH: translate("Reason", "BananaLock stopped unexpectedly"),
        Reason.UNKNOWN_CAUSE: translate("Reason", "It is not certain that the password was used"),
        Reason.TOO_FEW_FRAMES: translate("Reason", "The camera was too slow to follow a gesture"),
        Reason.OLD_PICTURE: translate("Reason", "The camera's picture arrived too late"),
        Reason.WRONG_PASSWORD: translate("Reason", "The password was wrong"),
        Reason.LOCKED: translate("Reason", "The screen was locked"),
        Reason.CANCELLED: translate("Reason", "The owner check was cancelled"),
        Reason.TOO_DARK: translate("Reason", "It is too dark"),
        Reason.NO_FACE: translate("Reason", "No face is in view"),
        Reason.NO_PICTURE: translate("Reason", "The camera gives no picture"),
        Reason.LOGIN_FACE: translate(
            "Reason", "You are not recognised, but are assumed to be the person who logged in"
        ),
        Reason.SLEEP: translate("Reason", "The computer was going to sleep"),
        Reason.ASKED: translate("Reason", "You or another program asked for it"),
        Reason.OWNER_NOT_SEEN: translate("Reason", "Nobody enrolled was seen"),
        Reason.LOCKER_LOST: translate("Reason", "The screen locker stopped unexpectedly"),
        Reason.GESTURE: translate("Reason", "The gesture was made"),
        Reason.CHALLENGE: translate("Reason", "The prompts were followed"),
        Reason.HANDS_FREE: translate("Reason", "An enrolled person blinked and moved their lips"),
        Reason.FACE: translate("Reason", "An enrolled person was recognised"),
        Reason.PASSWORD: translate("Reason", "The password was typed"),
        Reason.WRONG_GESTURE: translate("Reason", "The gesture was wrong"),
        Reason.MISTIMED: translate("Reason", "A prompt was followed too early or too late"),
        Reason.UNCERTAIN: translate("Reason", "The face was not a close enough match"),
        Reason.FAKE: translate("Reason", "The face looked like a photo or a screen"),
        Reason.MODELS_MISSING: translate("Reason", "One of the extra models is missing or damaged"),
        Reason.NOT_ALLOWED: translate("Reason", "This person may not unlock"),
        Reason.WRONG_CAMERA: translate("Reason", "This person is not enrolled on that camera"),
        Reason.TOO_MANY_ATTEMPTS: translate("Reason", "There were too many failed attempts"),
        Reason.LOCKED_TOO_LONG: translate("Reason", "The screen has been locked for more than 4 hours"),
        Reason.PASSWORD_DUE: translate("Reason", "The password has not been typed for 48 hours"),
        Reason.STARTED_LOCKED: translate("Reason", "The screen was already locked when BananaLock started"),
        Reason.UNLOCK_OFF: translate("Reason", "Face unlock is off"),
        Reason.CANNOT_PROMPT: translate("Reason", "This lock screen cannot show random prompts"),
        Reason.SEEN: translate("Reason", "A face was seen"),
        Reason.INPUT: translate("Reason", "The keyboard or mouse was in use"),
        Reason.WATCHING: translate("Reason", "BananaLock was guarding"),
        Reason.CAMERA_BUSY: translate("Reason", "Another program was using the camera"),
        Reason.NOT_NEEDED: translate("Reason", "The camera was not needed"),
        Reason.TIME_UP: translate("Reason", "The time for the pause was up"),
        Reason.STEP: translate("Reason", "A step of the gesture was held long enough"),
        Reason.NO_GESTURE: translate("Reason", "You were recognised, but no complete gesture was seen"),
        Reason.CALL_OR_FILM: translate("Reason", "A call or film was in progress"),
        Reason.ON_MAINS: translate("Reason", "The computer is plugged in"),
        Reason.TRUSTED_NETWORK: translate("Reason", "The computer is on a trusted network"),
    }[reason]
