"""The actions that the tray menu and the status window share."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction

from bananalock.auth.store.keys import KeyringLocked, ask_to_unlock_keyring
from bananalock.reasons import Reason
from bananalock.session.events import Ask, Request
from bananalock.session.status import State, Status
from bananalock.ui.common.background import in_background
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.common.status_words import off_by_setting
from bananalock.ui.tray.windows import Windows

if TYPE_CHECKING:
    from bananalock.ui.common.proof import ProofPrompt

SHORT_PAUSE_S = 15 * 60.0
LONG_PAUSE_S = 60 * 60.0
NOTHING_TO_GUARD = (State.STARTING, State.NOT_ENROLLED)


class Actions(QObject):
    refused = Signal(str)

    def __init__(self, link: ServiceLink, windows: Windows) -> None:
        super().__init__(link)
        self.prompt: ProofPrompt | None = None
        self._link = link
        self._service = service = link.service
        self.set_up = self._action(self.tr("Set up…"), windows.show_wizard)
        self.open_keyring = self._request(self.tr("Unlock the keyring…"), self._open_keyring)
        self.lock = self._request(self.tr("Lock now"), service.lock)
        self.lock_until_password = self._request(
            self.tr("Lock until password"), partial(service.lock, until_password=True)
        )
        self.pauses = [
            self._with_proof(self.tr("For 15 minutes"), Ask.PAUSE, SHORT_PAUSE_S),
            self._with_proof(self.tr("For an hour"), Ask.PAUSE, LONG_PAUSE_S),
            self._with_proof(self.tr("Until this call or film ends"), Ask.PAUSE, for_call=True),
            self._with_proof(self.tr("Until I resume"), Ask.PAUSE),
        ]
        self.resume = self._action(self.tr("Resume"), service.resume)
        self.still_here = self._action(self.tr("I am still here"), service.resume)
        self.people = self._action(self.tr("People…"), windows.show_people)
        self.settings = self._action(self.tr("Settings…"), windows.show_settings)
        self.log = self._action(self.tr("Access log…"), windows.show_log)
        self.quit = self._with_proof(self.tr("Quit"), Ask.QUIT)
        link.changed.connect(self._on_status)
        self._on_status(link.status)

    def _on_status(self, status: Status) -> None:
        guarding, paused = status.state not in NOTHING_TO_GUARD, status.state is State.PAUSED
        self.set_up.setVisible(status.state is State.NOT_ENROLLED)
        self.open_keyring.setVisible(isinstance(self._service.stored.store_error, KeyringLocked))
        self.lock.setVisible(guarding)
        self.lock_until_password.setVisible(guarding)
        self.resume.setVisible(paused and not off_by_setting(status))
        self.still_here.setVisible(
            status.state is State.COUNTDOWN and status.reason is Reason.INPUT_UNREADABLE
        )
        for pause in self.pauses:
            pause.setVisible(guarding and not paused)

    def _open_keyring(self) -> None:
        if ask_to_unlock_keyring():
            self._service.reload()

    def _action(self, text: str, call: Callable[[], object]) -> QAction:
        action = QAction(text, self)
        action.triggered.connect(lambda: call())
        return action

    def close_prompt(self) -> None:
        if self.prompt:
            self.prompt.reject()

    def _with_proof(
        self, text: str, ask: Ask, seconds: float | None = None, *, for_call: bool = False
    ) -> QAction:
        def prove() -> None:
            from bananalock.ui.common.proof import ProofPrompt

            self.close_prompt()
            outcome: Future[None] = Future()
            outcome.add_done_callback(lambda _: setattr(self, "prompt", None))
            self.prompt = ProofPrompt(self._link, None, Request(ask, seconds, for_call=for_call), outcome)

        return self._action(text, prove)

    def _request(self, text: str, work: Callable[[], None]) -> QAction:
        return self._action(
            text, lambda: in_background(self, work, failed=lambda error: self.refused.emit(str(error)))
        )
