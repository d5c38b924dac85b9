"""Says how to get a better picture, without flickering between one piece of advice and the next."""

from PySide6.QtCore import QCoreApplication

from bananalock.runtime.messages import Advice, View
from bananalock.ui.common.widgets import Text, emphasised, set_tone

SETTLES_S = 0.4

translate = QCoreApplication.translate


def advice_words(advice: Advice) -> str:
    return {
        Advice.NO_FACE: translate("Coach", "Sit where the camera can see your face."),
        Advice.TOO_DARK: translate("Coach", "It is too dark. Turn on a light."),
        Advice.BACKLIT: translate("Coach", "The light is behind you. Light your face."),
        Advice.TOO_FAR: translate("Coach", "Come a little closer."),
        Advice.TWO_FACES: translate("Coach", "One face at a time, please."),
        Advice.HOLD_STILL: translate("Coach", "Hold still for a moment."),
        Advice.FACE_THE_CAMERA: translate("Coach", "Turn a little more towards the camera."),
    }[advice]


class Coach(Text):
    def __init__(self) -> None:
        super().__init__(centred=True)
        emphasised(self)
        self._advice: Advice | None = None
        self._since = 0.0
        self._settled: Advice | None = None

    def see(self, view: View, otherwise: str, *, good: bool = False) -> None:
        """`otherwise` is what to say while there is no advice."""
        if view.advice is not self._advice:
            self._advice, self._since = view.advice, view.t
        if view.t - self._since >= SETTLES_S:
            self._settled = self._advice
        self.say(advice_words(self._settled) if self._settled else otherwise)
        set_tone(self, "good" if good and not self._settled else "")
