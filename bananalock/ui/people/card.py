"""Shows one enrolled person. The People window handles its controls."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QListWidget, QPushButton, QWidget

from bananalock.auth.people import Person, Role, Template
from bananalock.perception.steps import DEFAULT_GESTURE
from bananalock.ui.common.choice_words import day_words, gesture_words
from bananalock.ui.common.role_words import role_words
from bananalock.ui.common.widgets import (
    GAP_PX,
    STRETCH,
    TITLE_SCALE,
    Text,
    column,
    emphasised,
    named,
    row,
    set_tone,
)


class PersonCard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name = emphasised(Text(), TITLE_SCALE)
        self.rename, self.remove = QPushButton(self.tr("Rename…")), QPushButton(self.tr("Remove…"))
        set_tone(self.remove, "bad")
        self.role = named(QComboBox(), self.tr("Role"))
        self.role.addItems([role_words(role) for role in Role])
        self._gesture = Text()
        self.change_gesture = named(QPushButton(self.tr("Change…")), self.tr("Change the gesture"))
        self.looks = named(QListWidget(), self.tr("Looks"))
        self.looks.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add_look = QPushButton(self.tr("Add a look…"))
        self.delete_look = QPushButton(self.tr("Delete look…"))
        self.clear_learned = QPushButton(self.tr("Delete learned looks"))
        grid = QGridLayout()
        grid.setSpacing(GAP_PX)
        grid.setColumnStretch(1, 1)
        gesture = row(self._gesture, self.change_gesture)
        gesture.setStretchFactor(self._gesture, 1)
        lines = (
            (self.tr("Role"), row(self.role)),
            (self.tr("Gesture"), gesture),
        )
        for number, (label, line) in enumerate(lines):
            grid.addWidget(Text(label, "quiet", wrap=False), number, 0)
            grid.addLayout(line, number, 1)
        heading = row(self.name, self.rename, self.remove)
        heading.setStretchFactor(self.name, 1)
        self.name.setMinimumWidth(1)  # a long name wraps or is cut, and does not widen the window
        looks = Text(self.tr("Looks: the stored scans of this person's face"), "quiet")
        buttons = row(self.add_look, self.delete_look, self.clear_learned, STRETCH)
        self.setLayout(column(heading, grid, looks, self.looks, buttons))

    def show_person(self, person: Person, camera_names: Mapping[str, str]) -> None:
        self.name.setText(person.name)
        self.role.setCurrentIndex(list(Role).index(person.role))
        standard = self.tr("The standard gesture: {steps}.").format(steps=gesture_words(DEFAULT_GESTURE))
        self._gesture.setText(standard if person.gesture == DEFAULT_GESTURE else self.tr("A private gesture"))
        self.looks.clear()
        self.looks.addItems([self._look_words(look, camera_names) for look in person.templates])
        self.looks.setCurrentRow(0)
        self.delete_look.setEnabled(len(person.templates) > 1)
        self.clear_learned.setVisible(any(look.learned for look in person.templates))

    def _look_words(self, look: Template, camera_names: Mapping[str, str]) -> str:
        label = self.tr("Learned automatically") if look.learned else look.label or self.tr("Enrolled")
        camera = camera_names.get(look.camera, "…") if look.camera else self.tr("No camera yet")
        return " \N{MIDDLE DOT} ".join((label, camera, day_words(look.added)))
