"""Which pages each task takes, and what it stores."""

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from bananalock.app.admin import Admin
from bananalock.identity.people import Person
from bananalock.ui.link import Link
from bananalock.ui.wizard.camera_page import CameraPage
from bananalock.ui.wizard.choice_pages import ModePage, SharingPage
from bananalock.ui.wizard.closing_pages import DonePage, TrialPage
from bananalock.ui.wizard.draft import Draft
from bananalock.ui.wizard.face_page import FacePage
from bananalock.ui.wizard.key_page import KeyPage
from bananalock.ui.wizard.openings import NewLookPage, NewPersonPage, WelcomePage
from bananalock.ui.wizard.page import Sitting
from bananalock.ui.wizard.rehearsal_pages import GesturePage, HandsFreePage
from bananalock.ui.wizard.screens_page import ScreensPage
from bananalock.ui.wizard.window import Wizard

translate = QCoreApplication.translate


def _enrol(sitting: Sitting) -> None:
    sitting.admin.enrol(sitting.draft.person(), sitting.draft.changes)


def _set_gesture(sitting: Sitting) -> None:
    sitting.admin.set_gesture(sitting.draft.name, sitting.draft.gesture, sitting.draft.calibration)


def first_setup(link: Link) -> Wizard:
    pages = (
        WelcomePage,
        KeyPage,
        CameraPage,
        FacePage,
        ScreensPage,
        ModePage,
        GesturePage,
        HandsFreePage,
        SharingPage,
    )
    draft = Draft(link.service.stored.settings)
    return Wizard(link, translate("Wizard", "Set up"), draft, pages, _enrol, (TrialPage, DonePage))


def add_person(link: Link, parent: QWidget) -> Wizard:
    pages = (NewPersonPage, FacePage, ScreensPage, GesturePage, HandsFreePage)
    draft = Draft(link.service.stored.settings)
    return Wizard(link, translate("Wizard", "Add a person"), draft, pages, _enrol, parent=parent)


def add_look(link: Link, parent: QWidget, person: Person) -> Wizard:
    draft = Draft(link.service.stored.settings, person.name)
    return Wizard(
        link, translate("Wizard", "Add a look"), draft, (NewLookPage, FacePage), _enrol, parent=parent
    )


def change_gesture(link: Link, parent: QWidget, person: Person, admin: Admin) -> Wizard:
    """It shows the present gesture, which is a secret, so `admin` must have proved the owner."""
    draft = Draft(link.service.stored.settings, person.name, gesture=person.gesture)
    wizard = Wizard(
        link, translate("Wizard", "Change the gesture"), draft, (GesturePage,), _set_gesture, parent=parent
    )
    wizard.sitting.admin = admin
    return wizard
