"""What is drawn: a clock on every monitor, and on the main one the preview and the password."""

from PySide6.QtCore import QDateTime, QLocale, QPointF, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QColor,
    QFont,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QRadialGradient,
)
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from bananalock.desktop.builtin.protocol import Cue, Scene, Thumbnail
from bananalock.lockscreen.preview import Preview
from bananalock.lockscreen.words import scene_note, scene_words
from bananalock.ui.common import theme
from bananalock.ui.common.widgets import STRETCH, Text, W, button, centred, column, named, set_tone

BACKGROUND, GLOW, FOREGROUND = "#0d0f17", "#262a3f", "#f4f1e8"
GLOW_SHARE = 0.75
"""Of the longer side."""
CLOCK_PX, DATE_PX, HEADLINE_PX, BODY_PX = 88, 19, 28, 15
FIELD_PX = (300, 42)


def apply_dark_theme(qt: QApplication) -> None:
    """Dark whatever the desktop is: it may be on all night."""
    palette = QPalette(QColor(GLOW), QColor(BACKGROUND))
    for role in (QPalette.ColorRole.WindowText, QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText):
        palette.setColor(role, QColor(FOREGROUND))
    palette.setColor(
        QPalette.ColorRole.PlaceholderText, theme.mixed(QColor(BACKGROUND), QColor(FOREGROUND), 0.6)
    )
    qt.setPalette(palette)
    theme.apply(qt)


def _sized(widget: W, size_px: int, weight: QFont.Weight = QFont.Weight.Normal) -> W:
    font = widget.font()
    font.setPixelSize(size_px)
    font.setWeight(weight)
    widget.setFont(font)
    return widget


def _line(size_px: int, weight: QFont.Weight = QFont.Weight.Normal) -> Text:
    return _sized(Text(centred=True, wrap=False), size_px, weight)


class ClockWindow(QWidget):
    """No window manager can move, hide or close it."""

    def __init__(self) -> None:
        kind = Qt.WindowType
        super().__init__(
            None, kind.FramelessWindowHint | kind.WindowStaysOnTopHint | kind.X11BypassWindowManagerHint
        )
        self._time, self._date = _line(CLOCK_PX, QFont.Weight.Light), _line(DATE_PX)
        set_tone(self._date, "quiet")
        self._middle = column(self._time, self._date, gap_px=0)
        self.setLayout(column(STRETCH, self._middle, STRETCH))
        self.show_time()

    def show_time(self) -> None:
        now, locale = QDateTime.currentDateTime(), QLocale()
        short = locale.timeFormat(QLocale.FormatType.ShortFormat).replace(":ss", "")
        self._time.setText(locale.toString(now.time(), short))
        self._date.setText(locale.toString(now.date(), self.tr("dddd d MMMM")))

    def paintEvent(self, event: QPaintEvent) -> None:
        glow = QRadialGradient(QPointF(self.width() / 2, 0), GLOW_SHARE * max(self.width(), self.height()))
        glow.setColorAt(0, QColor(GLOW))
        glow.setColorAt(1, QColor(BACKGROUND))
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), glow)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()


class MainWindow(ClockWindow):
    typed = Signal(str)
    password_wanted = Signal()

    def __init__(self, *, takes_password: bool) -> None:
        super().__init__()
        self._scene, self._dark = Scene(), False
        self._preview = Preview()
        self._headline = _line(HEADLINE_PX, QFont.Weight.DemiBold)
        self._detail, self._note, self._answer = (_line(BODY_PX) for _ in range(3))
        set_tone(self._detail, "quiet")
        set_tone(self._note, "quiet")
        self._field = named(QLineEdit(), self.tr("Password"))
        self._field.setEchoMode(QLineEdit.EchoMode.Password)
        self._field.setPlaceholderText(self.tr("Password"))
        self._field.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)  # a menu would take the grab
        self._field.returnPressed.connect(self._submit)
        self._field.textEdited.connect(lambda: self._answer.say(""))
        hand_over = button(self.tr("Use password"), self.password_wanted.emit, "primary")
        hand_over.setAutoDefault(True)  # so that Enter presses it
        password_widget = _sized(self._field if takes_password else hand_over, BODY_PX)
        password_widget.setFixedSize(*FIELD_PX)
        status = column(self._headline, self._detail, self._note, gap_px=6)
        self._middle.addLayout(
            column(26, centred(self._preview), 10, status, 6, centred(password_widget), self._answer)
        )
        password_widget.setFocus()
        self.show_scene(self._scene)

    def show_scene(self, scene: Scene) -> None:
        self._scene = scene
        self._preview.set_scene(scene)
        headline, detail = scene_words(scene, dark=self._dark)
        set_tone(self._headline, "bad" if scene.cue is Cue.REFUSED else "")
        self._headline.say(headline)
        self._detail.say(detail)
        self._note.say(scene_note(scene))

    def show_thumbnail(self, thumbnail: Thumbnail) -> None:
        self._preview.set_jpeg(thumbnail.jpeg)
        if thumbnail.dark != self._dark:
            self._dark = thumbnail.dark
            self.show_scene(self._scene)

    def show_error(self, text: str) -> None:
        self._field.setReadOnly(False)
        set_tone(self._answer, "bad")
        self._answer.say(text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._field.setText("")

    def _submit(self) -> None:
        # Enter alone only wakes the monitor, and must not count towards PAM's own limit.
        if password := self._field.text():
            self._field.setText("")  # which, unlike `clear`, leaves nothing to undo
            self._field.setReadOnly(True)
            set_tone(self._answer, "quiet")
            self._answer.say(self.tr("Checking…"))
            self.typed.emit(password)
