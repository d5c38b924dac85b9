"""A note in the status window that stays until it is dismissed."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QPushButton

from bananalock.ui.common.widgets import (
    CARD_MARGIN_PX,
    STRETCH,
    Text,
    button,
    column,
    emphasised,
    named,
    row,
    set_tone,
)

TEXT_PX = 390
"""A window that fits its contents needs the width of wrapped text to know its height."""


class Note(QFrame):
    def __init__(self, title: str, dismiss: Callable[[], None], *actions: QPushButton) -> None:
        super().__init__()
        set_tone(self, "chosen")
        self.body = Text()
        self.body.setFixedWidth(TEXT_PX)
        self.dismiss = button(self.tr("Dismiss"), dismiss, "link")
        named(self.dismiss, self.tr("Dismiss: {title}").format(title=title))
        for push_button in (self.dismiss, *actions):
            push_button.setAutoDefault(False)
        heading = row(emphasised(Text(title, wrap=False)), STRETCH, self.dismiss)
        layout = column(heading, self.body, *(row(action, STRETCH) for action in actions), gap_px=4)
        layout.setContentsMargins(CARD_MARGIN_PX, 4, 4, CARD_MARGIN_PX)
        self.setLayout(layout)
        self.hide()

    def say(self, text: str) -> None:
        self.body.say(text)
        self.setVisible(bool(text))
