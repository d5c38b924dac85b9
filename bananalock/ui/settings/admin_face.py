"""Turns face for sudo and polkit on and off."""

import os
import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from bananalock.errors import UserError
from bananalock.system import paths, polkit
from bananalock.ui.common.background import in_background
from bananalock.ui.common.questions import Question
from bananalock.ui.common.widgets import STRETCH, Banner, Text, button, column, emphasised, named, row


class AdminFace(QWidget):
    def __init__(self, problem: Banner, camera: Callable[[], str | None]) -> None:
        """`camera` gives the id of the one that the app uses."""
        super().__init__()
        self._problem, self._camera = problem, camera
        self.state = Text(tone="quiet")
        self.enrol = button("", lambda: self._ask("enroll", self.tr("Enrol")))
        self.remove = button(self.tr("Turn off…"), lambda: self._ask("remove", self.tr("Turn off")))
        for push_button in (self.enrol, self.remove):
            push_button.setAutoDefault(False)
        heading = emphasised(Text(self.tr("Face for sudo and admin prompts")))
        self.setLayout(column(heading, self.state, row(self.enrol, self.remove, STRETCH)))
        self._show()

    def _ask(self, action: str, verb: str) -> None:
        question = self.tr("Type your password to make this change")
        password = named(QLineEdit(), question)
        password.setEchoMode(QLineEdit.EchoMode.Password)
        dialog = Question(self, question, password, verb, "primary")
        dialog.yes.setDefault(True)
        dialog.accepted.connect(lambda: self._run(action, password.text()))
        dialog.open()

    def _run(self, action: str, password: str) -> None:
        self.enrol.setEnabled(False)
        self.remove.setEnabled(False)
        camera = None
        if action == "enroll":
            camera = self._camera()
            self.state.say(self.tr("After the admin prompt, look at the camera and move your head a little."))
        work = partial(polkit.run_as_root, action, password, camera)
        in_background(self, work, self._finished, self._finished)

    def _finished(self, error: UserError | None) -> None:
        self._problem.say(str(error or ""))
        self._show()

    def _show(self) -> None:
        installed = paths.HELPER.exists()
        enrolled = sys.platform == "linux" and installed and paths.is_enrolled(os.getuid())
        on = enrolled and paths.is_turned_on()
        if not installed:
            self.state.say(self.tr("To use this, install BananaLock's Debian package."))
        elif on:
            self.state.say(
                self.tr(
                    "On. When sudo or an admin prompt asks, follow the prompts at the camera, or wait and "
                    "type your password."
                )
            )
        else:
            self.state.say(
                self.tr(
                    "Off. This is less safe than a password: a twin or a live deepfake could pass as you."
                )
            )
        self.enrol.setText(self.tr("Add a look…") if on else self.tr("Turn on…"))
        self.enrol.setEnabled(installed)
        self.remove.setEnabled(enrolled)
