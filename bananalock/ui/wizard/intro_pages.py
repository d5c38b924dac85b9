"""The first page of each flow: who this is for, and the checks that spare a wasted enrolment."""

import getpass
from contextlib import suppress

from PySide6.QtWidgets import QBoxLayout, QCheckBox, QLineEdit, QListWidget, QWidget

from bananalock.auth.people import Role
from bananalock.auth.store.file import MAX_NAME_CHARACTERS, checked_name
from bananalock.errors import UserError
from bananalock.models.extra import files
from bananalock.models.extra.install import needed
from bananalock.ui.common import icons
from bananalock.ui.common.download import DownloadBar
from bananalock.ui.common.role_words import role_words
from bananalock.ui.common.widgets import (
    STRETCH,
    IconView,
    Part,
    Text,
    card,
    centred,
    column,
    emphasised,
    named,
    row,
)
from bananalock.ui.wizard.draft import Draft
from bananalock.ui.wizard.options import Option, Options
from bananalock.ui.wizard.page import Page, WizardContext, Work

ICON_PX = 96


class _Opening(Page):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self._answered = True

    def _ask_for(self, question: str, text: str) -> QBoxLayout:
        self.entry = self.first_focus = named(QLineEdit(text), question)
        self.entry.setMaxLength(MAX_NAME_CHARACTERS)
        self.entry.selectAll()
        self.entry.textChanged.connect(self._typed)
        self._typed(text)
        label = Text(question, wrap=False)
        label.setBuddy(self.entry)
        return row(label, self.entry)

    def _typed(self, text: str) -> None:
        self._answered = bool(text.strip())
        self.changed.emit()

    def _ask_about_screens(self) -> QCheckBox:
        self.screens = QCheckBox(self.tr("Also scan my face while I look at each of my screens"))
        self.screens.setChecked(self.draft.asks_screens)
        self.screens.toggled.connect(self._chose_screens)
        return self.screens

    def _chose_screens(self, wanted: bool) -> None:
        self.draft.asks_screens = wanted
        self.changed.emit()

    @property
    def complete(self) -> bool:
        return self._answered

    def _lay_out_under_icon(self, *parts: Part) -> None:
        icon = centred(IconView(icons.app_icon(), ICON_PX))
        self.setLayout(
            column(STRETCH, icon, self.title, self.lead, 8, self._what_is_stored(), 8, *parts, STRETCH)
        )

    def _what_is_stored(self) -> QWidget:
        promises = (
            (
                self.tr("No pictures are kept"),
                self.tr("Only numbers that describe the face are stored, and they are encrypted."),
            ),
            (
                self.tr("Nothing leaves this computer"),
                self.tr("The network is used only to download models."),
            ),
            (
                self.tr("Your password always works"),
                self.tr("If your face is not recognised, type your password as usual."),
            ),
        )
        return card(
            *(column(emphasised(Text(head)), Text(body, "quiet"), gap_px=1) for head, body in promises)
        )


class WelcomePage(_Opening):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.set_heading(
            self.tr("Welcome to BananaLock"),
            self.tr("It locks your screen when you leave, and unlocks it when you come back."),
        )
        question = self._ask_for(self.tr("Your name"), self.draft.name or _account_name())
        self.bar = DownloadBar(context.link)
        self.download = QCheckBox(self.tr("Download the extra models"))
        purpose = self.tr("They recognise you better, and detect photos and screens.\n{origin}.")
        origin = Text(purpose.format(origin=self.bar.origin()), "quiet")
        self._lay_out_under_icon(question, column(self.download, origin, self.bar, gap_px=2))
        wanted = bool(needed(files.folder(self.draft.in_force.models_dir)))
        self.download.setChecked(wanted and not self.draft.download_tried)
        self.download.toggled.connect(self.bar.cancel)
        for part in (self.download, origin):
            part.setVisible(wanted)

    def confirm(self) -> Work:
        self.draft.name, self.draft.download_tried = checked_name(self.entry.text()), True
        download = self.bar.start() if self.download.isChecked() else None
        without = self.tr("Choose “Continue” to set up without the extra models.")

        def work() -> None:
            try:
                if download:
                    download()
            except UserError as error:
                raise UserError(f"{error} {without}") from error
            self.context.check_ready()

        return work

    def failed(self) -> None:
        self.download.setChecked(False)


class NewPersonPage(_Opening):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.set_heading(
            self.tr("Who do you want to add?"),
            self.tr("First you confirm that it is you. Guarding then pauses while they enrol."),
        )
        question = self._ask_for(self.tr("Their name"), self.draft.name)
        self.roles = Options(
            [
                Option(
                    Role.UNLOCK,
                    role_words(Role.UNLOCK),
                    self.tr("Their face unlocks the screen, just as yours does."),
                ),
                Option(
                    Role.PRESENCE,
                    role_words(Role.PRESENCE),
                    self.tr(
                        "The screen does not lock while they sit at it, but their face cannot unlock it."
                    ),
                ),
            ],
            self.draft.role,
        )
        self.roles.chosen.connect(self._chose)
        self.lay_out(question, self.roles, STRETCH, self._what_is_stored())

    def confirm(self) -> Work:
        name = checked_name(self.entry.text())
        if any(person.name == name for person in self.context.link.service.stored.people):
            raise UserError(self.tr("{name} is already enrolled. Choose another name.").format(name=name))
        self.draft.name = name
        return self.context.admit

    def _chose(self, role: Role) -> None:
        self.draft.role = role
        self.changed.emit()


class NewLookPage(_Opening):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.set_heading(
            self.tr("Another look for {name}").format(name=self.draft.name),
            self.tr(
                "A look is a stored scan of your face. Add one for glasses, a beard, evening light or "
                "another camera. Your other looks are kept."
            ),
        )
        question = self._ask_for(self.tr("Name for this look"), self.draft.label or self.tr("Glasses"))
        self._lay_out_under_icon(question, self._ask_about_screens())

    def confirm(self) -> Work:
        self.draft.label = checked_name(self.entry.text())
        return self.context.admit


class NewCameraPage(_Opening):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.set_heading(
            self.tr("Add a look on {camera}").format(camera=self.draft.new_camera_name),
            self.tr(
                "A look is a stored scan of your face. You need one on each camera that you unlock with. "
                "Your other cameras keep working. First you confirm that it is you."
            ),
        )
        self._lay_out_under_icon(self._ask_about_screens())

    def confirm(self) -> Work:
        def work() -> None:
            self.draft.name = self.context.admit() or self.draft.name

        return work


class WhosePage(Page):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.set_heading(
            self.tr("Who is this look for?"),
            self.tr("Choose the person who will sit at the camera in the next step."),
        )
        self.names = self.first_focus = named(QListWidget(), self.tr("People"))
        names = [person.name for person in context.link.service.stored.people]
        self.names.addItems(names)
        self.names.setCurrentRow(names.index(self.draft.name) if self.draft.name in names else -1)
        self.names.currentRowChanged.connect(self.changed)
        self.lay_out(self.names)

    @classmethod
    def applies(cls, draft: Draft) -> bool:
        return draft.asks_whose

    @property
    def complete(self) -> bool:
        return self.names.currentRow() >= 0

    def confirm(self) -> None:
        self.draft.name = self.names.currentItem().text()


def _account_name() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser().capitalize()
    return ""
