"""After the owner's proof, waits for the new person to take the seat."""

from bananalock.perception.measurements import Match, MatchLevel
from bananalock.runtime.messages import View
from bananalock.ui.common.advice import AdviceLabel
from bananalock.ui.common.camera_view import FaceView
from bananalock.ui.common.widgets import STRETCH, centred
from bananalock.ui.wizard.page import LivePage, WizardContext

FACE_PX = 256
NEVER_CAPTURED = frozenset({MatchLevel.STRONG_MATCH, MatchLevel.UNJUDGED})
ALIKE = frozenset({MatchLevel.WEAK_MATCH, MatchLevel.LOGIN_FACE})
"""The owner in poor light, or a relative. Only the user can say which."""


class SwapPage(LivePage):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.set_heading(
            self.tr("Now swap seats"),
            self.tr("Ask {name} to sit at the camera, then step out of its view.").format(
                name=self.draft.name
            ),
        )
        self._match = Match()
        self.face_view, self.advice_label = FaceView(FACE_PX), AdviceLabel()
        self.lay_out(self.stage(STRETCH, centred(self.face_view), 8, self.advice_label, STRETCH))

    @property
    def complete(self) -> bool:
        return self._match.level not in NEVER_CAPTURED

    def see(self, view: View) -> None:
        self.face_view.see(view)
        earlier, self._match = self._match, view.subject.sighting.match if view.subject else Match()
        self.advice_label.see(view, self._words(), good=self.complete and self._match.level not in ALIKE)
        if self._match.level is not earlier.level:
            self.changed.emit()

    def confirm(self) -> None:
        self.draft.not_captured = NEVER_CAPTURED if self._match.level in ALIKE else NEVER_CAPTURED | ALIKE

    def _words(self) -> str:
        if self._match.level is MatchLevel.STRONG_MATCH:
            words = self.tr("That is still {enrolled}. Waiting for {name}.")
        elif self._match.level in ALIKE:
            words = self.tr("This looks like someone who is already enrolled. Continue only if it is {name}.")
        else:
            words = self.tr("Hello, {name}.") if self.complete else self.tr("Waiting for {name}.")
        return words.format(name=self.draft.name, enrolled=self._match.person)
