"""Small dialogs that ask for confirmation or a line of text. They do not block, and show plain text only."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from bananalock.ui.common.widgets import (
    HEADING_SCALE,
    STRETCH,
    Text,
    Tone,
    button,
    emphasised,
    fixed_size_column,
    named,
    row,
)

WIDTH_PX = 380


class Question(QDialog):
    def __init__(self, parent: QWidget, question: str, body: QWidget, verb: str, tone: Tone) -> None:
        super().__init__(parent)
        self.setWindowTitle(verb)
        self.setAccessibleName(question)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.body = body
        self.no, self.yes = button(self.tr("Cancel"), self.reject), button(verb, self.accept, tone)
        heading = emphasised(Text(question), HEADING_SCALE)
        self.setLayout(
            fixed_size_column(heading, body, 6, row(STRETCH, self.no, self.yes), width_px=WIDTH_PX)
        )


def confirm(
    parent: QWidget, question: str, consequence: str, verb: str, then: Callable[[], None]
) -> Question:
    """For actions that cannot be undone. Cancel is the default button."""
    dialog = Question(parent, question, Text(consequence), verb, "bad")
    dialog.no.setDefault(True)
    dialog.accepted.connect(then)
    dialog.open()
    return dialog


def ask_for_text(parent: QWidget, question: str, text: str, verb: str, then: Callable[[str], None]) -> None:
    line = named(QLineEdit(text), question)
    line.selectAll()
    dialog = Question(parent, question, line, verb, "primary")
    dialog.yes.setDefault(True)
    dialog.accepted.connect(lambda: then(line.text()))
    dialog.open()
