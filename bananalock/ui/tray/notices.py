"""Notifies the user of problems, crashes, onlookers and what happened at the lock screen, once each."""

import math
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from bananalock import clock
from bananalock.desktop.detect import notify
from bananalock.reasons import Reason
from bananalock.session.events import Act, Decision
from bananalock.session.status import LOCKED_STATES, State, Status
from bananalock.ui.common import return_words, status_words
from bananalock.ui.common.background import in_background
from bananalock.ui.common.link import ServiceLink

if TYPE_CHECKING:
    from bananalock.ui.common.overlay import Toast

SAME_PROBLEM_AFTER_S = 1800.0
"""A problem that comes and goes is reported again only after being gone for this long."""
SILENT_STATES = (State.STARTING, State.NOT_ENROLLED, State.LOCKING, State.LOCKED, State.PASSWORD_NEEDED)
"""Nothing of ours may show over the lock screen, and before enrolment the wizard shows the problems."""


class Notices(QObject):
    window_needed = Signal()
    """There is a problem that the status window should be opened for."""
    notes_changed = Signal()

    def __init__(self, link: ServiceLink) -> None:
        super().__init__(link)
        self.toast: Toast | None = None
        self.notes: dict[Act, str] = {}
        """What the status window shows until it is dismissed."""
        self._link = link
        self._problem: str | None = None
        self._gone_at: dict[str, float] = {}
        self._crashed = False
        self._waiting: dict[str, str] = {}
        """Titles and bodies, kept until the screen is open."""
        link.changed.connect(self._on_status)
        link.decided.connect(self._on_decision)

    def tell(self, title: str, body: str) -> None:
        def fall_back(shown: bool) -> None:
            if not shown and self._link.status.state not in SILENT_STATES:
                self.show_toast(title, body)

        in_background(self, lambda: notify(title, body), fall_back)

    def show_toast(self, title: str, body: str) -> None:
        from bananalock.ui.common.overlay import Toast

        self.close_toast()
        self.toast = Toast(title, body, self.close_toast)

    def close_toast(self) -> None:
        if self.toast:
            self.toast.discard()
            self.toast = None

    def set_note(self, about: Act, words: str) -> None:
        self.notes[about] = words
        self.notes_changed.emit()

    def tell_refusal(self, why: str) -> None:
        """Reports that an action chosen from the menu failed."""
        if self._link.status.state is not State.LOCK_FAILED:  # that has its own notice
            self._tell_when_open(self.tr("BananaLock could not do that"), why)

    def tell_new_camera(self, offer: str) -> None:
        body = self.tr("{offer} Open BananaLock and choose “Add a look”.").format(offer=offer)
        self._tell_when_open(self.tr("New camera found"), body)

    def tell_crash(self) -> None:
        self._crashed = True
        self._on_status(self._link.status)

    def _tell_when_open(self, title: str, body: str) -> None:
        self._waiting[title] = body
        self._on_status(self._link.status)

    def _on_status(self, status: Status) -> None:
        if status.state in LOCKED_STATES:
            self.set_note(Act.WHY_PASSWORD, "")  # it was about the last lock
        if status.state in SILENT_STATES:
            self.close_toast()
            return
        self._report_problem(status)
        if self._crashed:
            self._crashed = False
            self.tell(
                self.tr("BananaLock stopped unexpectedly"),
                self.tr("It is running again, but could not lock the screen.")
                if status.state is State.LOCK_FAILED
                else self.tr("It locked the screen to be safe, and is running again."),
            )
        while self._waiting:
            self.tell(*self._waiting.popitem())

    def _report_problem(self, status: Status) -> None:
        failed = status.state is State.LOCK_FAILED
        problem = status_words.sentence(status) if failed else status.problem
        if problem == self._problem:
            return
        if self._problem:
            self._gone_at[self._problem] = clock.now()
        self._problem = problem
        # Every failed lock is reported, but its retries are not.
        if problem and (
            failed or clock.now() - self._gone_at.get(problem, -math.inf) >= SAME_PROBLEM_AFTER_S
        ):
            self.tell(
                status_words.headline(status.state) if failed else self.tr("BananaLock has a problem"),
                problem,
            )
            self.window_needed.emit()

    def _on_decision(self, decision: Decision) -> None:
        if decision.act is Act.LOCK and decision.reason is Reason.CRASH:
            if self._link.status.state is not State.LOCK_FAILED:  # otherwise this is a retry
                self.tell_crash()
        elif decision.act is Act.WHY_PASSWORD:
            body = return_words.why_password(decision.reason, self._link.service.stored.people)
            self._tell_when_open(self.tr("Why your face did not unlock"), body)
            self.set_note(decision.act, body)
        elif decision.act is Act.REPORT and decision.report:
            body = return_words.away_words(decision.report)
            self._tell_when_open(self.tr("While you were away"), body)
            self.set_note(decision.act, body)
        elif decision.act is Act.ONLOOKER:
            self.tell(self.tr("Someone is behind you"), self.tr("They may be able to see your screen."))
