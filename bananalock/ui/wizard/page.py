"""What the wizard asks of a page."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from bananalock.errors import UserError
from bananalock.runtime.admin import Admin
from bananalock.runtime.messages import View
from bananalock.runtime.service import Update
from bananalock.session.events import Act, Decision
from bananalock.ui.common.feed import Feed
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.common.widgets import TITLE_SCALE, Part, Text, column, emphasised, panel
from bananalock.ui.wizard.camera_trouble import CameraTrouble
from bananalock.ui.wizard.draft import Draft

Work = Callable[[], object]
"""Runs on another thread. If it raises UserError, the wizard stays on the page and shows it."""


@dataclass
class WizardContext:
    """What the pages of one wizard share."""

    link: ServiceLink
    feed: Feed
    admin: Admin
    draft: Draft
    held: ExitStack = field(default_factory=ExitStack)
    """Let go of when the wizard ends."""

    def check_ready(self) -> None:
        """Blocks. Notes in the draft whatever would keep a face from being stored."""
        self.link.service.reload()
        self.draft.in_force = self.link.service.stored.settings
        self.draft.asks_mode |= self.link.service.can_unlock is False
        try:
            self.admin.store.check_ready()
            self.draft.obstacle = None
        except UserError as error:
            self.draft.obstacle = error

    def admit(self) -> str | None:
        """Blocks. Proves the owner, and then lets a face that is not yet known sit at the camera.

        Returns whose face was the proof, if one was.
        """
        proved_by = None

        def note(update: Update) -> None:
            nonlocal proved_by
            if isinstance(update, Decision) and update.act is Act.VERIFIED:
                proved_by = update.person

        self.admin.store.check_ready()
        unsubscribe = self.link.service.subscribe(note)
        try:
            self.admin.authorise(enrolling=True)
        finally:
            unsubscribe()
        self.held.callback(self.link.service.end_enrolment)
        return proved_by


class Page(QWidget):
    changed = Signal()
    """`complete` or `skippable` may have."""
    finished = Signal()
    """Go on without waiting to be asked."""
    page_wanted = Signal(object)
    """With the kind of page to turn to."""

    def __init__(self, context: WizardContext) -> None:
        super().__init__()
        self.context, self.draft = context, context.draft
        self.title = emphasised(Text(centred=True), TITLE_SCALE)
        self.lead = Text(tone="quiet", centred=True)
        self.skippable = False
        self.first_focus: QWidget | None = None
        """None leaves it to the button that goes on."""

    @classmethod
    def applies(cls, draft: Draft) -> bool:
        return True

    @property
    def complete(self) -> bool:
        return True

    @property
    def holds_face(self) -> bool:
        """Whether closing now would discard a captured face."""
        return self.draft.template is not None

    def leave(self) -> None:
        """It is about to be deleted, whichever way the user went."""

    def confirm(self) -> Work | None:
        """Note the user's choices in the draft. May raise UserError."""
        return None

    def failed(self) -> None:
        """The work of going on raised an error, which the wizard is showing."""

    def set_heading(self, title: str, lead: str) -> None:
        self.title.say(title)
        self.lead.say(lead)
        self.setAccessibleName(title)
        self.setAccessibleDescription(lead)

    def lay_out(self, *parts: Part) -> None:
        self.setLayout(column(self.title, self.lead, 4, *parts))


class LivePage(Page):
    """A page with the camera on. While there is no picture, the reason takes the place of its stage."""

    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.trouble = CameraTrouble(self.retry)
        self._stack = QStackedWidget()

    def stage(self, *parts: Part) -> QWidget:
        self._stack.addWidget(panel(column(*parts)))
        self._stack.addWidget(self.trouble)
        return self._stack

    def see(self, view: View) -> None:
        raise NotImplementedError

    def view_received(self, view: View) -> None:
        self._show_trouble(False)
        self.see(view)

    def problem_received(self, error: Exception) -> None:
        self.trouble.explain(error)
        self._show_trouble(True)

    def retry(self) -> None:
        self._show_trouble(False)
        self.context.feed.stop()
        self.context.feed.start(self.draft.chosen_camera)

    def _show_trouble(self, shown: bool) -> None:
        self._stack.setCurrentIndex(int(shown))
        for instruction in (self.title, self.lead):
            instruction.setHidden(shown)
