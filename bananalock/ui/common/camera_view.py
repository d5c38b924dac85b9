"""Widgets that show a picture. Those for the live camera flip it left to right, like a mirror."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from bananalock.ui.common import theme

if TYPE_CHECKING:  # they load numpy, which the lock screen and its standby do not need
    from bananalock.camera.frames import Pixels
    from bananalock.runtime.messages import View

CORNER_PX = 12
FRAMED_FACE_WIDTHS = 2.3
FOLLOW_SHARE = 0.08
"""The share of the distance to the face that the crop moves per frame. Small, so that head motion shows."""


class PictureView(QWidget):
    """A picture that fills a rounded rectangle."""

    mirrored = False

    def __init__(self, width_px: int, height_px: int, name: str, placeholder: str) -> None:
        super().__init__()
        self.setFixedSize(width_px, height_px)
        self.setAccessibleName(name)
        self.image = QImage()
        self._placeholder = placeholder

    def set_picture(self, bgr: "Pixels") -> None:
        rows, columns = bgr.shape[:2]
        pixels = bgr.tobytes()
        uncopied = QImage(pixels, columns, rows, 3 * columns, QImage.Format.Format_BGR888)
        self.image = uncopied.convertToFormat(QImage.Format.Format_RGB32)
        self.update()

    def clear(self, placeholder: str | None = None) -> None:
        self.image, self._placeholder = QImage(), self._placeholder if placeholder is None else placeholder
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter, QRectF(self.rect()), CORNER_PX)

    def _centre_and_zoom(self, frame: QRectF) -> tuple[QPointF, float]:
        """The point of the picture that goes in the middle of `frame`, and the magnification."""
        zoom = max(frame.width() / self.image.width(), frame.height() / self.image.height())
        return QRectF(self.image.rect()).center(), zoom

    def _paint(self, painter: QPainter, frame: QRectF, corner_px: float) -> None:
        colours = theme.colours()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        brush = QBrush(colours.line)
        if not self.image.isNull():
            middle, zoom = self._centre_and_zoom(frame)
            transform = QTransform.fromTranslate(frame.center().x(), frame.center().y())
            brush = QBrush(self.image)
            brush.setTransform(
                transform.scale(-zoom if self.mirrored else zoom, zoom).translate(-middle.x(), -middle.y())
            )
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(brush)
        painter.drawRoundedRect(frame, corner_px, corner_px)
        if self.image.isNull():
            painter.setPen(colours.quiet)
            painter.drawText(
                frame, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._placeholder
            )


class CameraView(PictureView):
    mirrored = True
    zooms_to_face = False

    def __init__(self, width_px: int, height_px: int) -> None:
        name = QCoreApplication.translate("CameraView", "What the camera sees")
        placeholder = QCoreApplication.translate("CameraView", "Starting the camera…")
        super().__init__(width_px, height_px, name, placeholder)
        self._crop: tuple[float, float, float] | None = None
        """The middle and the side of a square round the face, as shares of the picture's width."""

    def see(self, view: "View") -> None:
        if face := view.subject:
            target = (face.x, face.y, FRAMED_FACE_WIDTHS * face.size)
            x, y, side = (
                current + FOLLOW_SHARE * (wanted - current)
                for current, wanted in zip(self._crop or target, target, strict=True)
            )
            self._crop = (x, y, side)
        self.set_picture(view.bgr)

    def _centre_and_zoom(self, frame: QRectF) -> tuple[QPointF, float]:
        """Pans towards the face, which the middle of a portrait picture may not hold."""
        middle, zoom = super()._centre_and_zoom(frame)
        if self._crop is None:
            return middle, zoom
        width, height = self.image.width(), self.image.height()
        x, y, side = (share * width for share in self._crop)
        if self.zooms_to_face:
            zoom = max(zoom, frame.width() / side)
        reach = frame.size() / (2 * zoom)
        x, y = (
            min(max(x, reach.width()), width - reach.width()),
            min(max(y, reach.height()), height - reach.height()),
        )
        return QPointF(x, y), zoom


class FaceView(CameraView):
    """A round camera view that slowly pans and zooms to keep the face in the middle."""

    zooms_to_face = True

    def __init__(self, size_px: int, rim_px: int = 0) -> None:
        super().__init__(size_px, size_px)
        self._rim_px = rim_px

    def paintEvent(self, event: QPaintEvent) -> None:
        rim = self._rim_px
        frame = QRectF(self.rect()).adjusted(rim, rim, -rim, -rim)
        with QPainter(self) as painter:
            self._paint(painter, frame, frame.width() / 2)
