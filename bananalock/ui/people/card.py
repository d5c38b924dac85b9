"""Shows one enrolled person. The People window handles its controls."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QListWidget, QPushButton, QWidget

from bananalock.auth.people import Person, Role, Template
from bananalock.perception.steps import DEFAULT_GESTURE
from bananalock.ui.common.choice_words import day_words, role_words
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
        self._gesture = Text(wrap=False)
        self.change_gesture = named(QPushButton(self.tr("Change…")), self.tr("Change the gesture"))
        self.looks = named(QListWidget(), self.tr("Looks"))
        self.looks.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add_look = QPushButton(self.tr("Add a look…"))
        self.delete_look = QPushButton(self.tr("Delete look…"))
        self.clear_learned = QPushButton(self.tr("Clear learned"))
        grid = QGridLayout()
        grid.setSpacing(GAP_PX)
        grid.setColumnStretch(1, 1)
        lines = (
            (self.tr("Role"), row(self.role)),
            (self.tr("Gesture"), row(self._gesture, STRETCH, self.change_gesture)),
        )
        for number, (label, line) in enumerate(lines):
            grid.addWidget(Text(label, "quiet", wrap=False), number, 0)
            grid.addLayout(line, number, 1)
        heading = row(self.name, self.rename, self.remove)
        heading.setStretchFactor(self.name, 1)
        self.name.setMinimumWidth(1)  # a long name wraps or is cut, and does not widen the window
        buttons = row(self.add_look, self.delete_look, self.clear_learned, STRETCH)
        self.setLayout(column(heading, grid, Text(self.tr("Looks"), "quiet"), self.looks, buttons))

    def show_person(self, person: Person) -> None:
        self.name.setText(person.name)
        self.role.setCurrentIndex(list(Role).index(person.role))
        self._gesture.setText(
            self.tr("The standard one") if person.gesture == DEFAULT_GESTURE else self.tr("Private")
        )
        self.looks.clear()
        self.looks.addItems([self._look_words(look) for look in person.templates])
        self.looks.setCurrentRow(0)
        self.delete_look.setEnabled(len(person.templates) > 1)
        self.clear_learned.setVisible(any(look.learned for look in person.templates))

    def _look_words(self, look: Template) -> str:
        label = self.tr("Learned") if look.learned else look.label or self.tr("Enrolled")
        return f"{label} \N{MIDDLE DOT} {day_words(look.added)}"
