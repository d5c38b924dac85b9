"""Choosing the camera."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox

from bananalock.camera.device import same_camera
from bananalock.camera.devices import Device, list_devices
from bananalock.runtime.messages import View
from bananalock.ui.common.advice import AdviceLabel
from bananalock.ui.common.background import in_background
from bananalock.ui.common.camera_view import CameraView
from bananalock.ui.common.choice_words import camera_words
from bananalock.ui.common.widgets import STRETCH, centred, named
from bananalock.ui.wizard.page import LivePage, WizardContext

CAMERA_VIEW_PX = (400, 300)


class CameraPage(LivePage):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.set_heading(
            self.tr("Choose your camera"),
            self.tr("Pick the one that faces you as you work. Only that camera will unlock."),
        )
        self._seeing = False
        self.camera_view, self.advice_label = CameraView(*CAMERA_VIEW_PX), AdviceLabel()
        self.cameras = named(QComboBox(), self.tr("Camera"))
        self.cameras.setFixedWidth(self.camera_view.width())
        self.cameras.setPlaceholderText(self.tr("No cameras"))
        self.cameras.activated.connect(self._picked)
        self.lay_out(centred(self.cameras), self.stage(centred(self.camera_view), self.advice_label, STRETCH))
        self._list()

    @property
    def complete(self) -> bool:
        return self._seeing

    def see(self, view: View) -> None:
        self.camera_view.see(view)
        self.advice_label.see(view, self.tr("That is a good picture.") if view.subject else "", good=True)
        if not self._seeing:
            self._set_seeing(True)
            if not self.cameras.count():  # it has been plugged in since
                self._list()

    def problem_received(self, error: Exception) -> None:
        super().problem_received(error)
        self._set_seeing(False)

    def retry(self) -> None:
        super().retry()
        self._list()

    def _set_seeing(self, seeing: bool) -> None:
        self._seeing = seeing
        if not seeing:
            self.camera_view.clear()
            self.advice_label.say("")
        self.changed.emit()

    def _list(self) -> None:
        if source := self.context.link.service.options.camera:
            self.cameras.clear()
            self.cameras.addItem(source.name if isinstance(source, Path) else source)
            self.cameras.setCurrentIndex(0)
            self.cameras.setEnabled(False)
        else:
            in_background(self, list_devices, self._listed)

    def _listed(self, devices: list[Device]) -> None:
        wanted = self.draft.settings.camera
        self.cameras.clear()
        self.cameras.setEnabled(bool(devices))
        for device in devices:
            self.cameras.addItem(camera_words(device), device.id)
        if devices:
            best = max(devices, key=lambda device: (device.id == wanted, same_camera(wanted, device)))
            self.cameras.setCurrentIndex(devices.index(best))
            self._picked()

    def _picked(self) -> None:
        camera = self.cameras.currentData()
        if camera != self.draft.chosen_camera:
            self.draft.chosen_camera = camera
            self.draft.choose("camera", camera)
            self._set_seeing(False)
            self.context.feed.start(camera)
