"""The status window. It has all the tray's actions, since some desktops have no tray."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QDialog, QFrame, QMenu, QPushButton, QSystemTrayIcon

from bananalock.errors import UserError
from bananalock.session.events import Act
from bananalock.session.status import State, Status
from bananalock.ui.common import icons, status_words
from bananalock.ui.common.background import in_background
from bananalock.ui.common.download import DownloadBar
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.common.widgets import (
    STRETCH,
    TITLE_SCALE,
    Banner,
    IconView,
    Text,
    Tone,
    button,
    centred,
    emphasised,
    fixed_size_column,
    row,
    set_tone,
)
from bananalock.ui.tray.actions import Actions
from bananalock.ui.tray.camera_offer import CameraOffer
from bananalock.ui.tray.note import Note
from bananalock.ui.tray.notices import Notices

ICON_PX = 80
WIDTH_PX = 420
SENTENCE_LINES = 2


class StatusWindow(QDialog):
    def __init__(self, link: ServiceLink, actions: Actions, notices: Notices, offer: CameraOffer) -> None:
        super().__init__()
        self.setWindowTitle("BananaLock")
        self._actions, self._notices, self._offer = actions, notices, offer
        self._buttons: dict[QAction, QPushButton] = {}
        self._icon_view = IconView(icons.app_icon(), ICON_PX)
        self.headline = emphasised(Text(centred=True), TITLE_SCALE)
        self.sentence = Text(centred=True)
        self.sentence.setMinimumHeight(SENTENCE_LINES * self.fontMetrics().lineSpacing())
        self.problem, self._download_problem = Banner(), Banner()
        self.away = Note(self.tr("While you were away"), lambda: notices.set_note(Act.REPORT, ""))
        self.why_password = Note(
            self.tr("Why your face did not unlock"), lambda: notices.set_note(Act.WHY_PASSWORD, "")
        )
        self.add_look = QPushButton(self.tr("Add a look…"))
        self.new_camera = Note(self.tr("New camera found"), offer.dismiss, self.add_look)
        self._download_bar = DownloadBar(link)
        missing = self.tr(
            "The extra models are not installed. Without them, BananaLock recognises you less "
            "reliably and cannot tell a face on a screen from a real one. The download is {origin}."
        )
        self.no_models = Text(missing.format(origin=self._download_bar.origin()), "quiet", centred=True)
        self.download = button(self.tr("Download the extra models"), self._download)
        self.download.setAutoDefault(False)
        self._camera = Text(tone="quiet", centred=True)
        self._closing = Text(self.tr("Closing this window does not quit BananaLock."), "quiet", centred=True)
        self._pause = QPushButton(self.tr("Pause"))
        self._pause.setAutoDefault(False)
        pauses = QMenu(self)
        pauses.addActions(actions.pauses)
        self._pause.setMenu(pauses)
        rule = QFrame()
        set_tone(rule, "rule")
        links = (actions.people, actions.settings, actions.log, actions.quit)
        layout = fixed_size_column(
            centred(self._icon_view),
            self.headline,
            self.sentence,
            self.problem,
            self._button(actions.open_keyring),
            self.away,
            self.why_password,
            self.new_camera,
            self.no_models,
            self.download,
            self._download_bar,
            self._download_problem,
            row(
                self._button(actions.set_up, "primary"),
                self._button(actions.lock, "primary"),
                self._button(actions.lock_until_password),
                self._pause,
                self._button(actions.resume),
                self._button(actions.still_here),
            ),
            self._camera,
            rule,
            row(STRETCH, *(self._button(action, "link") for action in links), STRETCH, gap_px=0),
            self._closing,
            width_px=WIDTH_PX,
        )
        self.setLayout(layout)
        # No button starts with the focus: a key meant for another window must not lock or quit.
        self.setFocus()
        for note in (self.away, self.why_password, self.new_camera):
            note.dismiss.clicked.connect(lambda: self.setFocus())  # Qt hands it on to "Lock now"
        link.changed.connect(self.show_status)
        notices.notes_changed.connect(self._show_notes)
        offer.changed.connect(self._show_notes)
        self.show_status(link.status)
        self._show_notes()

    @property
    def downloading(self) -> bool:
        return not self.download.isEnabled()

    def show_status(self, status: Status) -> None:
        self._icon_view.set_icon(icons.state_icon(status.state))
        self.headline.say(status_words.title(status))
        self.sentence.say(status_words.sentence(status))
        self.problem.say(status.problem or "")
        for part in (self.no_models, self.download):
            part.setVisible(status.no_extra_models)
        self._camera.setText(self._camera_words(status))
        self._camera.setVisible(status.state is not State.NOT_ENROLLED)
        for action, push_button in self._buttons.items():
            push_button.setVisible(action.isVisible())
        self._pause.setVisible(self._actions.pauses[0].isVisible())

    def show_without_focus(self) -> None:
        """Raises the window, and leaves the keyboard focus where it is."""
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.showNormal()
        self.raise_()
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, False)

    def showEvent(self, event: QShowEvent) -> None:
        self._closing.setVisible(not QSystemTrayIcon.isSystemTrayAvailable())
        super().showEvent(event)

    def _show_notes(self) -> None:
        self.away.say(self._notices.notes.get(Act.REPORT, ""))
        self.why_password.say(self._notices.notes.get(Act.WHY_PASSWORD, ""))
        self.new_camera.say(self._offer.words)

    def _camera_words(self, status: Status) -> str:
        if not status.camera_on:
            return self.tr("BananaLock is not using the camera.")
        if status.camera:
            return self.tr("BananaLock is using {camera}.").format(camera=status.camera.name)
        return self.tr("BananaLock is using the camera.")

    def _download(self) -> None:
        def ended(error: UserError | None) -> None:
            self.download.setEnabled(True)
            self._download_problem.say(str(error or ""))

        self.download.setEnabled(False)
        in_background(self, self._download_bar.start(), ended, ended)

    def _button(self, action: QAction, tone: Tone = "") -> QPushButton:
        push_button = self._buttons[action] = button(action.text(), action.trigger, tone)
        push_button.setAutoDefault(False)
        return push_button
