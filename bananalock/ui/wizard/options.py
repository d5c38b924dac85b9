"""A choice between a few cards, each of which says what it means."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QRadioButton, QWidget

from bananalock.ui.common.widgets import CARD_MARGIN_PX, STRETCH, Text, column, emphasised, row, set_tone

INDENT_PX = 26
"""The radio button's circle, so that the details line up with its text."""


@dataclass(frozen=True)
class Option:
    value: object
    title: str
    meaning: str
    catch: str = ""
    recommended: bool = False


class _Card(QFrame):
    def __init__(self, option: Option) -> None:
        super().__init__()
        self.radio = emphasised(QRadioButton(option.title))
        self.radio.setAccessibleDescription(f"{option.meaning} {option.catch}")
        badge = [Text(self.tr("Recommended"), "good", wrap=False)] if option.recommended else []
        details = column(
            Text(option.meaning), *([Text(option.catch, "quiet")] if option.catch else []), gap_px=2
        )
        details.setContentsMargins(INDENT_PX, 0, 0, 0)
        self.setLayout(column(row(self.radio, STRETCH, *badge), details, gap_px=4, margin_px=CARD_MARGIN_PX))
        self.radio.toggled.connect(self._tint)
        self._tint(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.radio.click()
        self.radio.setFocus()

    def _tint(self, chosen: bool) -> None:
        set_tone(self, "chosen" if chosen else "card")


class Options(QWidget):
    chosen = Signal(object)

    def __init__(self, options: Sequence[Option], value: object) -> None:
        super().__init__()
        self.cards = {option.value: _Card(option) for option in options}
        self._group = QButtonGroup(self)
        for number, made in enumerate(self.cards.values()):
            self._group.addButton(made.radio, number)
        self.setLayout(column(*self.cards.values()))
        self.choose(value)
        self._group.idToggled.connect(self._toggled)

    def choose(self, value: object) -> None:
        self.cards[value].radio.setChecked(True)

    def _toggled(self, number: int, checked: bool) -> None:
        if checked:
            self.chosen.emit(list(self.cards)[number])
