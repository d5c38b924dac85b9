"""A label that says how to get a better picture. Advice is shown once it has lasted, to avoid flicker."""

from PySide6.QtCore import QCoreApplication

from bananalock.runtime.messages import Advice, View
from bananalock.ui.common.widgets import Text, emphasised, set_tone

SHOW_AFTER_S = 0.4

translate = QCoreApplication.translate


def advice_words(advice: Advice) -> str:
    return {
        Advice.NO_FACE: translate("Advice", "Sit where the camera can see your face."),
        Advice.TOO_DARK: translate("Advice", "It is too dark. Turn on a light."),
        Advice.BACKLIT: translate("Advice", "The light is behind you. Turn on a light in front of you."),
        Advice.TOO_FAR: translate("Advice", "Come a little closer."),
        Advice.TWO_FACES: translate(
            "Advice", "Two faces are in view. Only one person should be at the camera."
        ),
        Advice.HOLD_STILL: translate("Advice", "Hold still for a moment."),
        Advice.FACE_THE_CAMERA: translate("Advice", "Turn a little more towards the camera."),
    }[advice]


class AdviceLabel(Text):
    def __init__(self) -> None:
        super().__init__(centred=True)
        emphasised(self)
        self._advice: Advice | None = None
        self._since = 0.0
        self._shown: Advice | None = None

    def see(self, view: View, otherwise: str, *, good: bool = False) -> None:
        """`otherwise` is what to say while there is no advice."""
        if view.advice is not self._advice:
            self._advice, self._since = view.advice, view.t
        if view.t - self._since >= SHOW_AFTER_S:
            self._shown = self._advice
        self.say(advice_words(self._shown) if self._shown else otherwise)
        set_tone(self, "good" if good and not self._shown else "")
