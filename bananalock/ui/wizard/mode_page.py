"""How to unlock. Shown only on request, or where the desktop's locker cannot be unlocked."""

import sys

from PySide6.QtWidgets import QCheckBox, QSizePolicy

from bananalock.desktop.builtin.locker import TIME_LIMIT_S
from bananalock.desktop.detect import builtin_possible
from bananalock.settings.schema import UnlockMode
from bananalock.ui.common.background import in_background
from bananalock.ui.common.choice_words import choice_words
from bananalock.ui.common.widgets import STRETCH, Banner, button, panel, row
from bananalock.ui.wizard.draft import Draft
from bananalock.ui.wizard.options import Option, Options
from bananalock.ui.wizard.page import Page, WizardContext


class ModePage(Page):
    def __init__(self, context: WizardContext) -> None:
        super().__init__(context)
        self.set_heading(
            self.tr("How do you want to unlock?"), self.tr("Your password works whichever you choose.")
        )
        self.modes = Options(
            [
                Option(
                    UnlockMode.GESTURE,
                    choice_words(UnlockMode.GESTURE),
                    self.tr("Shut your eyes, then open your mouth. A photo does not unlock."),
                    self.tr("A twin, or a video of you making the gesture, can unlock."),
                    recommended=True,
                ),
                Option(
                    UnlockMode.CHALLENGE,
                    choice_words(UnlockMode.CHALLENGE),
                    self.tr("Follow four prompts. A video of your gesture does not unlock."),
                ),
                Option(
                    UnlockMode.HANDS_FREE,
                    choice_words(UnlockMode.HANDS_FREE),
                    self.tr("Blink and move your lips. A photo does not unlock."),
                    self.tr("A twin, or any video of you talking, can unlock."),
                ),
                Option(
                    UnlockMode.OFF,
                    choice_words(UnlockMode.OFF),
                    self.tr("BananaLock locks the screen when you leave. Face unlock is off."),
                ),
            ],
            self.draft.settings.unlock_mode,
        )
        self.modes.chosen.connect(self._chose)
        self.limit = Banner("note")
        self.retry = button(self.tr("Check again"), self._check_again)
        self._limited = panel(row(self.limit, self.retry))
        self.limit.setSizePolicy(QSizePolicy.Policy.Expanding, self.limit.sizePolicy().verticalPolicy())
        self.builtin = QCheckBox(self.tr("Use the built-in lock screen, with face unlock and random prompts"))
        self.builtin.setChecked(self.draft.settings.locker == "builtin")
        self.builtin.toggled.connect(self._chose_locker)
        self.lay_out(self.modes, self.builtin, self._limited, STRETCH)
        self._follow_locker()

    @classmethod
    def applies(cls, draft: Draft) -> bool:
        return draft.asks_mode

    def _chose(self, mode: UnlockMode) -> None:
        self.draft.choose("unlock_mode", mode)
        self.changed.emit()

    def _chose_locker(self, builtin: bool) -> None:
        usual = self.draft.in_force.locker
        self.draft.choose("locker", "builtin" if builtin else "auto" if usual == "builtin" else usual)
        self._follow_locker()
        if builtin and self.draft.settings.unlock_mode is UnlockMode.OFF:
            self.modes.choose(UnlockMode.GESTURE)

    def _check_again(self) -> None:
        in_background(self, self.context.link.service.reload, lambda _: self._follow_locker())

    def _follow_locker(self) -> None:
        service = self.context.link.service
        builtin = self.builtin.isChecked()
        can_unlock = builtin or service.can_unlock
        can_prompt = builtin or (service.can_prompt and self.draft.in_force.locker != "builtin")
        if builtin:
            self.limit.say(self._weakness())
        elif can_unlock is False:
            self.modes.choose(UnlockMode.OFF)
            self.limit.say(
                self.tr(
                    "BananaLock can lock this desktop's screen, but not unlock it. To use face unlock, "
                    "choose another screen locker in Settings."
                )
            )
        elif can_unlock is None:
            self.limit.say(service.status.problem or self.tr("No screen locker was found."))
        for mode, card in self.modes.cards.items():
            card.setEnabled(can_unlock is not False or mode is UnlockMode.OFF)
        if not can_prompt and self.draft.settings.unlock_mode is UnlockMode.CHALLENGE:
            self.modes.choose(UnlockMode.GESTURE)
        self.modes.cards[UnlockMode.CHALLENGE].setHidden(not can_prompt)
        self.builtin.setHidden(not builtin_possible() or (can_prompt and not builtin))
        self.retry.setVisible(not builtin)
        self._limited.setVisible(builtin or not can_unlock)

    def _weakness(self) -> str:
        if sys.platform == "linux":
            return self.tr(
                "The built-in lock screen is less secure than your desktop's, which takes over if it fails."
            )
        return self.tr(
            "The built-in lock screen is less secure than the system's: it is only a window, and "
            "system shortcuts can get past it. The system's lock screen takes over after {minutes} "
            "minutes, and before sleep."
        ).format(minutes=round(TIME_LIMIT_S / 60))
