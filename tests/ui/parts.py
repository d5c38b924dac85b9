"""Doing to windows what a user would."""

from dataclasses import replace

from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLabel

from bananalock.auth.store.file import Store
from bananalock.settings.schema import KeyStorage
from tests import lab
from tests.scenarios.rig import PATIENCE_S

MARKUP = "<b>Al</b> & <img src=x>"


def until(condition, what="the condition"):
    def check():
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return condition()

    return lab.wait_until(check, what, PATIENCE_S)


def disconnect_guard(app):
    """From here on the windows hear only what the test tells them."""
    app.link.close()
    app.link.service.settle()
    QApplication.processEvents()


def as_if_no_camera_were_named(app):
    """For the windows alone, which offer no new camera with --camera."""
    app.link.service.options = replace(app.link.service.options, camera=None)
    return app


def announce(app, *updates):
    disconnect_guard(app)
    for update in updates:
        app.link.emit_update(update)


def click(button):
    until(lambda: button.isVisible() and button.isEnabled(), f"the button {button.text()!r}")
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def press(widget, key):
    QTest.keyClick(widget, key)


def on(wizard, kind):
    until(lambda: isinstance(wizard.page, kind), kind.__name__)
    return wizard.page


def child_dialog(window, kind=QDialog):
    return until(lambda: next((d for d in window.findChildren(kind) if d.isVisible()), None), "a dialog")


def words(window):
    return " ".join(label.text() for label in window.findChildren(QLabel) if label.isVisible())


def people_in(home):
    return Store(home, KeyStorage.FILE).load()


def opened(app, name):
    getattr(app.windows, f"show_{name}")()
    return until(lambda: app.windows.open.get(name), name)
