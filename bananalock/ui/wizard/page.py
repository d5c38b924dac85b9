"""What the wizard asks of a page."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from bananalock.errors import UserError
from bananalock.runtime.admin import Admin
from bananalock.runtime.messages import View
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
        try:
            self.admin.store.check_ready()
            self.draft.obstacle = None
        except UserError as error:
            self.draft.obstacle = error

    def admit(self) -> None:
        """Blocks. Proves the owner, and then lets a face that is not yet known sit at the camera."""
        self.admin.store.check_ready()
        self.admin.authorise(enrolling=True)
        self.held.callback(self.link.service.end_enrolment)


class Page(QWidget):
    changed = Signal()
    """`complete` or `skippable` may have."""
    finished = Signal()
    """Go on without waiting to be asked."""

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
        self._stack.setCurrentIndex(0)
        self.see(view)

    def problem_received(self, error: Exception) -> None:
        self.trouble.explain(error)
        self._stack.setCurrentWidget(self.trouble)

    def retry(self) -> None:
        self._stack.setCurrentIndex(0)
        self.context.feed.stop()
        self.context.feed.start(self.draft.chosen_camera)
