"""The camera's picture, the way round that a mirror shows it."""

from PySide6.QtCore import QCoreApplication, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from bananalock.camera.frames import Pixels
from bananalock.runtime.messages import View
from bananalock.ui.common import theme

CORNER_PX = 12
FRAMED_FACE_WIDTHS = 2.3
FOLLOW_SHARE = 0.08
"""Of the way to the face, in each frame: slow enough that a moving head is seen to move."""


class Screen(QWidget):
    """A picture that fills a rounded rectangle."""

    mirrored = False

    def __init__(self, width_px: int, height_px: int, name: str, waiting: str) -> None:
        super().__init__()
        self.setFixedSize(width_px, height_px)
        self.setAccessibleName(name)
        self.image = QImage()
        self._waiting = waiting

    def set_picture(self, bgr: Pixels) -> None:
        rows, columns = bgr.shape[:2]
        pixels = bgr.tobytes()
        borrowed = QImage(pixels, columns, rows, 3 * columns, QImage.Format.Format_BGR888)
        self.image = borrowed.convertToFormat(QImage.Format.Format_RGB32)
        self.update()

    def clear(self, waiting: str | None = None) -> None:
        self.image, self._waiting = QImage(), self._waiting if waiting is None else waiting
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter, QRectF(self.rect()), CORNER_PX)

    def _focus(self, frame: QRectF) -> tuple[QPointF, float]:
        """The point of the picture that goes in the middle of `frame`, and the magnification."""
        zoom = max(frame.width() / self.image.width(), frame.height() / self.image.height())
        return QRectF(self.image.rect()).center(), zoom

    def _paint(self, painter: QPainter, frame: QRectF, corner_px: float) -> None:
        colours = theme.colours()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        brush = QBrush(colours.line)
        if not self.image.isNull():
            middle, zoom = self._focus(frame)
            place = QTransform.fromTranslate(frame.center().x(), frame.center().y())
            brush = QBrush(self.image)
            brush.setTransform(
                place.scale(-zoom if self.mirrored else zoom, zoom).translate(-middle.x(), -middle.y())
            )
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(brush)
        painter.drawRoundedRect(frame, corner_px, corner_px)
        if self.image.isNull():
            painter.setPen(colours.quiet)
            painter.drawText(frame, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._waiting)


class Mirror(Screen):
    mirrored = True

    def __init__(self, width_px: int, height_px: int) -> None:
        name = QCoreApplication.translate("Mirror", "What the camera sees")
        waiting = QCoreApplication.translate("Mirror", "Starting the camera…")
        super().__init__(width_px, height_px, name, waiting)

    def see(self, view: View) -> None:
        self.set_picture(view.bgr)


class Portrait(Mirror):
    """A round mirror that drifts to keep the face in the middle."""

    def __init__(self, size_px: int, rim_px: int = 0) -> None:
        super().__init__(size_px, size_px)
        self._rim_px = rim_px
        self._crop: tuple[float, float, float] | None = None
        """Its middle and its side, as shares of the picture's width."""

    def see(self, view: View) -> None:
        if face := view.subject:
            aim = (face.x, face.y, FRAMED_FACE_WIDTHS * face.size)
            x, y, side = (
                now + FOLLOW_SHARE * (then - now) for now, then in zip(self._crop or aim, aim, strict=True)
            )
            self._crop = (x, y, side)
        super().see(view)

    def paintEvent(self, event: QPaintEvent) -> None:
        rim = self._rim_px
        frame = QRectF(self.rect()).adjusted(rim, rim, -rim, -rim)
        with QPainter(self) as painter:
            self._paint(painter, frame, frame.width() / 2)

    def _focus(self, frame: QRectF) -> tuple[QPointF, float]:
        if self._crop is None:
            return super()._focus(frame)
        width, height = self.image.width(), self.image.height()
        x, y, side = (share * width for share in self._crop)
        half = min(side, width, height) / 2
        middle = QPointF(min(max(x, half), width - half), min(max(y, half), height - half))
        return middle, frame.width() / (2 * half)
