"""Why there is no picture, and what to do about it."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from bananalock.camera.frames import CameraBusy, CameraForbidden, CameraMissing
from bananalock.session.status import State
from bananalock.ui.common import icons
from bananalock.ui.common.widgets import (
    HEADING_SCALE,
    MARGIN_PX,
    STRETCH,
    IconView,
    Text,
    button,
    centred,
    column,
    emphasised,
    set_tone,
)

ICON_PX = 64


class CameraTrouble(QFrame):
    def __init__(self, retry: Callable[[], None]) -> None:
        super().__init__()
        set_tone(self, "card")
        self._icon_view = IconView(icons.state_icon(State.BLIND), ICON_PX)
        self.heading = emphasised(Text(centred=True), HEADING_SCALE)
        self.cause, self.hint = Text(centred=True), Text(tone="quiet", centred=True)
        self.retry = button(self.tr("Try again"), retry)
        parts = (centred(self._icon_view), self.heading, self.cause, centred(self.retry), self.hint)
        self.setLayout(column(STRETCH, *parts, STRETCH, margin_px=MARGIN_PX))

    def explain(self, error: Exception) -> None:
        heading, hint, state = self.tr("No picture"), "", State.BLIND
        if isinstance(error, CameraMissing):
            heading = self.tr("No camera")
            hint = self.tr(
                "To see BananaLock work without a camera, run “bananalock demo”. To use a video as the "
                "camera, start BananaLock with “--camera FILE”."
            )
        elif isinstance(error, CameraBusy):
            heading, state = self.tr("The camera is in use"), State.CAMERA_BUSY
            hint = self.tr("This is usually a video call or a browser tab.")
        elif isinstance(error, CameraForbidden):
            heading, state = self.tr("No permission to use the camera"), State.FAULT
        self._icon_view.set_icon(icons.state_icon(state))
        self.heading.say(heading)
        self.cause.say(str(error))
        self.hint.say(hint)
