"""An Admin that asks for the owner's face in a window, at the moment that it needs proof."""

from concurrent.futures import Future

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from bananalock.errors import Refused, UserError
from bananalock.runtime.admin import Admin
from bananalock.runtime.service import ANSWER_WITHIN_S
from bananalock.settings.schema import KeyStorage
from bananalock.ui.common.background import in_background, post
from bananalock.ui.common.feed import Feed
from bananalock.ui.common.link import Link
from bananalock.ui.common.mirror import Portrait
from bananalock.ui.common.widgets import HEADING_SCALE, Text, button, centred, emphasised, snug

PORTRAIT_PX = 200
WIDTH_PX = 340
SHOW_AFTER_MS = 150
"""A recent password is proof at once, and then no window need flash up."""
GIVE_UP_AFTER_S = 3 * ANSWER_WITHIN_S


class ProofPrompt(QDialog):
    def __init__(self, link: Link, parent: QWidget, outcome: Future[None]) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Is it you?"))
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._outcome = outcome
        self._feed = Feed(link, self)
        portrait = Portrait(PORTRAIT_PX)
        layout = snug(
            centred(portrait),
            emphasised(Text(self.tr("Look at the camera and blink"), centred=True), HEADING_SCALE),
            Text(self.tr("Only someone who may unlock can make this change."), "quiet", centred=True),
            centred(button(self.tr("Cancel"), self.reject)),
            width_px=WIDTH_PX,
        )
        self.setLayout(layout)
        self._feed.viewed.connect(portrait.see)
        self._feed.start()
        self._appear = QTimer(self, interval=SHOW_AFTER_MS, singleShot=True)
        self._appear.timeout.connect(self.show)
        self._appear.start()
        self.rejected.connect(self._cancelled)
        if isinstance(parent, QDialog):
            parent.finished.connect(self._cancelled)
        in_background(self, link.service.prove, self._end, self._end)

    def _cancelled(self) -> None:
        self._end(Refused(self.tr("Cancelled. Nothing was changed.")))

    def _end(self, error: UserError | None) -> None:
        if self._outcome.done():
            return
        self._appear.stop()
        self._feed.stop()
        self.hide()
        self.deleteLater()
        if error:
            self._outcome.set_exception(error)
        else:
            self._outcome.set_result(None)


class _Prompting:
    """The running app, as Admin sees it."""

    def __init__(self, link: Link, window: QWidget) -> None:
        self._link = link
        self._window = window

    @property
    def guarding(self) -> bool:
        return self._link.service.guarding

    def prove(self) -> None:
        outcome: Future[None] = Future()
        post(self._window, lambda: ProofPrompt(self._link, self._window, outcome))
        try:
            outcome.result(GIVE_UP_AFTER_S)
        except TimeoutError as error:
            raise Refused("The window was closed before the owner was proved.") from error

    def reload(self) -> None:
        self._link.service.reload()


def admin_for(link: Link, window: QWidget, key_storage: KeyStorage | None = None) -> Admin:
    """Its methods block, so they go through `in_background`."""
    return Admin(link.service.options, _Prompting(link, window), key_storage)
