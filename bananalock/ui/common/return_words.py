"""What the owner is told on coming back: why their face did not unlock, and what others did meanwhile."""

from collections.abc import Sequence

from PySide6.QtCore import QCoreApplication

from bananalock.auth.people import Person
from bananalock.perception.steps import DEFAULT_GESTURE
from bananalock.reasons import Reason
from bananalock.session.events import AwayReport
from bananalock.ui.common.choice_words import choice_words, gesture_words, setting_label
from bananalock.ui.common.status_words import why

translate = QCoreApplication.translate


def why_password(reason: Reason, people: Sequence[Person]) -> str:
    """With the remedy. A private gesture is never spelled out."""
    standard = all(person.gesture == DEFAULT_GESTURE for person in people)
    gesture = (
        translate("Return", "The standard gesture: {steps}.").format(steps=gesture_words(DEFAULT_GESTURE))
        if standard
        else translate("Return", "You can practise or change your gesture in People.")
    )
    not_recognised = translate(
        "Return",
        "You were not recognised. Face the camera in good light. If you look different today, "
        "open People and choose “Add a look”.",
    )
    works_again = translate("Return", "Face unlock works again now.")
    words = {
        Reason.STRANGER: not_recognised,
        Reason.UNCERTAIN: not_recognised,
        Reason.NO_GESTURE: translate("Return", "{why}. Hold each step for about a second. {gesture}"),
        Reason.WRONG_GESTURE: translate("Return", "{why}. {gesture}"),
        Reason.MISTIMED: translate("Return", "{why}. Wait for each prompt, then follow it at once."),
        Reason.NO_LIFE: translate(
            "Return",
            "BananaLock did not see you blink and move your lips. Next time, blink and say a few words.",
        ),
        Reason.FAKE: translate(
            "Return",
            "Your face was mistaken for a photo or a screen. Turn on more light, or open People and "
            "choose “Add a look”.",
        ),
        Reason.NOT_ALLOWED: translate(
            "Return", "You were recognised as someone who may not unlock. Check each person's role in People."
        ),
        Reason.WRONG_CAMERA: translate(
            "Return", "You are not enrolled on that camera. Open People and choose “Add a look”."
        ),
        Reason.TOO_FEW_FRAMES: translate(
            "Return", "{why}. Turn on more light, or try another USB port or camera."
        ),
        Reason.OLD_PICTURE: translate("Return", "{why}. The computer may have been too busy."),
        Reason.NO_FACE: translate("Return", "The camera saw no face. Check that it points at you."),
        Reason.TOO_DARK: translate("Return", "It was too dark to see you. Turn on a light."),
        Reason.NO_PICTURE: translate(
            "Return", "The camera gave no picture. Check its cable, its cover and its privacy switch."
        ),
        Reason.CAMERA_BUSY: translate("Return", "{why}. End the call, or close that program."),
        Reason.TOO_MANY_ATTEMPTS: translate("Return", "{why}. {works_again}"),
        Reason.LOCKED_TOO_LONG: translate(
            "Return", "After 4 hours locked, the password is needed. {works_again}"
        ),
        Reason.PASSWORD_DUE: translate("Return", "The password is needed once every 48 hours. {works_again}"),
        Reason.STARTED_LOCKED: translate("Return", "{why}. {works_again}"),
        Reason.MODELS_MISSING: translate(
            "Return", "{why}. Open BananaLock and choose “Download the extra models”."
        ),
        Reason.UNLOCK_OFF: translate(
            "Return",
            "Face unlock was off. If BananaLock was not paused, check “{mode}” and “{locker}” in Settings.",
        ),
        Reason.CANNOT_PROMPT: translate(
            "Return", "{why}. In Settings, change “{mode}”, or set “{locker}” to “{builtin}”."
        ),
    }
    return words.get(reason, "{why}.").format(
        why=why(reason),
        gesture=gesture,
        works_again=works_again,
        mode=setting_label("unlock_mode"),
        locker=setting_label("locker"),
        builtin=choice_words("builtin"),
    )


def away_words(report: AwayReport) -> str:
    counts = (
        (
            report.visitors,
            translate("Return", "Someone who was not recognised sat at your desk."),
            translate("Return", "Someone who was not recognised sat at your desk {count} times."),
        ),
        (
            report.refusals,
            translate("Return", "An attempt to unlock was refused."),
            translate("Return", "{count} attempts to unlock were refused."),
        ),
        (
            report.wrong_passwords,
            translate("Return", "A wrong password was typed."),
            translate("Return", "{count} wrong passwords were typed."),
        ),
    )
    told = [(one if count == 1 else several).format(count=count) for count, one, several in counts if count]
    return " ".join([*told, translate("Return", "See the access log for the times.")])
