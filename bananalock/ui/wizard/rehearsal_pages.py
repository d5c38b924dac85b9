"""Trying out the way of unlocking before relying on it."""

from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QWidget

from bananalock.auth.people import Role
from bananalock.desktop.detect import find_announcer
from bananalock.desktop.protocols import Sound
from bananalock.errors import UserError
from bananalock.perception.steps import MAX_STEPS, MIN_STEPS, Signs, Step, checked_gesture
from bananalock.runtime.messages import Advice, View
from bananalock.settings.schema import UnlockMode
from bananalock.ui.common.advice import AdviceLabel
from bananalock.ui.common.background import in_background
from bananalock.ui.common.camera_view import FaceView
from bananalock.ui.common.choice_words import step_prompt
from bananalock.ui.common.meter import Meter
from bananalock.ui.common.widgets import (
    STRETCH,
    Banner,
    Text,
    button,
    card,
    centred,
    emphasised,
    named,
    row,
    set_tone,
)
from bananalock.ui.wizard.draft import Draft
from bananalock.ui.wizard.example import Example
from bananalock.ui.wizard.mode_page import ModePage
from bananalock.ui.wizard.page import LivePage, WizardContext
from bananalock.ui.wizard.rehearsal import Rehearsal, Slip

FACE_PX = 140
LARGE_FACE_PX = 220
FACE_GAP_PX = 24
NUMBER_PX = 22
TASK_PX = 210
POSE_ADVICE = (Advice.HOLD_STILL, Advice.FACE_THE_CAMERA)


class Task(QWidget):
    """One thing to do, with a meter, and a tick once it is done."""

    def __init__(self, number: int, what: QWidget) -> None:
        super().__init__()
        self._number = number
        self._tick = emphasised(Text(wrap=False))
        self._tick.setFixedWidth(NUMBER_PX)
        what.setMinimumWidth(TASK_PX)
        self.meter = Meter(self.tr("Progress of step {number}").format(number=number))
        self.hint = Banner("quiet")
        layout = row(self._tick, what, self.meter, self.hint)
        for part in (self.meter, self.hint):
            layout.setStretchFactor(part, 1)
        self.setLayout(layout)
        self.set_done(False)

    def set_hint(self, hint: str) -> None:
        """It takes the meter's place."""
        self.hint.say(hint)
        self.meter.setVisible(not hint)

    def set_done(self, done: bool) -> None:
        self._tick.setText("\N{CHECK MARK}" if done else str(self._number))
        set_tone(self._tick, "good" if done else "quiet")


