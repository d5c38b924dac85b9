"""After the face is stored: an optional real lock and unlock, and starting at login."""

from PySide6.QtWidgets import QSystemTrayIcon

from bananalock.errors import UserError
from bananalock.home import Home
from bananalock.session.events import Act, Decision
from bananalock.session.status import LOCK_STATES, State, Status
from bananalock.settings.schema import UnlockMode
from bananalock.ui.common import icons, status_words
from bananalock.ui.common.background import in_background
from bananalock.ui.common.choice_words import gesture_words
from bananalock.ui.common.entries import EntrySwitches
from bananalock.ui.common.return_words import why_password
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
    row,
    set_tone,
)
from bananalock.ui.wizard.page import Page, WizardContext, Work

ICON_PX = 80


class DonePage(Page):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self._where = (
            self.tr(
                "The screen now locks when you leave. Click the tray icon to pause or to change settings."
            )
            if QSystemTrayIcon.isSystemTrayAvailable()
            else self.tr(
                "The screen now locks when you leave. Use the status window to pause or to change settings."
            )
        )
        self._mode = self.draft.settings.unlock_mode
        self._was_locked = False
        self.lock = button(self.tr("Lock the screen"), self._lock)
        self.lock.setAutoDefault(False)
        self.outcome, self.problem = Text(), Banner()
        trial = row(self.lock, self.outcome)
        trial.setStretchFactor(self.outcome, 1)
        limit = Banner("quiet")
        how = card(emphasised(Text(self.tr("Try it now"))), Text(self._how_to_unlock()), limit, trial)
        if self._mode is UnlockMode.GESTURE:
            limit.say(
                self.tr(
                    "A photo or an ordinary video of you does not unlock. A twin, or a video of you making "
                    "the gesture, can."
                )
            )
        self.entries = EntrySwitches(context.link.service.options.home)
        # A user has one entry of each kind, which a run with --home must not take over unasked.
        self._usual_home = context.link.service.options.home == Home.at(None)
        self.entries.set_checked((self._usual_home, self._usual_home))
        emblem = centred(IconView(icons.app_icon(), ICON_PX))
        parts = (emblem, self.title, self.lead, 8, how, card(self.entries), self.problem)
        self.setLayout(column(STRETCH, *parts, STRETCH))
        context.link.decided.connect(self._decided)
        context.link.changed.connect(self._follow)
        self._follow(context.link.status)

    def confirm(self) -> Work:
        return self.entries.save_job(
            *(box for box in self.entries.boxes if self._usual_home or box.isChecked())
        )

    def _how_to_unlock(self) -> str:
        return {
            UnlockMode.GESTURE: self.tr("To unlock, look at the camera, {gesture}. Your password works too."),
            UnlockMode.CHALLENGE: self.tr(
                "To unlock, look at the camera and follow the prompts. Your password works too."
            ),
            UnlockMode.HANDS_FREE: self.tr(
                "To unlock, step out of view, come back, blink and say a few words. Your password works too."
            ),
            UnlockMode.OFF: self.tr("To unlock, type your password."),
        }[self._mode].format(gesture=gesture_words(self.draft.gesture))

    def _lock(self) -> None:
        self.outcome.say("")
        self.problem.say("")
        in_background(self, self.context.link.service.lock, failed=self._refused)

    def _refused(self, error: UserError) -> None:
        self.problem.say(str(error))
        self.lock.setText(self.tr("Try again"))

    def _decided(self, decision: Decision) -> None:
        if self._mode is UnlockMode.OFF:
            return
        if decision.act is Act.PASSWORD:
            self._conclude(
                self.tr("The screen locked, but it was unlocked with your password and not with your face.")
            )
        elif decision.act is Act.WHY_PASSWORD:
            self._conclude(why_password(decision.reason, self.context.link.service.stored.people))

    def _follow(self, status: Status) -> None:
        if status.state in (State.FAULT, State.LOCK_FAILED):
            self.set_heading(self.tr("Your face is saved"), status_words.sentence(status))
        else:
            self.set_heading(self.tr("You are all set"), self._where)
        self.problem.say(status.problem or "")
        if self.context.link.locked:
            self._was_locked = True
        elif self._was_locked and status.state not in LOCK_STATES:
            self._was_locked = False
            self._conclude(self.tr("It works. The screen locked and unlocked."), good=True)

    def _conclude(self, words: str, *, good: bool = False) -> None:
        self.outcome.say(words)
        set_tone(self.outcome, "good" if good else "")
        self.lock.setText(self.tr("Try again"))
