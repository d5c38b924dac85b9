"""Lists the enrolled people, and adds, changes and removes them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QListWidget, QPushButton

from bananalock.auth.people import Person, Role
from bananalock.errors import UserError
from bananalock.ui.common.background import in_background
from bananalock.ui.common.camera_names import names_by_id
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.common.proof import admin_for
from bananalock.ui.common.questions import ask_for_text, confirm
from bananalock.ui.common.widgets import (
    MARGIN_PX,
    STRETCH,
    Banner,
    Text,
    button,
    column,
    named,
    panel,
    row,
    scaled_for_font,
)
from bananalock.ui.people.card import PersonCard
from bananalock.ui.wizard import flows

SIZE_PX = QSize(760, 480)
LIST_PX = 190


class PeopleWindow(QDialog):
    def __init__(self, link: ServiceLink, set_up: Callable[[], None]) -> None:
        super().__init__()
        self.setWindowTitle(self.tr("People"))
        self._link, self._set_up = link, set_up
        self._admin = admin_for(link, self)
        self._people: tuple[Person, ...] = ()
        self._camera_names: dict[str, str] = {}
        self.names = named(QListWidget(), self.tr("People"))
        self.names.setFixedWidth(LIST_PX)
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.names.currentRowChanged.connect(self._show_chosen)
        self.add = button(self.tr("Add a person…"), self._add_person)
        self.card, self.problem = PersonCard(), Banner()
        self._why_empty = Text(tone="quiet", centred=True)
        self._nobody = panel(column(STRETCH, self._why_empty, STRETCH))
        self.forget = button(self.tr("Forget everything…"), self._forget, "bad")
        body = row(column(self.names, self.add), self.card, self._nobody, gap_px=MARGIN_PX)
        for part in (self.card, self._nobody):
            body.setStretchFactor(part, 1)
        buttons = row(self.forget, STRETCH, button(self.tr("Close"), self.reject))
        self.setLayout(column(body, self.problem, 8, buttons, margin_px=MARGIN_PX))
        self._connect_card()
        for push_button in self.findChildren(QPushButton):
            push_button.setAutoDefault(False)
        self.resize(scaled_for_font(self, SIZE_PX))
        self._show_people()
        self._run(link.service.reload)

    def done(self, result: int) -> None:
        for dialog in self.findChildren(QDialog):  # so that each releases the camera
            if dialog.isVisible():
                dialog.done(QDialog.DialogCode.Rejected)
        super().done(result)

    @property
    def _person(self) -> Person:
        return self._people[self.names.currentRow()]

    def _connect_card(self) -> None:
        card = self.card
        card.rename.clicked.connect(self._rename)
        card.remove.clicked.connect(self._remove)
        card.role.activated.connect(self._set_role)
        card.change_gesture.clicked.connect(self._change_gesture)
        card.add_look.clicked.connect(self._add_look)
        card.delete_look.clicked.connect(self._delete_look)
        card.clear_learned.clicked.connect(self._clear_learned)

    def _show_people(self, error: UserError | None = None) -> None:
        stored, index = self._link.service.stored, self.names.currentRow()
        self._people = stored.people
        self.names.clear()
        self.names.addItems([person.name for person in self._people])
        self.names.setCurrentRow(min(max(index, 0), len(self._people) - 1))
        self.card.setVisible(bool(self._people))
        self._nobody.setVisible(not self._people)
        self._why_empty.say(
            self.tr("The face data cannot be read.") if stored.store_error else self.tr("Nobody is enrolled.")
        )
        self.problem.say(str(error or stored.store_error or ""))
        cameras = {look.camera for person in self._people for look in person.templates if look.camera}
        if unnamed := cameras - self._camera_names.keys():
            in_background(self, partial(names_by_id, self._link.service.options.home, unnamed), self._named)

    def _named(self, camera_names: dict[str, str]) -> None:
        self._camera_names |= camera_names
        self._show_chosen(self.names.currentRow())

    def _show_chosen(self, index: int) -> None:
        if 0 <= index < len(self._people):
            self.card.show_person(self._people[index], self._camera_names)

    def _run(self, work: Callable[[], object], then: Callable[[], None] = lambda: None) -> None:
        def ended(error: UserError | None) -> None:
            self._show_people(error)
            if not error:
                then()

        in_background(self, work, lambda _: ended(None), ended)

    def _open(self, wizard: QDialog) -> None:
        wizard.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        wizard.finished.connect(lambda: self._show_people())
        wizard.open()

    def _add_person(self) -> None:
        if self._people or self._link.service.stored.store_error:
            self._open(flows.add_person(self._link, self))
        else:
            self.accept()
            self._set_up()

    def _add_look(self) -> None:
        self._open(flows.add_look(self._link, self, self._person))

    def _change_gesture(self) -> None:
        person, admin = self._person, admin_for(self._link, self)  # its proof is for this change alone
        self._run(
            admin.authorise,
            lambda: self._open(flows.change_gesture(self._link, self, person, admin)),
        )

    def _set_role(self, index: int) -> None:
        if (role := list(Role)[index]) is not self._person.role:
            self._run(partial(self._admin.set_role, self._person.name, role))

    def _clear_learned(self) -> None:
        self._run(partial(self._admin.clear_learned, self._person.name))

    def _rename(self) -> None:
        name = self._person.name

        def rename(new_name: str) -> None:
            if new_name != name:
                self._run(partial(self._admin.rename, name, new_name))

        ask_for_text(
            self, self.tr("A new name for {name}").format(name=name), name, self.tr("Rename"), rename
        )

    def _remove(self) -> None:
        name = self._person.name
        confirm(
            self,
            self.tr("Remove {name}?").format(name=name),
            self.tr("Their face data will be deleted, and BananaLock will no longer recognise them.")
            if len(self._people) > 1
            else self.tr(
                "Their face data will be deleted. Nobody else is enrolled, so the screen will no longer "
                "lock when you leave."
            ),
            self.tr("Remove"),
            partial(self._run, partial(self._admin.remove, name)),
        )

    def _delete_look(self) -> None:
        looks = self.card.looks
        confirm(
            self,
            self.tr("Delete this look?"),
            looks.currentItem().text(),
            self.tr("Delete"),
            partial(self._run, partial(self._admin.delete_look, self._person.name, looks.currentRow())),
        )

    def _forget(self) -> None:
        key_stays = self.tr(
            "The face data was deleted. Its key could not be deleted, because the keyring is locked "
            "or not running. The key is now useless."
        )

        def forget() -> None:
            if not self._admin.forget_everything():
                raise UserError(key_stays)

        confirm(
            self,
            self.tr("Forget everything?"),
            self.tr(
                "All face data, its key and the access log will be deleted. The screen will no longer "
                "lock when you leave."
            ),
            self.tr("Forget everything"),
            partial(self._run, forget),
        )
