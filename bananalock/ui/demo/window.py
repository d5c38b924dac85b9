"""The demo: the recording, beside the guard's status and decisions."""

from PySide6.QtWidgets import QDialog, QListWidget

from bananalock.errors import UserError
from bananalock.session.events import Act, Decision
from bananalock.session.status import State, Status
from bananalock.ui.common import icons, status_words
from bananalock.ui.common.background import post
from bananalock.ui.common.camera_view import PictureView
from bananalock.ui.common.overlay import Dial
from bananalock.ui.common.widgets import (
    GAP_PX,
    HEADING_SCALE,
    STRETCH,
    TITLE_SCALE,
    Banner,
    IconView,
    Text,
    button,
    card,
    centred,
    column,
    emphasised,
    fixed_size_column,
    named,
    row,
)
from bananalock.ui.demo.process import DemoFrame, DemoProcess, Report
from bananalock.ui.log import words as log_words

PICTURE_PX = (480, 360)
SIDE_PX = 300
STATE_HEIGHT_PX = 180


class DemoWindow(QDialog):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle(self.tr("Demo"))
        self._process: DemoProcess | None = None
        self._status: Status | None = None
        self.picture = PictureView(
            *PICTURE_PX, self.tr("The recording"), self.tr("Enrolling the man in the recording…")
        )
        self._dial = Dial()
        self._icon_view = IconView(icons.app_icon(), self._dial.width())
        self.headline = emphasised(Text(centred=True), HEADING_SCALE)
        self._sentence = Text(tone="quiet", centred=True)
        state = card(centred(self._icon_view, self._dial), self.headline, self._sentence, STRETCH)
        state.setFixedSize(SIDE_PX, STATE_HEIGHT_PX)
        self.events = named(QListWidget(), self.tr("What happened"))
        self.events.setFixedSize(SIDE_PX, PICTURE_PX[1] - STATE_HEIGHT_PX - GAP_PX)
        self.events.setWordWrap(True)
        self.problem = Banner()
        self.again = button(self.tr("Play again"), self.play, "primary")
        description = self.tr("A man talks, leaves his desk, comes back, shuts his eyes and opens his mouth.")
        disclaimer = Text(
            self.tr("BananaLock is running on a recording. Your own screen will not lock."),
            "quiet",
            wrap=False,
        )
        layout = fixed_size_column(
            emphasised(Text(self.tr("Watch BananaLock work")), TITLE_SCALE),
            Text(description, "quiet"),
            row(self.picture, column(state, self.events)),
            self.problem,
            row(disclaimer, STRETCH, button(self.tr("Close"), self.reject), self.again),
        )
        self.setLayout(layout)
        self._on_status(Status(State.STARTING))

    def play(self) -> None:
        self.events.clear()
        self.problem.say("")
        self.picture.clear()
        self.again.setEnabled(False)
        self._on_status(Status(State.STARTING))
        self._process = DemoProcess(lambda report: post(self, lambda: self.show_report(report)))

    def stop(self) -> None:
        """Blocks."""
        if self._process:
            self._process.close()

    def show_report(self, report: Report) -> None:
        if isinstance(report, DemoFrame):
            self.picture.set_picture(report.bgr)
            self._on_status(report.status)
            self._dial.set_left((report.status.until or report.t) - report.t)
            for decision in report.decisions:
                self._list_decision(report.t, decision)
        elif isinstance(report, UserError):
            self.problem.say(str(report))
        else:
            self.again.setEnabled(True)

    def _on_status(self, status: Status) -> None:
        if status != self._status:
            self._status, counting = status, status.state is State.COUNTDOWN
            self._icon_view.set_icon(icons.state_icon(status.state))
            self._icon_view.setVisible(not counting)
            self._dial.setVisible(counting)
            self.headline.say(status_words.headline(status.state))
            self._sentence.say(status_words.sentence(status))

    def _list_decision(self, t: float, decision: Decision) -> None:
        if decision.act in (Act.WARN, Act.LOCK, Act.UNLOCK, Act.REFUSE):
            what = self.tr("Countdown") if decision.act is Act.WARN else log_words.event_words(decision.act)
            line = self.tr("{seconds} s: {what}\n{why}")
            self.events.addItem(
                line.format(seconds=round(t), what=what, why=status_words.why(decision.reason))
            )
            self.events.scrollToBottom()
