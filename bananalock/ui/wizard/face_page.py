"""The ring that fills as the head goes round."""

from bananalock.auth.enrolment import templates_from
from bananalock.auth.matching import Gallery
from bananalock.errors import UserError
from bananalock.perception.measurements import Match, MatchLevel
from bananalock.runtime.messages import View
from bananalock.ui.common.advice import AdviceLabel
from bananalock.ui.common.widgets import STRETCH, centred
from bananalock.ui.wizard.camera_list import CameraList
from bananalock.ui.wizard.page import LivePage, WizardContext, Work
from bananalock.ui.wizard.ring import Ring
from bananalock.ui.wizard.sweep import DIRECTIONS, Sweep

RING_PX = 320
FULL_RING_SHOWN_S = 0.9


class FacePage(LivePage):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.set_heading(
            self.tr("Move your head in a slow circle"),
            self.tr("Follow the ring with your nose until it turns green. Small movements are enough."),
        )
        self.sweep = Sweep()
        self._full_at: float | None = None
        self._camera: str | None = None
        self.ring, self.advice_label = Ring(RING_PX), AdviceLabel()
        self.cameras = CameraList(context)
        self.lay_out(
            self.stage(STRETCH, centred(self.ring), self.advice_label, STRETCH), centred(self.cameras)
        )

    @property
    def complete(self) -> bool:
        return self.sweep.enough

    @property
    def holds_face(self) -> bool:
        return self.complete or super().holds_face

    def retry(self) -> None:
        super().retry()
        self.cameras.refresh()

    def see(self, view: View) -> None:
        if view.camera_id != self._camera:
            self._camera = view.camera_id
            self._start_again()
            self.cameras.refresh()  # it may have been plugged in since
        match = view.subject.sighting.match if view.subject else Match()
        enrolled = match.level in self.draft.not_captured and match.level is not MatchLevel.UNJUDGED
        if enrolled and match.level is MatchLevel.STRONG_MATCH:
            self._start_again()
        if view.subject and view.sample and match.level not in self.draft.not_captured:
            self.sweep.add(view.subject, view.sample)
            self.changed.emit()
        reached = self.sweep.reached
        self.ring.see(view)
        self.ring.light(lambda share: round(share * DIRECTIONS) % DIRECTIONS in reached)
        words = self._already_enrolled() if enrolled else self._encouragement()
        self.advice_label.see(view, words, good=self.sweep.full)
        if self.sweep.full:
            self._full_at = view.t if self._full_at is None else self._full_at
            if view.t - self._full_at >= FULL_RING_SHOWN_S:
                self.finished.emit()

    def confirm(self) -> Work:
        samples, draft = self.sweep.samples, self.draft
        draft.seen_by, draft.screen_templates = self._camera, {}

        gallery = Gallery(self.context.link.service.stored.people, draft.in_force.match_threshold)
        already_enrolled = self._already_enrolled()

        def work() -> None:
            template = templates_from(samples, "the camera's picture")[0]
            if gallery.match(template.embedding).level in draft.not_captured:
                raise UserError(already_enrolled)
            draft.template = template

        return work

    def failed(self) -> None:
        self._start_again()

    def _start_again(self) -> None:
        self.sweep, self._full_at = Sweep(), None
        self.changed.emit()

    def _already_enrolled(self) -> str:
        words = self.tr("This looks like someone who is already enrolled. Ask {name} to sit at the camera.")
        return words.format(name=self.draft.name)

    def _encouragement(self) -> str:
        if self.sweep.full:
            return self.tr("Done.")
        if self.sweep.enough:
            return self.tr("Turn towards the grey marks, or continue if that is hard.")
        return (
            self.tr("Now move your head in a slow circle.")
            if self.sweep.settled
            else self.tr("Look straight ahead.")
        )
