"""The settings dialog. A change is stored and applied at once. If it is refused, its control is reset."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QDialog, QFrame, QLayout, QScrollArea, QTabWidget

from bananalock.desktop.detect import builtin_possible
from bananalock.desktop.detect import entries as autostart
from bananalock.errors import UserError
from bananalock.settings.schema import PRESETS, SETTINGS, UnlockMode
from bananalock.ui.common import entries
from bananalock.ui.common.background import defer, in_background
from bananalock.ui.common.choice_words import choice_words, setting_label
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.common.proof import admin_for
from bananalock.ui.common.questions import confirm
from bananalock.ui.common.widgets import (
    MARGIN_PX,
    STRETCH,
    Banner,
    Part,
    button,
    column,
    named,
    panel,
    row,
    scaled_for_font,
)
from bananalock.ui.settings.admin_face import AdminFace
from bananalock.ui.settings.fields import Field, ModeField, field_for
from bananalock.ui.settings.live_check import LiveCheck
from bananalock.ui.settings.networks_field import NetworksField

SIZE_PX = QSize(780, 560)
FIELD_GAP_PX = 18
STORE_AFTER_MS = 250
"""A slider's value is stored once it has stopped moving for this long."""
RECOGNITION = ("match_threshold", "blink_sensitivity", "lip_sensitivity")
LOCKING = ("lock_after", "stranger_after", "battery_only", "trusted_networks")
UNLOCKING = ("unlock_mode", "locker", "sounds", "learn_looks")
CAMERA = ("camera", "always_watch", "onlooker_notice", "keep_awake")
SYSTEM = tuple(key for key in SETTINGS if key not in (*RECOGNITION, *LOCKING, *UNLOCKING, *CAMERA))


