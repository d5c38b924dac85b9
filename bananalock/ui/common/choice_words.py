"""Gestures, days and settings, in plain words."""

from collections.abc import Sequence

from PySide6.QtCore import QCoreApplication, QDateTime, QLocale

from bananalock.perception.steps import Step
from bananalock.settings.schema import SETTINGS, KeyStorage, UnlockMode

translate = QCoreApplication.translate
SCHEMA_CONTEXT = "Settings"
"""`bananalock.ui.catalogue` adds the schema's words to a translation under this."""


def step_words(step: Step) -> str:
    return {
        Step.EYES_SHUT: translate("Step", "Shut your eyes"),
        Step.MOUTH_OPEN: translate("Step", "Open your mouth"),
        Step.TURN_LEFT: translate("Step", "Turn to your left"),
        Step.TURN_RIGHT: translate("Step", "Turn to your right"),
    }[step]


def step_prompt(step: Step) -> str:
    """Previews are mirrored, so the user's left is the screen's left."""
    arrows = {Step.TURN_LEFT: "\N{LEFTWARDS ARROW} {}", Step.TURN_RIGHT: "{} \N{RIGHTWARDS ARROW}"}
    return arrows.get(step, "{}").format(step_words(step))


def gesture_words(steps: Sequence[Step]) -> str:
    """As part of a sentence."""
    words = {
        Step.EYES_SHUT: translate("Step", "shut your eyes and open them"),
        Step.MOUTH_OPEN: translate("Step", "open your mouth and close it"),
        Step.TURN_LEFT: translate("Step", "turn to your left and back"),
        Step.TURN_RIGHT: translate("Step", "turn to your right and back"),
    }
    return translate("Step", ", then ").join(words[step] for step in steps)


def setting_label(key: str) -> str:
    return translate(SCHEMA_CONTEXT, SETTINGS[key].label)


def setting_help(key: str, choice: str = "") -> str:
    """About that choice alone, if it has a help of its own."""
    return translate(SCHEMA_CONTEXT, SETTINGS[key].choice_help.get(choice, SETTINGS[key].help))


def choice_words(choice: str) -> str:
    """The names of lockers stay as their makers spell them."""
    words: dict[str, str] = {
        UnlockMode.GESTURE: translate("Choice", "A face gesture"),
        UnlockMode.CHALLENGE: translate("Choice", "Random prompts"),
        UnlockMode.HANDS_FREE: translate("Choice", "Hands-free"),
        UnlockMode.OFF: translate("Choice", "My password only"),
        KeyStorage.KEYRING: translate("Choice", "The system keyring"),
        KeyStorage.FILE: translate("Choice", "A key file"),
        "auto": translate("Choice", "Automatic"),
        "builtin": translate("Choice", "Built-in lock screen"),
        "command": translate("Choice", "My own command"),
    }
    return words.get(choice, choice)


def day_words(unix_time: float) -> str:
    return QLocale().toString(QDateTime.fromSecsSinceEpoch(int(unix_time)), translate("Date", "d MMM yyyy"))