class GesturePage(LivePage):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self._announcer = find_announcer() if self.draft.settings.sounds else None
        self.set_heading(
            self.tr("Try your gesture"),
            self.tr(
                "You will do this to unlock. Hold each step for about a second, or until you hear the "
                "tone. If a step is hard for you, choose another."
            )
            if self._announcer
            else self.tr(
                "You will do this to unlock. Hold each step for about a second. If a step is hard for "
                "you, choose another."
            ),
        )
        self.example, self.face_view, self.advice_label = Example(FACE_PX), FaceView(FACE_PX), AdviceLabel()
        self.choices = [self._choice(number) for number in range(MAX_STEPS)]
        self.tasks = [Task(number, choice) for number, choice in enumerate(self.choices, 1)]
        self.more = button(self.tr("Add a step"), lambda: self._resize(+1), "link")
        self.fewer = button(self.tr("Remove a step"), lambda: self._resize(-1), "link")
        self.other_way = button(self.tr("Unlock another way…"), self._choose_mode, "link")
        faces = centred(self.example, FACE_GAP_PX, self.face_view)
        links = centred(self.more, self.fewer, self.other_way)
        self.lay_out(self.stage(STRETCH, faces, self.advice_label, card(*self.tasks), links, STRETCH))
        self.other_way.setVisible(self.draft.first_setup)
        self._begin(self.draft.gesture)

    @classmethod
    def applies(cls, draft: Draft) -> bool:
        return draft.settings.unlock_mode is UnlockMode.GESTURE and draft.role is Role.UNLOCK

    @property
    def complete(self) -> bool:
        return self.rehearsal.due is None

    def see(self, view: View) -> None:
        rehearsal, made, held = self.rehearsal, self.rehearsal.made, self.rehearsal.held
        self.face_view.see(view)
        for task, step in zip(self.tasks, rehearsal.steps, strict=False):
            task.meter.show_step(view, step)
        if self._flaw:
            return
        rehearsal.see(view.t, view.subject.sighting.signs if view.subject else Signs())
        if rehearsal.held and not held and self._announcer:
            self._announcer.play(Sound.STEP)
        # Advice is for enrolling, and a turn or a shut eye would bring it up in place of the prompt.
        prompting = view.subject is not None and view.advice in POSE_ADVICE
        self.advice_label.see(
            replace(view, advice=None) if prompting else view, self._prompt(), good=self.complete
        )
        self.example.show_pose(None if rehearsal.held else rehearsal.due)
        if rehearsal.made != made:
            self._show_progress()

    def confirm(self) -> None:
        self.draft.calibration = self.rehearsal.calibration

    def leave(self) -> None:
        if self._announcer:
            in_background(self, self._announcer.close)  # it waits for a sound that is playing

    def _choose_mode(self) -> None:
        self.draft.asks_mode = True
        self.page_wanted.emit(ModePage)

    def _choice(self, number: int) -> QComboBox:
        choice = named(QComboBox(), self.tr("Step {number}").format(number=number + 1))
        choice.addItems([step_prompt(step) for step in Step])
        choice.activated.connect(self._edited)
        return choice

    def _edited(self) -> None:
        count = len(self.rehearsal.steps)
        self._begin(tuple(list(Step)[choice.currentIndex()] for choice in self.choices[:count]))

    def _resize(self, change: int) -> None:
        steps = self.rehearsal.steps
        unused = next((step for step in Step if step not in steps), steps[0])
        self._begin((*steps, unused)[: len(steps) + change])
        self.choices[len(self.rehearsal.steps) - 1].setFocus()

    def _begin(self, steps: tuple[Step, ...]) -> None:
        self.rehearsal, self._flaw, self.draft.calibration = Rehearsal(steps), "", None
        try:
            self.draft.gesture = checked_gesture(steps)
        except UserError as error:
            self._flaw = str(error)
        self.skippable = not self._flaw
        self.example.show_pose(None if self._flaw else steps[0])
        unseen = self.tr("Listen for the tone.") if self._announcer else self.tr("Count one second.")
        for choice, task, step in zip(self.choices, self.tasks, steps, strict=False):
            choice.setCurrentIndex(list(Step).index(step))
            task.set_hint(unseen if step is Step.EYES_SHUT else "")
        for number, task in enumerate(self.tasks):
            task.setVisible(number < len(steps))
        self.more.setVisible(len(steps) < MAX_STEPS)
        self.fewer.setVisible(len(steps) > MIN_STEPS)
        self.advice_label.say(self._flaw or self._prompt())
        set_tone(self.advice_label, "bad" if self._flaw else "")
        self._show_progress()

    def _show_progress(self) -> None:
        for number, task in enumerate(self.tasks):
            task.set_done(number < self.rehearsal.made)
        self.changed.emit()

    def _prompt(self) -> str:
        rehearsal = self.rehearsal
        if rehearsal.due is None:
            return self.tr("Done. That is your gesture.")
        if rehearsal.held:
            return {
                Step.EYES_SHUT: self.tr("Open your eyes"),
                Step.MOUTH_OPEN: self.tr("Close your mouth"),
            }.get(rehearsal.due, self.tr("Face the camera"))
        words = {
            None: "{step}",
            Slip.TOO_SLIGHT: self.tr("That movement was too small. Try again: {step}"),
            Slip.OUT_OF_TURN: self.tr("That was the wrong step. Start again: {step}"),
            Slip.TOO_SLOW: self.tr("The pause between steps was too long. Start again: {step}"),
            Slip.TOO_FEW_FRAMES: self.tr("The camera is too slow. Turn on more light, then: {step}"),
        }
        return words[rehearsal.slip].format(step=step_prompt(rehearsal.due))


class HandsFreePage(LivePage):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.skippable = True
        self.set_heading(
            self.tr("Blink and say a few words"),
            self.tr("This checks that BananaLock can tell you from a photo."),
        )
        self._blinked = self._spoke = False
        self.face_view, self.advice_label = FaceView(LARGE_FACE_PX), AdviceLabel()
        self._eyes = Task(1, Text(self.tr("Blink"), wrap=False))
        self._lips = Task(2, Text(self.tr("Say a few words"), wrap=False))
        self.lay_out(
            self.stage(
                STRETCH, centred(self.face_view), self.advice_label, card(self._eyes, self._lips), STRETCH
            )
        )

    @classmethod
    def applies(cls, draft: Draft) -> bool:
        return draft.settings.unlock_mode is UnlockMode.HANDS_FREE and draft.role is Role.UNLOCK

    @property
    def complete(self) -> bool:
        return self._blinked and self._spoke

    def see(self, view: View) -> None:
        self.face_view.see(view)
        self._eyes.meter.show_step(view, Step.EYES_SHUT)
        self._lips.meter.show_step(view, Step.MOUTH_OPEN)
        if view.subject and ((signs := view.subject.sighting.signs).blinked or signs.lips_moved):
            self._blinked |= signs.blinked
            self._spoke |= signs.lips_moved
            self._eyes.set_done(self._blinked)
            self._lips.set_done(self._spoke)
            self.changed.emit()
        words = (
            self.tr("Done. That is how you unlock.") if self.complete else self.tr("Keep your head steady.")
        )
        self.advice_label.see(view, words, good=self.complete)
