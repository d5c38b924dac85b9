"""Each entry of the access log, in plain words. One from another version is shown as it was written."""

from collections.abc import Mapping

from PySide6.QtCore import QCoreApplication

from bananalock.auth.people import Role
from bananalock.reasons import Reason
from bananalock.runtime.access_log import AdminPrompt, Change, Detail, Entry
from bananalock.session.events import Act
from bananalock.settings.kinds import Number
from bananalock.settings.schema import SETTINGS
from bananalock.system.obstacles import words_for
from bananalock.ui.common.choice_words import choice_words, setting_label
from bananalock.ui.common.role_words import role_words
from bananalock.ui.common.status_words import why

translate = QCoreApplication.translate


def event_words(event: str) -> str:
    words: dict[str, str] = {
        Act.LOCK: translate("Log", "Locked"),
        Act.UNLOCK: translate("Log", "Unlocked"),
        Act.REFUSE: translate("Log", "Refused"),
        Act.PASSWORD_ONLY: translate("Log", "Password needed"),
        Act.PASSWORD: translate("Log", "Unlocked"),
        Act.OPENED: translate("Log", "Unlocked"),
        Act.LEARN: translate("Log", "New look learned"),
        Act.UPGRADE: translate("Log", "Face data updated"),
        Act.TIE_CAMERA: translate("Log", "Enrolled on a camera"),
        Act.PAUSE: translate("Log", "Paused"),
        Act.RESUME: translate("Log", "Resumed"),
        Act.QUIT: translate("Log", "Quit"),
        Act.VERIFIED: translate("Log", "Owner check passed"),
        Act.NOT_VERIFIED: translate("Log", "Owner check failed"),
        Act.VISITOR: translate("Log", "Stranger"),
        Act.WRONG_PASSWORD: translate("Log", "Wrong password"),
        Act.WHY_PASSWORD: translate("Log", "Face did not unlock"),
        AdminPrompt.GRANTED: translate("Log", "Face for sudo accepted"),
        AdminPrompt.REFUSED: translate("Log", "Face for sudo refused"),
        Change.ENROLL: translate("Log", "Enrolled"),
        Change.REMOVE: translate("Log", "Removed"),
        Change.PERSON: translate("Log", "Person changed"),
        Change.SETTINGS: translate("Log", "Settings changed"),
        Change.WEAKER: translate("Log", "Made less strict"),
    }
    return words.get(event, event)


def cameras_in(entry: Entry) -> list[str]:
    """The ids that `reason_words` needs the names of."""
    changes = (change.partition(" = ") for change in entry.reason.split(", "))
    return [value for key, _, value in changes if key == "camera" and value]


def reason_words(entry: Entry, camera_names: Mapping[str, str]) -> str:
    reason = entry.reason
    if entry.event == Act.WHY_PASSWORD and reason in (Reason.STRANGER, Reason.UNCERTAIN):
        return translate("Log", "You were not recognised")
    if entry.event == Act.VISITOR:  # it may have been the owner, in poor light
        return translate("Log", "Someone who was not recognised sat at the desk")
    if entry.event == Act.UPGRADE:
        return translate("Log", "The extra models scanned this person's face")
    if entry.event in tuple(AdminPrompt):
        service, _, cause = reason.partition(": ")
        return service if entry.event == AdminPrompt.GRANTED else f"{service}: {words_for(cause)}"
    if reason in tuple(Reason):
        return why(Reason(reason))
    if entry.event == Change.PERSON and reason.startswith(Detail.RENAMED_TO):
        return translate("Log", "Renamed to {name}").format(name=reason.removeprefix(Detail.RENAMED_TO))
    changes: dict[str, str] = {
        Detail.FACE_ADDED: translate("Log", "A face was added"),
        Detail.PERSON_REMOVED: translate("Log", "Their face data was deleted"),
        Detail.ADMIN_FACE_ADDED: translate("Log", "A face was added for sudo and admin prompts"),
        Detail.ADMIN_FACE_REMOVED: translate("Log", "The face for sudo and admin prompts was deleted"),
        Detail.GESTURE_CHANGED: translate("Log", "The gesture was changed"),
        Detail.LOOK_DELETED: translate("Log", "A look was deleted"),
        Detail.LEARNED_CLEARED: translate("Log", "The learned looks were deleted"),
        Detail.DEFAULTS_RESTORED: translate("Log", "The defaults were restored"),
        **{Detail.ROLE + role: role_words(role) for role in Role},
    }
    return changes.get(reason) or ", ".join(_setting_words(each, camera_names) for each in reason.split(", "))


def _setting_words(change: str, camera_names: Mapping[str, str]) -> str:
    key, equals, value = change.partition(" = ")
    if key not in SETTINGS:
        return change
    if not equals:
        return setting_label(key)
    if key == "camera":
        return f"{setting_label(key)}: {camera_names[value] if value else choice_words('auto')}"
    kind, switched = SETTINGS[key].kind, {"true": translate("Log", "on"), "false": translate("Log", "off")}
    unit = kind.unit if isinstance(kind, Number) else ""
    return f"{setting_label(key)}: {switched.get(value) or choice_words(value)} {unit}".rstrip()
