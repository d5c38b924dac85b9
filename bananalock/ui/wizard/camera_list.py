"""The list of cameras to enrol on. It stores no setting, since each template names its own camera."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox

from bananalock.camera.device import device_with_id
from bananalock.camera.devices import Device, list_devices
from bananalock.ui.common.background import in_background
from bananalock.ui.common.camera_names import camera_choices
from bananalock.ui.common.widgets import named
from bananalock.ui.wizard.page import WizardContext

WIDTH_PX = 340


class CameraList(QComboBox):
    def __init__(self, context: WizardContext) -> None:
        super().__init__()
        self._context = context
        named(self, self.tr("Camera"))
        self.setFixedWidth(WIDTH_PX)
        self.setPlaceholderText(self.tr("No cameras"))
        self.activated.connect(self._picked)
        self.refresh()

    def refresh(self) -> None:
        if source := self._context.link.service.options.camera:
            self.clear()
            self.addItem(
                source.name if isinstance(source, Path) else self.tr("The camera given with --camera")
            )
            self.setCurrentIndex(0)
            self.setEnabled(False)
        else:
            in_background(self, list_devices, self._listed)

    def _listed(self, devices: list[Device]) -> None:
        draft, in_use = self._context.draft, self._context.link.status.camera
        wanted = draft.chosen_camera or (in_use.id if in_use else draft.settings.camera)
        self.clear()
        self.setEnabled(bool(devices))
        for camera_id, words in camera_choices(devices).items():
            self.addItem(words, camera_id)
        if devices:
            best = device_with_id(wanted, devices) or devices[0]
            self.setCurrentIndex(self.findData(best.id))
            self._picked()

    def _picked(self) -> None:
        self._context.draft.chosen_camera = self.currentData()
        self._context.feed.start(self.currentData())
