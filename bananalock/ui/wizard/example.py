"""A drawn face that acts out a gesture, as a mirror would show it."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QHideEvent, QPainter, QPainterPath, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QWidget

from bananalock.perception.steps import Step
from bananalock.ui.common import theme
from bananalock.ui.common.choice_words import step_words

BEAT_S = 1.1
MOVE_S = 0.15
HOLD_S = 0.6
FOREVER = -1
DRAWING_UNITS = 100
"""The face's width, which every length in `paintEvent` is a part of."""


class Example(QWidget):
    def __init__(self, size_px: int) -> None:
        super().__init__()
        self.setFixedSize(size_px, size_px)
        self._steps: Sequence[Step] = ()
        self.animation = QVariantAnimation(self)
        self.animation.setLoopCount(FOREVER)
        self.animation.setStartValue(0.0)
        self.animation.setEndValue(1.0)
        self.animation.valueChanged.connect(self._moved)

    def set_steps(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self.setAccessibleName(self.tr("Example: {steps}").format(steps=", ".join(map(step_words, steps))))
        self.animation.setDuration(round(1000 * BEAT_S * (len(steps) + 1)))  # a beat of rest comes first
        self.animation.setCurrentTime(0)

    def showEvent(self, event: QShowEvent) -> None:
        self.animation.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self.animation.stop()

    def _moved(self) -> None:
        self.update()

    def _pose(self) -> dict[Step, float]:
        """How far each step is taken just now, from 0 to 1."""
        pose = dict.fromkeys(Step, 0.0)
        beat, into_s = divmod(self.animation.currentLoopTime() / 1000, BEAT_S)
        if 1 <= beat <= len(self._steps):
            edge_s = min(into_s, 2 * MOVE_S + HOLD_S - into_s)
            pose[self._steps[int(beat) - 1]] = min(max(edge_s / MOVE_S, 0.0), 1.0)
        return pose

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
