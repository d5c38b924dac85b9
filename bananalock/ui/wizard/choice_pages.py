"""The two choices: how to unlock, and whether to share the camera."""

from PySide6.QtWidgets import QSizePolicy

from bananalock.settings.schema import UnlockMode
from bananalock.ui.background import in_background
from bananalock.ui.choice_words import choice_words
from bananalock.ui.widgets import STRETCH, Banner, button, panel, row
from bananalock.ui.wizard.options import Option, Options
from bananalock.ui.wizard.page import Page, Sitting


class ModePage(Page):
    def __init__(self, sitting: Sitting) -> None:
        super().__init__(sitting)
        self.set_heading(
            self.tr("How do you want to unlock?"), self.tr("Your password works whichever you choose.")
        )
        self.modes = Options(
            [
                Option(
                    UnlockMode.GESTURE,
                    choice_words(UnlockMode.GESTURE),
                    self.tr("Shut your eyes, then open your mouth. Stops photos and ordinary videos."),
                    self.tr("It does not stop a twin, or a video of you making the gesture."),
                    recommended=True,
                ),
                Option(
                    UnlockMode.CHALLENGE,
                    choice_words(UnlockMode.CHALLENGE),
                    self.tr("Follow four prompts on BananaLock's own lock screen. Stops recordings too."),
                ),
                Option(
                    UnlockMode.HANDS_FREE,
                    choice_words(UnlockMode.HANDS_FREE),
                    self.tr("Blink and move your lips, as you would anyway. Stops photos."),
                    self.tr("It does not stop a twin, or any video of you talking."),
                ),
                Option(
                    UnlockMode.OFF,
                    choice_words(UnlockMode.OFF),
                    self.tr("BananaLock only locks. No face ever unlocks."),
                ),
            ],
            self.draft.settings.unlock_mode,
        )
        self.modes.chosen.connect(self._chose)
        self.limit = Banner("note")
        self.retry = button(self.tr("Check again"), self._check_again)
        self._limited = panel(row(self.limit, self.retry))
        self.limit.setSizePolicy(QSizePolicy.Policy.Expanding, self.limit.sizePolicy().verticalPolicy())
        self.lay_out(self.modes, self._limited, STRETCH)
        self._follow_locker()

    def _chose(self, mode: UnlockMode) -> None:
        self.draft.choose("unlock_mode", mode)
        self.changed.emit()

    def _check_again(self) -> None:
        in_background(self, self.sitting.link.service.reload, lambda _: self._follow_locker())

    def _follow_locker(self) -> None:
        service = self.sitting.link.service
        can_unlock = service.can_unlock
        if can_unlock is False:
            self.modes.choose(UnlockMode.OFF)
            self.limit.say(
                self.tr(
                    "This desktop lets a program lock it, but not unlock it. "
                    "For face unlock, choose another screen locker in the settings."
                )
            )
        elif can_unlock is None:
            self.limit.say(service.status.problem or self.tr("No screen locker was found."))
        for mode, card in self.modes.cards.items():
            card.setEnabled(can_unlock is not False or mode is UnlockMode.OFF)
        self._limited.setVisible(not can_unlock)


class SharingPage(Page):
    def __init__(self, sitting: Sitting) -> None:
        super().__init__(sitting)
        self.set_heading(
            self.tr("When should the camera be on?"), self.tr("Only one program can use a camera at a time.")
        )
        self.ways = Options(
            [
                Option(
                    False,
                    self.tr("Share the camera"),
                    self.tr("It is free for calls while you type, apart from a quick look now and then."),
                    self.tr("Its light comes and goes, and leaving is noticed some seconds later."),
                    recommended=True,
                ),
                Option(
                    True,
                    self.tr("Always watch"),
                    self.tr("Leaving, or someone taking your seat, is noticed at once."),
                    self.tr("Its light stays on, and a call may find it busy on the first try."),
                ),
            ],
            self.draft.settings.always_watch,
        )
        self.ways.chosen.connect(lambda always: self.draft.choose("always_watch", always))
        self.lay_out(self.ways, STRETCH)
