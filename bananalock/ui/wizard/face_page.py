"""The ring that fills as the head goes round."""

from bananalock.auth.enrolment import templates_from
from bananalock.runtime.messages import View
from bananalock.ui.common.advice import AdviceLabel
from bananalock.ui.common.widgets import STRETCH, centred
from bananalock.ui.wizard.page import LivePage, WizardContext, Work
from bananalock.ui.wizard.ring import Ring
from bananalock.ui.wizard.sweep import DIRECTIONS, Sweep

RING_PX = 340
ADMIRE_S = 0.9
"""The full ring stays in view for this long."""


class FacePage(LivePage):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.set_heading(
            self.tr("Move your head in a slow circle"),
            self.tr("As if drawing round the ring with your nose. Small movements are enough."),
        )
        self.sweep = Sweep()
        self._full_at: float | None = None
        self._camera: str | None = None
        self.ring, self.advice_label = Ring(RING_PX), AdviceLabel()
        self.lay_out(self.stage(STRETCH, centred(self.ring), self.advice_label, STRETCH))

    @property
    def complete(self) -> bool:
        return self.sweep.enough

    def see(self, view: View) -> None:
        if view.camera_id != self._camera:
            self.sweep, self._camera = Sweep(), view.camera_id
        if view.subject and view.sample:
            self.sweep.add(view.subject, view.sample)
            self.changed.emit()
        reached = self.sweep.reached
        self.ring.see(view)
        self.ring.light(lambda share: round(share * DIRECTIONS) % DIRECTIONS in reached)
        self.advice_label.see(view, self._encouragement(), good=self.sweep.full)
        if self.sweep.full:
            self._full_at = view.t if self._full_at is None else self._full_at
            if view.t - self._full_at >= ADMIRE_S:
                self.finished.emit()

    def confirm(self) -> Work:
        samples, draft = self.sweep.samples, self.draft
        draft.seen_by, draft.screen_templates = self._camera, {}

        def work() -> None:
            draft.template = templates_from(samples, "the camera's picture")[0]

        return work

    def failed(self) -> None:
        self.sweep, self._full_at = Sweep(), None

    def _encouragement(self) -> str:
        if self.sweep.full:
            return self.tr("Got it.")
        if self.sweep.enough:
            return self.tr("Turn towards the grey marks, or continue if that is hard.")
        return self.tr("Now go slowly round.") if self.sweep.settled else self.tr("Look straight ahead.")
