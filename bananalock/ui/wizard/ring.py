"""A round mirror in a ring of ticks, which light up as they are earned."""

import math
from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen

from bananalock.ui.common import theme
from bananalock.ui.common.camera_view import FaceView

TICKS = 72
RIM_PX = 32
TICK_GAP_PX = 8
TICK_PX = (10, 21)
"""Its length before it is lit, and after."""
TICK_WIDTH_PX = 3.5
LIGHT_UP_SHARE = 0.22
"""Of the way, in each frame."""


class Ring(FaceView):
    def __init__(self, size_px: int) -> None:
        super().__init__(size_px, RIM_PX)
        self._levels = [0.0] * TICKS

    def light(self, lit: Callable[[float], bool]) -> None:
        """Call it for every frame. `lit` is asked about each share of a turn, clockwise from the right."""
        self._levels = [
            level + LIGHT_UP_SHARE * (lit((tick + 0.5) / TICKS) - level)
            for tick, level in enumerate(self._levels)
        ]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colours, middle = theme.colours(), QRectF(self.rect()).center()
        inner = self.width() / 2 - RIM_PX + TICK_GAP_PX
        pen = QPen(colours.line, TICK_WIDTH_PX, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for tick, level in enumerate(self._levels):
                angle = math.tau * (tick + 0.5) / TICKS
                way = QPointF(math.cos(angle), math.sin(angle))
                outer = inner + TICK_PX[0] + level * (TICK_PX[1] - TICK_PX[0])
                pen.setColor(theme.mixed(colours.faint, colours.good, level))
                painter.setPen(pen)
                painter.drawLine(middle + way * inner, middle + way * outer)