class SettingsDialog(QDialog):
    def __init__(self, link: ServiceLink) -> None:
        super().__init__()
        self.setWindowTitle(self.tr("Settings"))
        self._link, self._service = link, link.service
        self._admin = admin_for(link, self)
        self._pending: dict[str, Any] = {}
        self._storing: dict[str, Any] = {}
        self._busy = self._closing = self._restoring = False
        self._store_timer = QTimer(self, interval=STORE_AFTER_MS, singleShot=True)
        self._store_timer.timeout.connect(self._store)
        self.fields: dict[str, Field] = {}
        self.live, self.problem = LiveCheck(link), Banner()
        names = {"strict": self.tr("Strict"), "balanced": self.tr("Balanced"), "relaxed": self.tr("Relaxed")}
        self.presets = {name: button(names[name], partial(self._preset, PRESETS[name])) for name in PRESETS}
        self.entries = entries.EntrySwitches(link.service.options.home)
        self.tabs = named(QTabWidget(), self.tr("Groups of settings"))
        named(self.tabs.tabBar(), self.tabs.accessibleName())
        recognition = self._column(RECOGNITION, row(*self.presets.values()))
        self._add_tab(self.tr("Recognition"), row(self.live, recognition, gap_px=MARGIN_PX))
        defer(self, self._add_other_tabs)  # all at once would take twice as long to appear
        self.restore = button(self.tr("Restore defaults…"), self._ask_to_restore)
        self._close = close = button(self.tr("Close"), self.reject)
        self.setLayout(
            column(self.tabs, self.problem, row(self.restore, STRETCH, close), margin_px=MARGIN_PX)
        )
        for preset in self.presets.values():
            preset.setCheckable(True)
        for push_button in (*self.presets.values(), self.restore, close):
            push_button.setAutoDefault(False)
        for box in self.entries.boxes:
            box.clicked.connect(lambda _, box=box: self._save_entry(box))
        self.resize(scaled_for_font(self, SIZE_PX))
        self.tabs.setFocus()
        self._show_stored()
        self._show_entries()
        self._run(self._service.reload)  # the file may have been edited by hand

    @property
    def all_stored(self) -> bool:
        """Whether every edit has been stored or refused."""
        return not (self._busy or self._pending or self._restoring)

    def reject(self) -> None:
        self.setFocus()  # this commits a text field that is being edited
        self._closing = True
        if self.all_stored:
            super().reject()
        else:
            self._store()

    def _column(self, keys: tuple[str, ...], *first: Part) -> QLayout:
        for key in keys:
            home = self._service.options.home
            self.fields[key] = field = (
                NetworksField(key) if key == "trusted_networks" else field_for(key, home)
            )
            field.edited.connect(self._edited)
        return column(*first, *(self.fields[key] for key in keys), STRETCH, gap_px=FIELD_GAP_PX)

    def _add_other_tabs(self) -> None:
        self._add_tab(self.tr("Locking"), self._column(LOCKING))
        self._add_tab(self.tr("Unlocking"), self._column(UNLOCKING))
        self._add_tab(self.tr("Camera"), self._column(CAMERA))
        admin_face = [AdminFace(self.problem, self._camera_id)] if sys.platform == "linux" else []
        self._add_tab(self.tr("System"), self._column(SYSTEM, self.entries, *admin_face))
        self.setTabOrder(self.fields[SYSTEM[-1]].control, self.restore)
        self.setTabOrder(self.restore, self._close)
        self._show_stored()

    def _camera_id(self) -> str | None:
        return camera.id if (camera := self._service.status.camera) else None

    def _add_tab(self, title: str, layout: QLayout) -> None:
        layout.setContentsMargins(0, FIELD_GAP_PX, 0, 0)
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(content := panel(layout))
        area.setAutoFillBackground(False)
        content.setAutoFillBackground(False)
        self.tabs.addTab(area, title)

    def _preset(self, values: Mapping[str, float]) -> None:
        for key, value in values.items():
            self.fields[key].set_value(value)
            self._edited(key, value)

    @property
    def _shown(self) -> dict[str, Any]:
        return vars(self._service.stored.settings) | self._storing | self._pending

    def _can_prompt(self, locker: str) -> bool:
        if locker == "builtin":
            return builtin_possible()
        return locker == self._service.stored.settings.locker == "auto" and self._service.can_prompt

    def _edited(self, key: str, value: object) -> None:
        wanted: dict[str, Any] = self._shown | {key: value}
        if (
            key not in ("locker", "unlock_mode")
            or wanted["unlock_mode"] != UnlockMode.CHALLENGE
            or self._can_prompt(wanted["locker"])
        ):
            self._change({key: value})
            return
        self._show_stored()
        if key == "locker" and "unlock_mode" not in self._service.options.overrides:
            self._ask_to_end_prompts(wanted["locker"])
        else:
            self.problem.say(self._no_prompts())

    def _no_prompts(self) -> str:
        return self.tr(
            "Face unlock cannot work with “{prompts}” unless “{label}” is set to “{builtin}”."
        ).format(
            prompts=choice_words(UnlockMode.CHALLENGE),
            label=setting_label("locker"),
            builtin=choice_words("builtin"),
        )

    def _ask_to_end_prompts(self, locker: str) -> None:
        consequence = self.tr(
            "Only the built-in lock screen can show random prompts, so “{label}” will change to “{gesture}”."
        )
        confirm(
            self,
            self.tr("Stop using random prompts?"),
            consequence.format(label=setting_label("unlock_mode"), gesture=choice_words(UnlockMode.GESTURE)),
            self.tr("Change both"),
            partial(self._change, {"locker": locker, "unlock_mode": UnlockMode.GESTURE}),
        )

    def _change(self, changes: Mapping[str, object]) -> None:
        self._pending |= changes
        self._show_what_depends()
        self._store_timer.start()

    def _ask_to_restore(self) -> None:
        confirm(
            self,
            self.tr("Restore the defaults?"),
            self.tr("The settings on every tab go back to their defaults. Nobody's face data is deleted."),
            self.tr("Restore defaults"),
            self._restore,
        )

    def _restore(self) -> None:
        self._pending, self._restoring = {}, True
        self._store()

    def _store(self) -> None:
        if self._restoring and not self._busy:
            self._restoring = False
            self._run(self._admin.restore_defaults)
        elif self._pending and not self._busy:
            self._storing, self._pending = self._pending, {}
            self._run(partial(self._admin.configure, self._storing))

    def _run(self, work: Callable[[], None]) -> None:
        """One at a time, so that edits are stored in the order that they were made."""
        self._busy = True
        in_background(self, work, self._on_finished, self._on_finished)

    def _on_finished(self, error: UserError | None) -> None:
        self._busy, self._storing = False, {}
        if error:
            self._pending, self._closing = {}, False
        self._show_stored(error)
        if self._closing:
            self.reject()
        elif not self._store_timer.isActive():
            self._store()

    def _show_stored(self, error: UserError | None = None) -> None:
        stored = self._service.stored
        shown = self._shown
        stuck = shown["unlock_mode"] == UnlockMode.CHALLENGE and not self._can_prompt(shown["locker"])
        self.problem.say(str(error or stored.settings_error or (self._no_prompts() if stuck else "")))
        for key, field in self.fields.items():
            field.set_value(shown[key])
            if key in self._service.options.overrides:
                field.setEnabled(False)
                field.help.setText(
                    self.tr("You cannot change this here, because BananaLock was started with --set for it.")
                )
        for name, preset in self.presets.items():
            preset.setEnabled(all(self.fields[key].isEnabled() for key in PRESETS[name]))
        self._show_what_depends()

    def _show_what_depends(self) -> None:
        shown = self._shown
        if isinstance(mode := self.fields.get("unlock_mode"), ModeField):
            mode.allow_prompts(self._can_prompt(shown["locker"]))
        self.live.set_threshold(shown["match_threshold"])
        for name, preset in self.presets.items():
            preset.setChecked(all(shown[key] == value for key, value in PRESETS[name].items()))

    def _show_entries(self) -> None:
        in_background(self, entries.installed, self.entries.set_checked)

    def _save_entry(self, box: QCheckBox) -> None:
        def failed(error: UserError) -> None:
            self.problem.say(str(error))
            self._show_entries()

        stops_starting, save = (
            box is self.entries.at_login and not box.isChecked(),
            self.entries.save_job(box),
        )
        admin = admin_for(self._link, self)

        def work() -> None:
            if stops_starting and autostart.is_enabled():
                admin.authorise()
            save()

        in_background(self, work, failed=failed)
