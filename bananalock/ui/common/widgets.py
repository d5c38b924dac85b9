"""Shared widgets and layouts. Text is never parsed as markup, since it may hold a name."""

from collections.abc import Callable
from typing import Literal, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAccessible, QAccessibleEvent, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

GAP_PX = 10
MARGIN_PX = 24
CARD_MARGIN_PX = 14
TITLE_SCALE = 1.7
HEADING_SCALE = 1.25
USUAL_LINE_PX = 17
STRETCH = None
"""In a row or column, this takes up the spare space."""

Tone = Literal[
    "", "quiet", "good", "bad", "problem", "note", "card", "chosen", "rule", "primary", "plain", "link"
]
Part = QWidget | QLayout | int | None
"""A number is a gap in pixels."""
W = TypeVar("W", bound=QWidget)


def set_tone(widget: QWidget, tone: Tone) -> None:
    """The tone selects the widget's style in style.qss."""
    if (widget.property("tone") or "") != tone:
        widget.setProperty("tone", tone)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)


def named(widget: W, name: str, description: str = "") -> W:
    """Sets the name and description that screen readers announce."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(description)
    return widget


def emphasised(widget: W, scale: float = 1.0) -> W:
    font = widget.font()
    font.setPointSizeF(widget.fontInfo().pointSizeF() * scale)
    font.setBold(True)
    widget.setFont(font)
    return widget


def scaled_for_font(window: QWidget, size: QSize) -> QSize:
    """`size`, grown to suit a large font as far as the screen allows."""
    grown = size * max(1.0, window.fontMetrics().height() / USUAL_LINE_PX)
    return grown.boundedTo(window.screen().availableSize())


class Text(QLabel):
    def __init__(self, text: str = "", tone: Tone = "", *, centred: bool = False, wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        set_tone(self, tone)
        if centred:
            self.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)

    def say(self, text: str) -> None:
        """Screen readers are alerted to the change."""
        if text != self.text():
            self.setText(text)
            if text and QAccessible.isActive():
                QAccessible.updateAccessibility(QAccessibleEvent(self, QAccessible.Event.Alert))


class Banner(Text):
    """A message that is hidden while its text is empty."""

    def __init__(self, tone: Tone = "problem") -> None:
        super().__init__(tone=tone)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.hide()

    def say(self, text: str) -> None:
        super().say(text)
        self.setVisible(bool(text))


class IconView(QWidget):
    """An icon, drawn at paint time so that it is sharp at every scale."""

    def __init__(self, icon: QIcon, size_px: int) -> None:
        super().__init__()
        self._icon = icon
        self.setFixedSize(QSize(size_px, size_px))

    def set_icon(self, icon: QIcon) -> None:
        self._icon = icon
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


def button(text: str, pressed: Callable[[], object], tone: Tone = "") -> QPushButton:
    push_button = QPushButton(text)
    set_tone(push_button, tone)
    push_button.clicked.connect(lambda: pressed())
    return push_button


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], gap_px: int, margin_px: int) -> QBoxLayout:
    layout.setSpacing(gap_px)
    layout.setContentsMargins(margin_px, margin_px, margin_px, margin_px)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def row(*parts: Part, gap_px: int = GAP_PX, margin_px: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, gap_px, margin_px)


def column(*parts: Part, gap_px: int = GAP_PX, margin_px: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, gap_px, margin_px)


def centred(*parts: Part) -> QBoxLayout:
    return row(STRETCH, *parts, STRETCH)


def fixed_size_column(*parts: Part, width_px: int = 0) -> QBoxLayout:
    """A column that fixes its window to the size of its parts, and at least `width_px` wide."""
    layout = column(*parts, margin_px=MARGIN_PX)
    layout.addStrut(width_px)
    layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
    return layout


def panel(layout: QLayout) -> QFrame:
    frame = QFrame()
    frame.setLayout(layout)
    return frame


def card(*parts: Part) -> QFrame:
    frame = panel(column(*parts, margin_px=CARD_MARGIN_PX))
    set_tone(frame, "card")
    return frame


def bring_forward(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    window.activateWindow()
