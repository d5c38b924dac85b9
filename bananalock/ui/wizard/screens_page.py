"""A look at each screen, since that is how the camera sees someone at work."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QDialog

from bananalock.auth.enrolment import SAME_PERSON, FaceSample, dlib_distances, templates_from
from bananalock.errors import UserError
from bananalock.runtime.capture import FEWEST_SAMPLES
from bananalock.runtime.messages import View
from bananalock.ui.common.advice import AdviceLabel
from bananalock.ui.common.widgets import STRETCH, TITLE_SCALE, Text, button, centred, column, emphasised
from bananalock.ui.wizard.draft import Draft
from bananalock.ui.wizard.page import LivePage, WizardContext, Work
from bananalock.ui.wizard.ring import Ring

RING_PX = 280
TURN_TO_IT_S = 1.5
"""Time to read the words and find the screen, before any shot counts."""
QUARTER = 0.25


class Target(QDialog):
    """Fills a screen other than the wizard's. Only a full-screen window can be placed on Wayland."""

    def __init__(self, page: "ScreensPage") -> None:
        super().__init__(page)
        self.setWindowTitle(self.tr("Look at this screen"))
        self.ring, self.advice_label = Ring(RING_PX), AdviceLabel()
        title = emphasised(Text(self.windowTitle(), centred=True), TITLE_SCALE)
        skip = button(self.tr("I do not work on this screen"), self.reject)
        self.setLayout(column(STRETCH, title, centred(self.ring), self.advice_label, centred(skip), STRETCH))

    def fill(self, screen: QScreen) -> None:
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self.showFullScreen()


class ScreensPage(LivePage):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.skippable = True
        self.set_heading(
            self.tr("Now look at your screen"),
            self.tr("Sit as you do at work, so that you are also recognised from that angle."),
        )
        self.ring, self.advice_label = Ring(RING_PX), AdviceLabel()
        self.target: Target | None = None
        self._count = Text(tone="quiet", centred=True)
        self.lay_out(self.stage(STRETCH, centred(self.ring), self.advice_label, self._count, STRETCH))
        self._screens: list[QScreen] = []
        self._taken: list[list[FaceSample]] = []
        """For each screen so far, the present one included."""
        self._began = 0.0
        self._done = False

    @classmethod
    def applies(cls, draft: Draft) -> bool:
        return draft.asks_screens

    @property
    def complete(self) -> bool:
        return self._done

    def see(self, view: View) -> None:
        if not self._screens:
            self._screens = sorted(QGuiApplication.screens(), key=lambda screen: screen is not self.screen())
            self._next_screen()
        self._began = self._began or view.t
        samples = self._taken[-1]
        if view.sample and view.t - self._began >= TURN_TO_IT_S and not self._done:
            samples.append(view.sample)
        shown = self.target or self
        shown.ring.see(view)
        shown.ring.light(lambda share: (share + QUARTER) % 1 <= len(samples) / FEWEST_SAMPLES)
        shown.advice_label.see(view, self.tr("Keep looking here."))
        if len(samples) >= FEWEST_SAMPLES and not self._done:
            self._next_screen()

    def leave(self) -> None:
        if self.target:
            self.target.hide()
            self.target.deleteLater()
            self.target = None

    def confirm(self) -> Work:
        draft, label = self.draft, self.tr("Screen {number}")
        taken = {
            label.format(number=n): samples
            for n, samples in enumerate(self._taken, 1)
            if len(samples) >= FEWEST_SAMPLES
        }
        someone_else = self.tr("That did not look like the same face. Try again, or skip this step.")

        def work() -> None:
            templates = {
                label: templates_from(samples, "the camera's picture")[0] for label, samples in taken.items()
            }
            assert draft.template is not None
            if any(
                dlib_distances(template.embedding, draft.template.embedding) > SAME_PERSON
                for template in templates.values()
            ):
                raise UserError(someone_else)
            draft.screen_templates = templates

        return work

    def failed(self) -> None:
        self._screens, self._taken, self._done = [], [], False

    def _next_screen(self) -> None:
        self.leave()
        number = len(self._taken)
        if number == len(self._screens):
            self._done = True
            self.finished.emit()
            return
        self._taken.append([])
        self._began = 0.0
        if len(self._screens) > 1:
            words = self.tr("Screen {number} of {count}")
            self._count.say(words.format(number=number + 1, count=len(self._screens)))
        if (screen := self._screens[number]) not in QGuiApplication.screens():  # it has been unplugged
            self._next_screen()
        elif number:
            self.advice_label.say(self.tr("Look at the ring on your other screen."))
            self.target = Target(self)
            self.target.rejected.connect(self._next_screen, Qt.ConnectionType.QueuedConnection)
            self.target.fill(screen)
