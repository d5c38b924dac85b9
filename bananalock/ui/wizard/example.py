"""A drawn face in the pose that is being asked for, as a mirror would show it."""

from PySide6.QtCore import QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from bananalock.perception.steps import Step
from bananalock.ui.common import theme
from bananalock.ui.common.choice_words import step_words

MOVE_MS = 150
DRAWING_UNITS = 100
"""The face's width, which every length in `paintEvent` is a part of."""


class Example(QWidget):
    def __init__(self, size_px: int) -> None:
        super().__init__()
        self.setFixedSize(size_px, size_px)
        self.step: Step | None = None
        self._earlier: Step | None = None
        self._move = QVariantAnimation(self)
        self._move.setDuration(MOVE_MS)
        self._move.setStartValue(0.0)
        self._move.setEndValue(1.0)
        self._move.valueChanged.connect(self._moved)

    def show_pose(self, step: Step | None) -> None:
        """None is at rest."""
        if step is not self.step:
            self._earlier, self.step = self.step, step
            self.setAccessibleName(self.tr("Example: {step}").format(step=step_words(step)) if step else "")
            self._move.stop()
            self._move.start()

    def _moved(self) -> None:
        self.update()

    def _pose(self) -> dict[Step, float]:
        """How far each step is taken just now, from 0 to 1."""
        share = self._move.currentTime() / MOVE_MS
        shares = {self._earlier: 1 - share, self.step: share}
        return {step: shares.get(step, 0.0) for step in Step}

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, pose = theme.colours(), self._pose()
        shut, gape = pose[Step.EYES_SHUT], pose[Step.MOUTH_OPEN]
        turn = pose[Step.TURN_RIGHT] - pose[Step.TURN_LEFT]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(QRectF(self.rect()).center())
            painter.scale(self.width() / DRAWING_UNITS, self.height() / DRAWING_UNITS)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colours.accent)
            painter.drawEllipse(QPointF(), 50, 50)
            painter.translate(18 * turn, 0)
            painter.scale(1 - 0.25 * abs(turn), 1)
            painter.setBrush(colours.on_accent)
            pen = QPen(colours.on_accent, 3.5, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            for x in (-17, 17):
                painter.drawEllipse(QPointF(x, -11), 3.5 + 4 * shut, 0.1 + 5.5 * (1 - shut))
            half = 17 - 5 * gape
            mouth = QPainterPath(QPointF(-half, 18))
            for side, depth in ((1, 28 + 14 * gape), (-1, 28 - 22 * gape)):
                inner = half * (0.5 + 0.5 * gape)
                mouth.cubicTo(-side * inner, depth, side * inner, depth, side * half, 18)
            painter.drawPath(mouth)
