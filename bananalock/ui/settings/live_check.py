"""Shows the live match and gesture meters, beside the settings that affect them."""

from PySide6.QtCore import QLocale
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFormLayout, QWidget

from bananalock.perception.measurements import Match, MatchLevel
from bananalock.perception.steps import Step
from bananalock.runtime.messages import View
from bananalock.ui.common.camera_view import CameraView
from bananalock.ui.common.feed import Feed
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.common.meter import Meter
from bananalock.ui.common.widgets import STRETCH, Text, column, emphasised, set_tone

CAMERA_VIEW_PX = (280, 210)
FULL_BAR_DISTANCE = 0.48
"""Twice the default limit, which puts its mark in the middle, as on the slider."""


class LiveCheck(QWidget):
    """The camera is on only while this widget is visible."""

    def __init__(self, link: ServiceLink) -> None:
        super().__init__()
        self._link = link
        self._threshold = 0.0
        self.camera_view = CameraView(*CAMERA_VIEW_PX)
        self.verdict, self.score = emphasised(Text()), Text(tone="quiet")
        self.match = Meter(self.tr("Difference"), good_below=True)
        self._steps = {
            Step.EYES_SHUT: Meter(self.tr("Eyes shut")),
            Step.MOUTH_OPEN: Meter(self.tr("Mouth open")),
        }
        meters = QFormLayout()
        for meter in (self.match, *self._steps.values()):
            meters.addRow(Text(meter.accessibleName(), wrap=False), meter)
        self.setLayout(column(self.camera_view, meters, column(self.verdict, self.score, gap_px=2), STRETCH))
        self.setFixedWidth(self.camera_view.width())
        self._feed = Feed(link, self)
        self._feed.view_received.connect(self._show_view)
        self._feed.problem_received.connect(self._show_problem)

    def set_threshold(self, threshold: float) -> None:
        self._threshold = threshold
        self.match.set_mark(threshold / FULL_BAR_DISTANCE)

    def showEvent(self, event: QShowEvent) -> None:
        self._feed.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._feed.stop()
        self.camera_view.clear()

    def _show_view(self, view: View) -> None:
        self.camera_view.see(view)
        for step, meter in self._steps.items():
            meter.show_step(view, step)
        match = view.subject.sighting.match if view.subject else Match()
        fake = view.subject is not None and view.subject.sighting.live is False
        words = self.tr("This looks like a photo or a screen") if fake else self._words(match)
        self.verdict.setText(words if view.subject else self.tr("No face in view"))
        set_tone(self.verdict, "good" if match.level is MatchLevel.STRONG_MATCH and not fake else "")
        if match.distance is None:
            self.match.set_level(0)
            self.score.setText("")
            return
        self.match.set_level(match.distance / FULL_BAR_DISTANCE)
        distance, limit = (QLocale().toString(float(n), "f", 3) for n in (match.distance, self._threshold))
        self.score.setText(
            self.tr("The difference is {distance}.\nThe limit is {limit}.").format(
                distance=distance, limit=limit
            )
        )

    def _show_problem(self, error: Exception) -> None:
        self.camera_view.clear(self.tr("No picture"))
        for meter in (self.match, *self._steps.values()):
            meter.set_level(0)
        self.verdict.setText("")
        self.score.setText(str(error))

    def _words(self, match: Match) -> str:
        if not self._link.service.stored.people:
            return self.tr("Nobody is enrolled yet")
        return {
            MatchLevel.STRONG_MATCH: self.tr("{name}: close enough to unlock"),
            MatchLevel.WEAK_MATCH: self.tr("{name}: not close enough to unlock"),
            MatchLevel.LOGIN_FACE: self.tr("Not recognised. Assumed to be the person who logged in"),
            MatchLevel.UNCERTAIN: self.tr("Not sure who this is"),
            MatchLevel.STRANGER: self.tr("This person is not enrolled"),
            MatchLevel.UNJUDGED: self.tr("Checking…"),
        }[match.level].format(name=match.person)
