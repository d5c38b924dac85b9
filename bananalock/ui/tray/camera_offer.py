"""Offers to add a look on a new camera: one notification for each camera, and a note until dismissed."""

import json
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from bananalock.camera.device import Device, hardware_of
from bananalock.errors import UserError
from bananalock.home import exclusive, read_bounded, write_private
from bananalock.session.status import LOCK_STATES, State
from bananalock.ui.common.background import in_background
from bananalock.ui.common.link import ServiceLink

MAX_FILE_BYTES = 1024 * 1024
NO_OFFER_STATES = (State.STARTING, State.NOT_ENROLLED, *LOCK_STATES)


class Stage(StrEnum):
    TOLD = "told"
    DISMISSED = "dismissed"


def _load(path: Path) -> dict[str, object]:
    """Each camera's stage, by `hardware_of` its id. An unreadable file only means one more offer."""
    with suppress(UserError, ValueError, RecursionError):
        if isinstance(stages := json.loads(read_bounded(path, MAX_FILE_BYTES) or b"{}"), dict):
            return stages
    return {}


class CameraOffer(QObject):
    changed = Signal()
    first_made = Signal(str)

    def __init__(self, link: ServiceLink) -> None:
        super().__init__(link)
        self.camera: Device | None = None
        self.words = ""
        self._link = link
        self._path = link.service.options.home.camera_offers
        self._stages: dict[str, object] | None = None
        link.changed.connect(self._update)
        in_background(self, lambda: _load(self._path), self._loaded)

    def dismiss(self) -> None:
        if self.camera:
            self._remember(self.camera, Stage.DISMISSED)
        self._update()

    def _loaded(self, stages: dict[str, object]) -> None:
        self._stages = stages
        self._update()

    def _update(self) -> None:
        status = self._link.status
        if self._stages is None or self._link.service.options.camera:
            return
        camera = None if status.state in NO_OFFER_STATES else status.new_camera
        stage = self._stages.get(hardware_of(camera.id)) if camera else None
        self.camera = None if stage == Stage.DISMISSED else camera
        words = self.tr("To unlock with {camera}, add a look: a short scan of your face with that camera.")
        self.words = words.format(camera=self.camera.name) if self.camera else ""
        self.changed.emit()
        if self.camera and stage is None:
            self._remember(self.camera, Stage.TOLD)
            self.first_made.emit(self.words)

    def _remember(self, camera: Device, stage: Stage) -> None:
        stages, path = self._stages, self._path
        assert stages is not None
        stages[hardware_of(camera.id)] = stage

        def save() -> None:
            with exclusive(path):
                write_private(path, json.dumps(stages.copy()).encode())

        in_background(self, save)
