"""The demo: what the camera sees, beside what a pretend screen does about it."""

from PySide6.QtWidgets import QDialog, QListWidget

from bananalock.errors import UserError
from bananalock.session.events import Act, Decision
from bananalock.session.status import State, Status
from bananalock.ui.common import icons, status_words
from bananalock.ui.common.background import post
from bananalock.ui.common.mirror import Screen
from bananalock.ui.common.overlay import Dial
from bananalock.ui.common.widgets import (
    GAP_PX,
    HEADING_SCALE,
    STRETCH,
    TITLE_SCALE,
    Banner,
    Emblem,
    Text,
    button,
    card,
    centred,
    column,
    emphasised,
    named,
    row,
    snug,
)
from bananalock.ui.demo.process import DemoProcess, Report, Still
from bananalock.ui.log import words as log_words

SCREEN_PX = (480, 360)
SIDE_PX = 300
STATE_HEIGHT_PX = 180


class DemoWindow(QDialog):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle(self.tr("Demo"))
        self._process: DemoProcess | None = None
        self._status: Status | None = None
        self.picture = Screen(*SCREEN_PX, self.tr("The recording"), self.tr("Learning his face…"))
        self._dial = Dial()
        self._emblem = Emblem(icons.app_icon(), self._dial.width())
        self.headline = emphasised(Text(centred=True), HEADING_SCALE)
        self._sentence = Text(tone="quiet", centred=True)
        state = card(centred(self._emblem, self._dial), self.headline, self._sentence, STRETCH)
        state.setFixedSize(SIDE_PX, STATE_HEIGHT_PX)
        self.events = named(QListWidget(), self.tr("What happened"))
        self.events.setFixedSize(SIDE_PX, SCREEN_PX[1] - STATE_HEIGHT_PX - GAP_PX)
        self.events.setWordWrap(True)
        self.problem = Banner()
        self.again = button(self.tr("Play again"), self.play, "primary")
        story = self.tr("A man talks, leaves his desk, comes back, shuts his eyes and opens his mouth.")
        promise = Text(
            self.tr("This is the real engine on a recording. Your own screen will not lock."),
            "quiet",
            wrap=False,
        )
        layout = snug(
            emphasised(Text(self.tr("Watch BananaLock work")), TITLE_SCALE),
            Text(story, "quiet"),
            row(self.picture, column(state, self.events)),
            self.problem,
            row(promise, STRETCH, button(self.tr("Close"), self.reject), self.again),
        )
        self.setLayout(layout)
        self._follow(Status(State.STARTING))

    def play(self) -> None:
        self.events.clear()
        self.problem.say("")
        self.picture.clear()
        self.again.setEnabled(False)
        self._follow(Status(State.STARTING))
        self._process = DemoProcess(lambda report: post(self, lambda: self.hear(report)))

    def stop(self) -> None:
        """Blocks."""
        if self._process:
            self._process.close()

    def hear(self, report: Report) -> None:
        if isinstance(report, Still):
            self.picture.set_picture(report.bgr)
            self._follow(report.status)
            self._dial.set_left((report.status.until or report.t) - report.t)
            for decision in report.decisions:
                self._note(report.t, decision)
        elif isinstance(report, UserError):
            self.problem.say(str(report))
        else:
            self.again.setEnabled(True)

    def _follow(self, status: Status) -> None:
        if status != self._status:
            self._status, counting = status, status.state is State.COUNTDOWN
            self._emblem.set_icon(icons.state_icon(status.state))
            self._emblem.setVisible(not counting)
            self._dial.setVisible(counting)
            self.headline.say(status_words.headline(status.state))
            self._sentence.say(status_words.sentence(status))

    def _note(self, t: float, decision: Decision) -> None:
        if decision.act in (Act.WARN, Act.LOCK, Act.UNLOCK, Act.REFUSE):
            what = self.tr("Countdown") if decision.act is Act.WARN else log_words.event_words(decision.act)
            line = self.tr("{seconds} s: {what}\n{why}")
            self.events.addItem(
                line.format(seconds=round(t), what=what, why=status_words.why(decision.reason))
            )
            self.events.scrollToBottom()
