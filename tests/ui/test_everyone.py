"""Keyboards, screen readers, other languages and odd names, across every window."""

import subprocess
import sysconfig
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QRadioButton,
    QSlider,
    QTabBar,
    QWidget,
)

from bananalock.auth.store.file import Store
from bananalock.camera.device import Device
from bananalock.reasons import Reason
from bananalock.session.events import Act, AwayReport, Decision
from bananalock.session.status import State, Status
from bananalock.settings.schema import KeyStorage
from bananalock.ui import catalogue
from bananalock.ui.common import application
from bananalock.ui.demo.window import DemoWindow
from bananalock.ui.wizard import flows
from tests.footage_fixtures import owner_person
from tests.ui.parts import (
    MARKUP,
    announce,
    as_if_no_camera_were_named,
    child_dialog,
    click,
    disconnect_guard,
    opened,
    press,
    until,
)

CONTROLS = (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QSlider, QTabBar)
NEW_CAMERA = Device("usb:1:2:SN2:00:0@1-2", MARKUP, "", False)


def every_window(app):
    disconnect_guard(app)  # the unplugged camera would raise a window at any moment, and take the focus
    as_if_no_camera_were_named(app)
    app.notices.tell = lambda title, body: None  # off screen, a notice takes the focus too
    report = Decision(Act.REPORT, Reason.SEEN, report=AwayReport(1, 2, 3))
    announce(
        app, Status(State.GUARDING, new_camera=NEW_CAMERA), report, Decision(Act.WHY_PASSWORD, Reason.FAKE)
    )
    until(lambda: app.camera_offer.camera)
    yield app.window
    wizard = opened(app, "wizard")
    for kind in wizard.pages:
        wizard.turn_to(kind)
        yield wizard
    wizard.close()
    for wizard in (flows.add_camera(app.link, NEW_CAMERA), flows.add_person(app.link, app.window)):
        for kind in wizard.pages[:2]:
            wizard.turn_to(kind)
            yield wizard
        wizard.close()
        wizard.deleteLater()
    settings = opened(app, "settings")
    until(lambda: settings.tabs.count() > 1)
    for tab in range(settings.tabs.count()):
        settings.tabs.setCurrentIndex(tab)
        yield settings
    yield opened(app, "log")
    yield (people := opened(app, "people"))
    card = people.card
    for opener in (card.rename, card.remove, card.add_look, people.add, people.forget, card.change_gesture):
        click(opener)
        yield (dialog := child_dialog(people))
        dialog.reject()
    yield (demo := DemoWindow())
    demo.close()


def controls_of(window):
    return {
        widget
        for widget in window.findChildren(QWidget)
        if isinstance(widget, CONTROLS) and not isinstance(widget, QHeaderView)
        if widget.window() is window and widget.isVisible() and widget.isEnabled()
    }


def test_every_control_is_named_and_reached_by_tab(start, enrolled_home, qt):
    checked = 0
    for window in every_window(start(enrolled_home)):
        window.show()
        window.activateWindow()
        until(window.isActiveWindow)
        controls, reached = controls_of(window), set()
        for _ in range(2 * len(controls)):
            press(qt.focusWidget() or window, Qt.Key.Key_Tab)
            reached.add(qt.focusWidget())
        for control in controls:
            interface = QAccessible.queryAccessibleInterface(control)
            assert control.accessibleName() or interface.text(QAccessible.Text.Name), control
            # Tab stops once in a group of radio buttons, and the arrows do the rest.
            group = control.group().buttons() if isinstance(control, QRadioButton) else [control]
            assert reached.intersection(group), (window, control.accessibleName() or control.text())
        checked += len(controls)
    assert checked > 90


def test_a_name_is_never_taken_for_markup(start, home):
    Store(home, KeyStorage.FILE).update(lambda _: (replace(owner_person(), name=MARKUP),))
    app, shown = start(home), 0
    for window in every_window(app):
        for widget in window.findChildren(QWidget):
            assert MARKUP not in widget.toolTip()
            if isinstance(widget, QLabel):
                assert widget.textFormat() is Qt.TextFormat.PlainText
                shown += MARKUP in widget.text()
            elif isinstance(widget, QAbstractButton):
                assert MARKUP not in widget.text()  # an ampersand would become a shortcut
    assert shown >= 4
    assert MARKUP not in app.tray.toolTip() + "".join(action.text() for action in app.tray.menu.actions())


def test_a_translation_reaches_every_label_and_button(start, enrolled_home, qt, tmp_path):
    source = tmp_path / "bananalock_fi.ts"
    catalogue.update(source)
    tree = ElementTree.parse(source)
    assert {"Looking for you", "Wrong password. Try again."} <= {words.text for words in tree.iter("source")}
    for message in tree.iter("message"):
        message.find("translation").attrib.clear()
        date = message.findtext("source") == "d MMM yyyy"
        message.find("translation").text = "yyyy" if date else f"¤{message.findtext('source')}"
    tree.write(source, "utf-8")
    lrelease = Path(sysconfig.get_path("scripts"), "pyside6-lrelease")
    subprocess.run([lrelease, source], check=True, capture_output=True)
    assert not application.load_translations(qt, QLocale("sv"), str(tmp_path))
    translators = application.load_translations(qt, QLocale("fi_FI"), str(tmp_path))
    try:
        app = start(enrolled_home)
        texts = {action.text() for action in app.tray.menu.actions()}
        for window in every_window(app):
            parts = [*window.findChildren(QLabel), *window.findChildren(QAbstractButton)]
            texts |= {part.text() for part in parts}
    finally:
        for translator in translators:
            qt.removeTranslator(translator)
    untranslated = {
        text for text in texts if any(map(str.islower, text)) and "¤" not in text and not text[0].isdigit()
    }
    # Errors come from the parts without Qt, and are in English.
    errors = {
        text for text in untranslated if "camera" in text and ("not connected" in text or "found" in text)
    }
    assert untranslated - errors <= {"Alex", "None"} and len(texts) > 100
