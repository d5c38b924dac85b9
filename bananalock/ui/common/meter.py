"""A live bar with a mark: it is green while it is on the good side of the mark."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QProgressBar

from bananalock.perception.steps import Step
from bananalock.runtime.messages import View
from bananalock.ui.common import theme

HEIGHT_PX = 18
BAR_PX = 8
MARK_PX = 2
NARROWEST_PX = 90
STEP_COUNTS_AT = 0.6
"""The share of the bar's length at which a step counts."""


class Meter(QProgressBar):
    def __init__(self, name: str, *, good_below: bool = False) -> None:
        super().__init__()
        self._good_below = good_below
        self.setAccessibleName(name)
        self.setTextVisible(False)
        self.setFixedHeight(HEIGHT_PX)
        self.setMinimumWidth(NARROWEST_PX)
        self.setValue(0)
        self.mark = STEP_COUNTS_AT

    def set_level(self, share: float) -> None:
        self.setValue(round(self.maximum() * min(max(share, 0.0), 1.0)))

    def set_mark(self, share: float) -> None:
        self.mark = share
        self.update()

    def show_step(self, view: View, step: Step) -> None:
        reach = view.subject.sighting.signs.meters.get(step, 0.0) if view.subject else 0.0
        self.set_level(STEP_COUNTS_AT * reach)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, share = theme.colours(), self.value() / self.maximum()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for colour, length in (
                (colours.line, 1.0),
                (colours.good if (share < self.mark) == self._good_below else colours.accent, share),
            ):
                painter.setBrush(colour)
                bar = QRectF(0, (HEIGHT_PX - BAR_PX) / 2, length * self.width(), BAR_PX)
                painter.drawRoundedRect(bar, BAR_PX / 2, BAR_PX / 2)
            painter.fillRect(QRectF(round(self.mark * self.width()), 0, MARK_PX, HEIGHT_PX), colours.quiet)
