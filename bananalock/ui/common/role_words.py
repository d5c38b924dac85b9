"""Each role, in plain words. Apart from `choice_words`, so that the lock screen need not load numpy."""

from PySide6.QtCore import QCoreApplication

from bananalock.auth.people import Role


def role_words(role: Role) -> str:
    if role is Role.UNLOCK:
        return QCoreApplication.translate("Role", "May unlock")
    return QCoreApplication.translate("Role", "Only keeps the screen unlocked")
