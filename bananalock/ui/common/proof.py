"""The window for an owner check: the face first, or else the password."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from bananalock.desktop.detect import password_checker
from bananalock.errors import Refused, UserError
from bananalock.runtime.admin import Admin
from bananalock.session.events import Ask, Proof, Request
from bananalock.session.owner_check import QUICK
from bananalock.settings.schema import KeyStorage
from bananalock.ui.common.background import in_background, post
from bananalock.ui.common.camera_view import FaceView
from bananalock.ui.common.feed import Feed
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.common.widgets import (
    HEADING_SCALE,
    STRETCH,
    Banner,
    Text,
    bring_forward,
    button,
    centred,
    emphasised,
    fixed_size_column,
    named,
    row,
)

FACE_VIEW_PX = 200
WIDTH_PX = 380
SHOW_AFTER_MS = 150
QUICK_SHOW_AFTER_MS = 1500
"""A pause or a quit is usually granted before any window is needed."""
GIVE_UP_AFTER_S = 300.0


class ProofPrompt(QDialog):
    """It stays open after a refusal, to say why and to take the password."""

    def __init__(
        self, link: ServiceLink, parent: QWidget | None, request: Request, outcome: Future[None]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Confirm that it is you"))
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._link, self._request, self._outcome = link, request, outcome
        self._pending: Request | None = None
        self._feed = Feed(link, self)
        self._face_view, self.problem = FaceView(FACE_VIEW_PX), Banner()
        self.password = named(QLineEdit(), self.tr("Your password"))
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.password.setPlaceholderText(self.tr("Or type your password"))
        self.again = button(self.tr("Try my face again"), self._check_face)
        has_pam = password_checker() is not None
        self.use_password = (
            button(self.tr("Continue"), self._check_password, "primary")
            if has_pam
            else button(self.tr("Lock and use password"), self._prove_by_lock, "primary")
        )
        self.use_password.setDefault(has_pam)
        quick = request.ask in QUICK
        self.heading = emphasised(Text(centred=True), HEADING_SCALE)
        layout = fixed_size_column(
            centred(self._face_view),
            self.heading,
            Text(self._purpose(), "quiet", centred=True),
            self.problem,
            self.again,
            self.password,
            row(button(self.tr("Cancel"), self.reject), STRETCH, self.use_password),
            width_px=WIDTH_PX,
        )
        self.setLayout(layout)
        self.password.setVisible(has_pam)
        self.password.setFocus()
        self._feed.view_received.connect(self._face_view.see)
        self._show_timer = QTimer(
            self, interval=QUICK_SHOW_AFTER_MS if quick else SHOW_AFTER_MS, singleShot=True
        )
        self._show_timer.timeout.connect(self._show)
        self._show_timer.start()
        give_up = QTimer(self, interval=round(1000 * GIVE_UP_AFTER_S), singleShot=True)
        give_up.timeout.connect(self._cancelled)
        give_up.start()
        self.rejected.connect(self._cancelled)
        if isinstance(parent, QDialog):
            parent.finished.connect(self._cancelled)
        link.changed.connect(self._on_status)
        self._check_face()

    def _purpose(self) -> str:
        """Whoever types the password must know what it grants, since someone else may have asked."""
        return {
            Ask.PAUSE: self.tr("Confirm that it is you, to pause guarding."),
            Ask.QUIT: self.tr("Confirm that it is you, to quit BananaLock."),
            Ask.ENROL: self.tr("Confirm that it is you, to enrol a face."),
        }.get(self._request.ask, self.tr("Confirm that it is you, to make this change."))

    def _show(self) -> None:
        self._show_timer.stop()
        if not self.isVisible():
            bring_forward(self)

    def _on_status(self) -> None:
        if self._link.locked and not (self._pending and self._pending.proof is Proof.LOCK):
            self._end(Refused(self.tr("The screen locked before you confirmed. Nothing was changed.")))

    def _check_face(self) -> None:
        self._send(Proof.FACE, self._link.service.ask)
        quick = self._request.ask in QUICK
        self.heading.say(self.tr("Look at the camera") if quick else self.tr("Look at the camera and blink"))
        self._face_view.clear(self.tr("Starting the camera…"))
        self._feed.start()

    def _check_password(self) -> None:
        if password := self.password.text():
            self.password.clear()
            self.heading.say(self.tr("Checking your password…"))
            self._send(Proof.PASSWORD, partial(self._link.service.ask_with_password, password=password))

    def _prove_by_lock(self) -> None:
        self.heading.say(self.tr("Unlock the screen with your password"))
        self._send(Proof.LOCK, self._link.service.ask)

    def _send(self, proof: Proof, ask: Callable[[Request], object]) -> None:
        self._cancel_pending()
        # Never Proof.PASSWORD here: only the service sets that, after checking the password.
        request = self._pending = replace(
            self._request, proof=Proof.LOCK if proof is Proof.LOCK else Proof.FACE
        )
        self.problem.say("")
        self.again.hide()
        self.use_password.setEnabled(proof is Proof.FACE)
        in_background(self, partial(ask, request), lambda _: self._end(None), partial(self._refused, request))

    def _refused(self, request: Request, error: UserError) -> None:
        if request is self._pending:
            self.show_refusal(error)

    def show_refusal(self, error: UserError) -> None:
        self._cancel_pending()
        self.heading.say(self.tr("Use your password, or try again"))
        self.problem.say(str(error))
        self.again.show()
        self.use_password.setEnabled(True)
        self.password.setFocus()  # a clicked button lost the focus when it was disabled
        self._show()

    def _cancel_pending(self) -> None:
        if self._pending:
            self._link.service.cancel(self._pending)
        self._pending = None
        self._feed.stop()
        self._face_view.clear(self.tr("Not checking\nyour face"))

    def _cancelled(self) -> None:
        self._end(Refused(self.problem.text() or self.tr("Cancelled. Nothing was changed.")))

    def _end(self, error: UserError | None) -> None:
        if self._outcome.done():
            return
        self._show_timer.stop()
        self._cancel_pending()
        self.hide()
        self.deleteLater()
        if error:
            self._outcome.set_exception(error)
        else:
            self._outcome.set_result(None)


class _PromptingApp:
    """Implements `admin.App` with a proof window."""

    running = True

    def __init__(self, link: ServiceLink, window: QWidget) -> None:
        self._link = link
        self._window = window

    def prove(self, *, enrolling: bool) -> None:
        outcome: Future[None] = Future()
        request = Request(Ask.ENROL if enrolling else Ask.CHANGE)
        post(self._window, lambda: ProofPrompt(self._link, self._window, request, outcome))
        try:
            outcome.result(2 * GIVE_UP_AFTER_S)
        except TimeoutError as error:  # the window was deleted with the prompt open
            raise Refused("Cancelled. Nothing was changed.") from error

    def reload(self) -> None:
        self._link.service.reload()


def admin_for(link: ServiceLink, window: QWidget, key_storage: KeyStorage | None = None) -> Admin:
    """Its methods block, so they go through `in_background`."""
    return Admin(link.service.options, _PromptingApp(link, window), key_storage)
