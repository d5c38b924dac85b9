"""The cards that float over the desktop and take neither focus nor input: the countdown and notices."""

import math
from collections.abc import Callable

from PySide6.QtCore import QMargins, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QCursor,
    QGuiApplication,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QRegion,
    QResizeEvent,
)
from PySide6.QtWidgets import QLayout, QStyle, QWidget

from bananalock import clock
from bananalock.session.auto_lock import COUNTDOWN_S
from bananalock.session.status import Status
from bananalock.ui.common import icons, status_words, theme
from bananalock.ui.common.widgets import (
    HEADING_SCALE,
    STRETCH,
    TITLE_SCALE,
    IconView,
    Text,
    column,
    emphasised,
    row,
)

CORNER_PX = 14
EDGE_PX = 48
OVERLAY_MARGIN_PX = 16
TEXT_WIDTH_PX = 300
ICON_PX = 48
DIAL_PX = 60
SMALL_DIAL_PX = 40
SMALL_EDGE_PX = 12
SMALL_MARGIN_PX = 8
DIAL_LINE_PX = 5
DIAL_FRAME_MS = 33
NOTICE_MS = 8000
TOP = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter
BOTTOM = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter
CORNER = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight
FULL_CIRCLE = 360 * 16
"""QPainter counts in sixteenths of a degree."""


class Overlay(QWidget):
    def __init__(self, icon: QWidget, place: Qt.AlignmentFlag, *, small: bool = False) -> None:
        """A `small` one shows its title alone."""
        kind = Qt.WindowType
        super().__init__(
            None,
            kind.Tool
            | kind.FramelessWindowHint
            | kind.WindowStaysOnTopHint
            | kind.WindowDoesNotAcceptFocus
            | kind.WindowTransparentForInput
            | kind.X11BypassWindowManagerHint,
        )
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self._place, self._edge_px = place, SMALL_EDGE_PX if small else EDGE_PX
        self.title = Text(wrap=False) if small else emphasised(Text(), HEADING_SCALE)
        self.body = Text(tone="quiet")
        self.body.setFixedWidth(TEXT_WIDTH_PX)
        margin_px = SMALL_MARGIN_PX if small else OVERLAY_MARGIN_PX
        texts = column(STRETCH, self.title, self.body, STRETCH, gap_px=2)
        layout = row(icon, texts, gap_px=margin_px, margin_px=margin_px)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.body.setHidden(small)

    def discard(self) -> None:
        self.hide()
        self.deleteLater()

    def present(self, title: str, body: str) -> None:
        self.title.say(title)
        self.body.say(body)
        self.setAccessibleName(title)
        self.adjustSize()
        area = (QGuiApplication.screenAt(QCursor.pos()) or self.screen()).availableGeometry()
        area = area.marginsRemoved(QMargins() + self._edge_px)
        self.move(QStyle.alignedRect(self.layoutDirection(), self._place, self.size(), area).topLeft())
        self.show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        # A mask, since translucent corners are black without a compositor.
        if QGuiApplication.platformName() != "offscreen":
            outline = QPainterPath()
            outline.addRoundedRect(QRectF(self.rect()), CORNER_PX, CORNER_PX)
            self.setMask(QRegion(outline.toFillPolygon().toPolygon()))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colours.line, 2))
            painter.setBrush(colours.card)
            painter.drawRoundedRect(self.rect(), CORNER_PX, CORNER_PX)


class Dial(QWidget):
    """The seconds left, inside a progress ring."""

    def __init__(self, *, small: bool = False) -> None:
        super().__init__()
        self.left_s = self.whole_s = COUNTDOWN_S
        size_px = SMALL_DIAL_PX if small else DIAL_PX
        self.setFixedSize(size_px, size_px)
        emphasised(self, 1.0 if small else TITLE_SCALE)

    def set_left(self, seconds: float) -> None:
        self.left_s = min(max(seconds, 0.0), self.whole_s)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        ring = self.rect().adjusted(DIAL_LINE_PX, DIAL_LINE_PX, -DIAL_LINE_PX, -DIAL_LINE_PX)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colours.text)
            painter.drawText(ring, Qt.AlignmentFlag.AlignCenter, str(max(1, math.ceil(self.left_s))))
            for colour, share in ((colours.line, 1.0), (colours.urgent, self.left_s / self.whole_s)):
                painter.setPen(QPen(colour, DIAL_LINE_PX, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
                painter.drawArc(ring, FULL_CIRCLE // 4, round(FULL_CIRCLE * share))


class Countdown(Overlay):
    """Shown while the guard counts down. The user cannot dismiss it."""

    def __init__(self, ends: float, *, discreet: bool) -> None:
        """A `discreet` one is for a film or a presentation."""
        dial = Dial(small=discreet)
        super().__init__(dial, CORNER if discreet else TOP, small=discreet)
        self.dial, self.discreet, self._ends = dial, discreet, ends
        dial.whole_s = max(COUNTDOWN_S, round(ends - clock.now()))
        timer = QTimer(self, interval=DIAL_FRAME_MS)
        timer.timeout.connect(self._tick)
        timer.start()

    def show_status(self, status: Status) -> None:
        self._ends = status.until or self._ends
        self._tick()
        self.present(status_words.headline(status.state), status_words.sentence(status))

    def _tick(self) -> None:
        self.dial.set_left(self._ends - clock.now())


class Toast(Overlay):
    """Shows a notification on a desktop that has no notification service."""

    def __init__(self, title: str, body: str, expired: Callable[[], None]) -> None:
        super().__init__(IconView(icons.app_icon(), ICON_PX), BOTTOM)
        self.present(title, body)
        QTimer.singleShot(NOTICE_MS, self, expired)
