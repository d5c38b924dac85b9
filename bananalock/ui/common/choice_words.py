"""Gestures, cameras, roles, days and settings, in plain words."""

from PySide6.QtCore import QCoreApplication, QDateTime, QLocale

from bananalock.auth.people import Role
from bananalock.camera.devices import Device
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


def camera_words(device: Device) -> str:
    return (
        translate("Camera", "{name} (infrared)").format(name=device.name) if device.infrared else device.name
    )


def setting_label(key: str) -> str:
    return translate(SCHEMA_CONTEXT, SETTINGS[key].label)


def setting_help(key: str) -> str:
    return translate(SCHEMA_CONTEXT, SETTINGS[key].help)


def choice_words(choice: str) -> str:
    """The names of lockers stay as their makers spell them."""
    words: dict[str, str] = {
        UnlockMode.GESTURE: translate("Choice", "A face gesture"),
        UnlockMode.CHALLENGE: translate("Choice", "Random prompts"),
        UnlockMode.HANDS_FREE: translate("Choice", "Hands-free"),
        UnlockMode.OFF: translate("Choice", "The password only"),
        KeyStorage.KEYRING: translate("Choice", "The system keyring"),
        KeyStorage.FILE: translate("Choice", "A file"),
        "auto": translate("Choice", "Automatic"),
        "builtin": translate("Choice", "BananaLock's own lock screen"),
        "command": translate("Choice", "My own command"),
    }
    return words.get(choice, choice)


def day_words(unix_time: float) -> str:
    return QLocale().toString(QDateTime.fromSecsSinceEpoch(int(unix_time)), translate("Date", "d MMM yyyy"))


def role_words(role: Role) -> str:
    if role is Role.UNLOCK:
        return translate("Role", "May unlock")
    return translate("Role", "Only keeps the desk open")
