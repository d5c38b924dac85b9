"""The cards that float over the desktop and take neither focus nor input: the countdown and notices."""

import math

from PySide6.QtCore import QRectF, Qt, QTimer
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
from PySide6.QtWidgets import QLayout, QWidget

from bananalock import clock
from bananalock.session.auto_lock import COUNTDOWN_S
from bananalock.session.status import State, Status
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
TEXT_WIDTH_PX = 300
ICON_PX = 48
DIAL_PX = 60
DIAL_LINE_PX = 5
DIAL_FRAME_MS = 33
NOTICE_MS = 8000
FULL_CIRCLE = 360 * 16
"""QPainter counts in sixteenths of a degree."""


class Overlay(QWidget):
    def __init__(self, icon: QWidget) -> None:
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
        self.title, self.body = emphasised(Text(), HEADING_SCALE), Text(tone="quiet")
        self.body.setFixedWidth(TEXT_WIDTH_PX)
        layout = row(icon, column(STRETCH, self.title, self.body, STRETCH, gap_px=2), gap_px=16, margin_px=16)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

    def present(self, title: str, body: str, *, top: bool) -> None:
        self.title.say(title)
        self.body.say(body)
        self.setAccessibleName(title)
        self.adjustSize()
        area = (QGuiApplication.screenAt(QCursor.pos()) or self.screen()).availableGeometry()
        y = area.top() + EDGE_PX if top else area.bottom() - EDGE_PX - self.height()
        self.move(area.center().x() - self.width() // 2, y)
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

    def __init__(self) -> None:
        super().__init__()
        self.left_s = self.whole_s = COUNTDOWN_S
        self.setFixedSize(DIAL_PX, DIAL_PX)
        emphasised(self, TITLE_SCALE)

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

    def __init__(self) -> None:
        dial = Dial()
        super().__init__(dial)
        self.dial = dial
        self._ends = 0.0
        self._timer = QTimer(self, interval=DIAL_FRAME_MS)
        self._timer.timeout.connect(self._tick)

    def show_status(self, status: Status) -> None:
        if status.state is State.COUNTDOWN and status.until is not None:
            self._ends = status.until
            if not self.isVisible():
                self.dial.whole_s = max(COUNTDOWN_S, round(self._ends - clock.now()))
            self._tick()
            self._timer.start()
            self.present(status_words.headline(status.state), status_words.sentence(status), top=True)
        else:
            self._timer.stop()
            self.hide()

    def _tick(self) -> None:
        self.dial.set_left(self._ends - clock.now())


class Toast(Overlay):
    """Shows a notification on a desktop that has no notification service."""

    def __init__(self) -> None:
        super().__init__(IconView(icons.app_icon(), ICON_PX))
        self._timer = QTimer(self, interval=NOTICE_MS, singleShot=True)
        self._timer.timeout.connect(self.hide)

    def tell(self, title: str, body: str) -> None:
        self.present(title, body, top=False)
        self._timer.start()
