"""The round preview, in a ring that counts the steps seen, with an arrow beside it for a turn."""

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen

from bananalock.auth.challenge import STEPS
from bananalock.desktop.builtin.protocol import Cue, Scene
from bananalock.perception.steps import DEFAULT_GESTURE, Step
from bananalock.session.status import State
from bananalock.ui.common import icons, theme
from bananalock.ui.common.camera_view import CameraView

SIDE_PX = 208
RING_PX = 6
RIM_PX = 14
ICON_PX = 88
ARROW_ROOM_PX, ARROW_PX, ARROW_HEAD_PX, ARROW_LINE_PX = 104, 68, 26, 10
ARROW_DIRECTIONS: dict[str | None, int] = {Step.TURN_LEFT: -1, Step.TURN_RIGHT: 1}
"""The person faces the screen, so their left is its left."""
GAP_DEGREES = 9
TOP_DEGREES = 90
TICKS_PER_DEGREE = 16
CUES_WITHOUT_PREVIEW = (Cue.PASSWORD, Cue.ASLEEP, Cue.NO_CAMERA)


class Preview(CameraView):
    def __init__(self) -> None:
        super().__init__(SIDE_PX + 2 * ARROW_ROOM_PX, SIDE_PX)
        self._scene = Scene()
        self._icon = icons.state_icon(State.LOCKED)

    def set_scene(self, scene: Scene) -> None:
        self._scene = scene
        if scene.cue in CUES_WITHOUT_PREVIEW:
            self.clear()
        self.update()

    def set_jpeg(self, jpeg: bytes) -> None:
        if self._scene.cue not in CUES_WITHOUT_PREVIEW:
            self.image = QImage.fromData(jpeg)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        whole = QRectF(ARROW_ROOM_PX, 0, SIDE_PX, SIDE_PX)
        inside = whole.adjusted(RIM_PX, RIM_PX, -RIM_PX, -RIM_PX)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.image.isNull():
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colours().card)
                painter.drawEllipse(inside)
                place = QRect(0, 0, ICON_PX, ICON_PX)
                place.moveCenter(self.rect().center())
                self._icon.paint(painter, place)
            else:
                self._paint(painter, inside, inside.width() / 2)
            ring, arcs = whole.adjusted(RING_PX / 2, RING_PX / 2, -RING_PX / 2, -RING_PX / 2), self._arcs()
            span, gap = 360 / len(arcs), GAP_DEGREES if len(arcs) > 1 else 0
            for number, colour in enumerate(arcs):
                painter.setPen(QPen(colour, RING_PX, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
                start = TOP_DEGREES - number * span - gap / 2
                painter.drawArc(ring, round(start * TICKS_PER_DEGREE), round((gap - span) * TICKS_PER_DEGREE))
            if direction := ARROW_DIRECTIONS.get(self._scene.prompt):
                _paint_arrow(painter, whole.center(), direction)

    def _arcs(self) -> list[QColor]:
        """A gesture's own length is a secret, so its ring starts as the default's and is never full."""
        scene, colours = self._scene, theme.colours()
        if scene.cue not in (Cue.GESTURE, Cue.CHALLENGE):
            return [{Cue.REFUSED: colours.bad, Cue.HANDS_FREE: colours.accent}.get(scene.cue, colours.line)]
        seen = self.palette().windowText().color()  # neutral, since a step that was seen may be wrong
        arcs = [seen] * scene.landed + [colours.accent] * bool(scene.prompt)
        steps = STEPS if scene.cue is Cue.CHALLENGE else max(len(DEFAULT_GESTURE), scene.landed + 1)
        return arcs + [colours.faint] * (steps - len(arcs))


def _paint_arrow(painter: QPainter, centre: QPointF, direction: int) -> None:
    tip = centre + QPointF(direction * (SIDE_PX / 2 + ARROW_ROOM_PX - ARROW_LINE_PX), 0)
    painter.setPen(
        QPen(theme.colours().accent, ARROW_LINE_PX, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)
    )
    for back_px, down_px in ((ARROW_PX, 0), (ARROW_HEAD_PX, ARROW_HEAD_PX), (ARROW_HEAD_PX, -ARROW_HEAD_PX)):
        painter.drawLine(tip, tip + QPointF(-direction * back_px, down_px))
