"""Which pages each task takes, and what it stores."""

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from bananalock.auth.people import Person
from bananalock.camera.device import Device
from bananalock.runtime.admin import Admin
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.wizard.done_page import DonePage
from bananalock.ui.wizard.draft import Draft
from bananalock.ui.wizard.face_page import FacePage
from bananalock.ui.wizard.intro_pages import NewCameraPage, NewLookPage, NewPersonPage, WelcomePage, WhosePage
from bananalock.ui.wizard.key_page import KeyPage
from bananalock.ui.wizard.mode_page import ModePage
from bananalock.ui.wizard.page import WizardContext
from bananalock.ui.wizard.rehearsal_pages import GesturePage, HandsFreePage
from bananalock.ui.wizard.screens_page import ScreensPage
from bananalock.ui.wizard.swap_page import SwapPage
from bananalock.ui.wizard.window import Wizard

translate = QCoreApplication.translate


def _enrol(context: WizardContext) -> None:
    context.admin.enrol(context.draft.person(), context.draft.changes)


def _set_gesture(context: WizardContext) -> None:
    context.admin.set_gesture(context.draft.name, context.draft.gesture, context.draft.calibration)


def first_setup(link: ServiceLink) -> Wizard:
    pages = (WelcomePage, KeyPage, FacePage, ModePage, GesturePage, HandsFreePage)
    draft = Draft(link.service.stored.settings, first_setup=True)
    return Wizard(link, translate("Wizard", "Set up"), draft, pages, _enrol, (DonePage,))


def add_person(link: ServiceLink, parent: QWidget) -> Wizard:
    pages = (NewPersonPage, SwapPage, FacePage, GesturePage, HandsFreePage)
    draft = Draft(link.service.stored.settings)
    return Wizard(link, translate("Wizard", "Add a person"), draft, pages, _enrol, parent=parent)


def add_look(link: ServiceLink, parent: QWidget, person: Person) -> Wizard:
    draft = Draft(link.service.stored.settings, person.name)
    pages = (NewLookPage, FacePage, ScreensPage)
    return Wizard(link, translate("Wizard", "Add a look"), draft, pages, _enrol, parent=parent)


def add_camera(link: ServiceLink, camera: Device) -> Wizard:
    stored = link.service.stored
    draft = Draft(stored.settings, chosen_camera=camera.id, new_camera_name=camera.name)
    draft.asks_whose = len(stored.people) != 1
    if not draft.asks_whose:
        draft.name = stored.people[0].name
    pages = (NewCameraPage, WhosePage, FacePage, ScreensPage)
    return Wizard(link, translate("Wizard", "Add a look"), draft, pages, _enrol)


def change_gesture(link: ServiceLink, parent: QWidget, person: Person, admin: Admin) -> Wizard:
    """It shows the present gesture, which is a secret, so `admin` must have proved the owner."""
    draft = Draft(link.service.stored.settings, person.name, gesture=person.gesture)
    wizard = Wizard(
        link, translate("Wizard", "Change the gesture"), draft, (GesturePage,), _set_gesture, parent=parent
    )
    wizard.context.admin = admin
    return wizard
