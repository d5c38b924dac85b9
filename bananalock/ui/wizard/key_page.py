"""Shown only when a face could not be stored: there is no keyring, it is locked, or a file is at fault."""

from bananalock.auth.store.keys import KeyringLocked, NoKeyring, ask_to_unlock_keyring
from bananalock.session.status import State
from bananalock.settings.schema import KeyStorage
from bananalock.ui.common import icons
from bananalock.ui.common.background import in_background
from bananalock.ui.common.proof import admin_for
from bananalock.ui.common.widgets import (
    STRETCH,
    IconView,
    Text,
    button,
    card,
    centred,
    column,
    emphasised,
    row,
)
from bananalock.ui.wizard.draft import Draft
from bananalock.ui.wizard.page import Page, WizardContext, Work

ICON_PX = 80


class KeyPage(Page):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self._icon_view = IconView(icons.state_icon(State.PASSWORD_NEEDED), ICON_PX)
        self.unlock = button(self.tr("Unlock the keyring…"), lambda: self._check(ask_to_unlock_keyring))
        self.retry = button(self.tr("Try again"), self._check)
        self.use_file = button(self.tr("Use a key file"), self._use_file)
        self._outcome = Text(tone="bad", centred=True)
        self._file = card(
            emphasised(Text(self.tr("Or keep the key in a file"))),
            Text(
                self.tr(
                    "Only your account can read the file, but anyone who copies BananaLock's folder can then "
                    "read your face data."
                ),
                "quiet",
            ),
            row(self.use_file, STRETCH),
        )
        buttons = centred(self.unlock, self.retry)
        parts = (centred(self._icon_view), self.title, self.lead, buttons, self._outcome, self._file)
        self.setLayout(column(STRETCH, *parts, STRETCH))
        self._explain()

    @classmethod
    def applies(cls, draft: Draft) -> bool:
        return draft.obstacle is not None

    @property
    def complete(self) -> bool:
        return self.draft.obstacle is None

    def _explain(self) -> None:
        obstacle = self.draft.obstacle
        if isinstance(obstacle, NoKeyring):
            self.set_heading(
                self.tr("There is no keyring"),
                self.tr(
                    "BananaLock encrypts your face data and keeps the key in the system keyring, where your "
                    "desktop stores passwords. Start a keyring, such as GNOME Keyring or KWallet, and try "
                    "again."
                ),
            )
        elif isinstance(obstacle, KeyringLocked):
            self.set_heading(self.tr("The keyring is locked"), str(obstacle))
        else:
            self.set_heading(self.tr("Your face cannot be stored yet"), str(obstacle))
        self.unlock.setVisible(isinstance(obstacle, KeyringLocked))
        self._file.setVisible(isinstance(obstacle, NoKeyring | KeyringLocked))

    def _use_file(self) -> None:
        self.context.admin = admin_for(self.context.link, self.window(), KeyStorage.FILE)
        self.draft.choose("key_storage", KeyStorage.FILE)
        self._check()

    def _check(self, first: Work = lambda: None) -> None:
        def check() -> None:
            first()
            self.context.check_ready()

        self._outcome.say("")
        in_background(self, check, lambda _: self._checked())

    def _checked(self) -> None:
        if self.complete:
            self.finished.emit()
        else:
            self._explain()
            self._outcome.say(self.tr("That did not work. The problem above is still there."))
