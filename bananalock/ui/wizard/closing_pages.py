"""After the face is stored: a real lock and unlock, and starting at login."""

from PySide6.QtWidgets import QSystemTrayIcon

from bananalock.errors import UserError
from bananalock.home import Home
from bananalock.session.events import Act, Decision
from bananalock.session.status import LOCK_STATES, State, Status
from bananalock.settings.schema import UnlockMode
from bananalock.ui.common import icons, status_words
from bananalock.ui.common.background import in_background
from bananalock.ui.common.entries import EntrySwitches
from bananalock.ui.common.widgets import (
    STRETCH,
    Banner,
    IconView,
    Text,
    button,
    card,
    centred,
    column,
    emphasised,
    set_tone,
)
from bananalock.ui.wizard.example import Example
from bananalock.ui.wizard.page import Page, WizardContext, Work

ICON_PX = 120


class TrialPage(Page):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.skippable = True
        self._mode = self.draft.settings.unlock_mode
        self._was_locked = self._tried = False
        self._refusal = ""
        leads = {
            UnlockMode.GESTURE: self.tr(
                "Your face is saved. The screen will really lock: look at the camera and make your gesture. "
                "Your password works too."
            ),
            UnlockMode.CHALLENGE: self.tr(
                "Your face is saved. The screen will really lock: look at the camera and follow the prompts. "
                "Your password works too."
            ),
            UnlockMode.HANDS_FREE: self.tr(
                "Your face is saved. The screen will really lock: step out of view, come back, blink and "
                "say a few words. Your password works too."
            ),
            UnlockMode.OFF: self.tr(
                "Your face is saved. The screen will really lock: come back with your password."
            ),
        }
        self.set_heading(self.tr("Try it for real"), leads[self._mode])
        self.lock = self.first_focus = button(self.tr("Lock the screen"), self._lock, "primary")
        self.outcome, self.problem = emphasised(Text(centred=True)), Banner()
        picture = centred(self._picture())
        parts = (picture, 8, self.title, self.lead, 8, centred(self.lock), 4, self.outcome, self.problem)
        self.setLayout(column(STRETCH, *parts, STRETCH))
        context.link.decided.connect(self._decided)
        context.link.changed.connect(self._follow)
        self._follow(context.link.status)

    @property
    def complete(self) -> bool:
        return self._tried

    def _picture(self) -> Example | IconView:
        if self._mode is not UnlockMode.GESTURE:
            return IconView(icons.state_icon(State.LOCKED), ICON_PX)
        example = Example(ICON_PX)
        example.set_steps(self.draft.gesture)
        return example

    def _lock(self) -> None:
        self.outcome.say("")
        self.problem.say("")
        in_background(self, self.context.link.service.lock, failed=self._refused)

    def _refused(self, error: UserError) -> None:
        self.problem.say(str(error))
        self.lock.setText(self.tr("Try again"))

    def _decided(self, decision: Decision) -> None:
        if decision.act is Act.REFUSE:
            self._refusal = status_words.why(decision.reason)
        elif decision.act is Act.PASSWORD and self._mode is not UnlockMode.OFF:
            words = self.tr("It locked, but your password opened it rather than your face.")
            self._conclude(f"{words} {self._refusal}." if self._refusal else words, good=False)

    def _follow(self, status: Status) -> None:
        self.problem.say(status.problem or "")
        if self.context.link.locked and not self._was_locked:
            self._was_locked, self._refusal = True, ""
        elif self._was_locked and status.state not in LOCK_STATES:
            self._was_locked = False
            self._conclude(self.tr("It works. Welcome back."), good=True)

    def _conclude(self, words: str, *, good: bool) -> None:
        self._tried = True
        self.outcome.say(words)
        set_tone(self.outcome, "good" if good else "")
        set_tone(self.lock, "")
        self.lock.setText(self.tr("Try again"))
        self.setFocus()
        self.changed.emit()


class DonePage(Page):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.set_heading(
            self.tr("You are all set"),
            self.tr("The padlock in the tray shows what BananaLock is doing.")
            if QSystemTrayIcon.isSystemTrayAvailable()
            else self.tr("This desktop has no tray, so a small window shows what BananaLock is doing."),
        )
        self.entries = EntrySwitches()
        # The entries start BananaLock in its usual home, which would not know this face.
        self._usual_home = context.link.service.options.home == Home.at(None)
        self.entries.set_checked((True, True))
        offer = card(self.entries) if self._usual_home else 0
        emblem = centred(IconView(icons.app_icon(), ICON_PX))
        self.setLayout(column(STRETCH, emblem, 8, self.title, self.lead, 8, centred(offer), STRETCH))

    def confirm(self) -> Work | None:
        return self.entries.save_job() if self._usual_home else None
