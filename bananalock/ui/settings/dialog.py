"""The settings dialog. A change is stored and applied at once. If it is refused, its control is reset."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QDialog, QFrame, QLayout, QScrollArea, QTabWidget

from bananalock.desktop.detect import entries as autostart
from bananalock.errors import UserError
from bananalock.settings.schema import PRESETS, SETTINGS
from bananalock.ui.common import entries
from bananalock.ui.common.background import defer, in_background
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.common.proof import admin_for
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
from bananalock.ui.settings.fields import Field, field_for
from bananalock.ui.settings.live_check import LiveCheck

SIZE_PX = QSize(780, 560)
FIELD_GAP_PX = 18
STORE_AFTER_MS = 250
"""A slider's value is stored once it has stopped moving for this long."""
RECOGNITION = ("match_threshold", "blink_sensitivity", "lip_sensitivity")
LOCKING = ("lock_after", "stranger_after", "unlock_mode", "learn_looks")
CAMERA = ("camera", "always_watch", "onlooker_notice", "keep_awake")
SYSTEM = tuple(key for key in SETTINGS if key not in (*RECOGNITION, *LOCKING, *CAMERA))


class SettingsDialog(QDialog):
    def __init__(self, link: ServiceLink) -> None:
        super().__init__()
        self.setWindowTitle(self.tr("Settings"))
        self._link, self._service = link, link.service
        self._admin = admin_for(link, self)
        self._pending: dict[str, Any] = {}
        self._busy = self._closing = self._restoring = False
        self._store_timer = QTimer(self, interval=STORE_AFTER_MS, singleShot=True)
        self._store_timer.timeout.connect(self._store)
        self.fields: dict[str, Field] = {}
        self.live, self.problem = LiveCheck(link), Banner()
        names = {"strict": self.tr("Strict"), "balanced": self.tr("Balanced"), "relaxed": self.tr("Relaxed")}
        self.presets = {name: button(names[name], partial(self._preset, PRESETS[name])) for name in PRESETS}
        self.entries = entries.EntrySwitches()
        self.tabs = named(QTabWidget(), self.tr("Groups of settings"))
        named(self.tabs.tabBar(), self.tabs.accessibleName())
        recognition = self._column(RECOGNITION, row(*self.presets.values()))
        self._add_tab(self.tr("Recognition"), row(self.live, recognition, gap_px=MARGIN_PX))
        defer(self, self._add_other_tabs)  # all four at once would take twice as long to appear
        self.restore = button(self.tr("Restore defaults"), self._restore)
        self._close = close = button(self.tr("Close"), self.reject)
        self.setLayout(
            column(self.tabs, self.problem, row(self.restore, STRETCH, close), margin_px=MARGIN_PX)
        )
        for preset in self.presets.values():
            preset.setCheckable(True)
        for push_button in (*self.presets.values(), self.restore, close):
            push_button.setAutoDefault(False)
        for box in (self.entries.at_login, self.entries.in_menu):
            box.clicked.connect(self._save_entries)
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
            self.fields[key] = field = field_for(key)
            field.edited.connect(self._edited)
            if key in self._service.options.overrides:
                field.help.setText(self.tr("This was fixed with --set when BananaLock was started."))
        return column(*first, *(self.fields[key] for key in keys), STRETCH, gap_px=FIELD_GAP_PX)

    def _add_other_tabs(self) -> None:
        self._add_tab(self.tr("Locking"), self._column(LOCKING))
        self._add_tab(self.tr("Camera"), self._column(CAMERA))
        self._add_tab(self.tr("System"), self._column(SYSTEM, self.entries))
        self.setTabOrder(self.fields[SYSTEM[-1]].control, self.restore)
        self.setTabOrder(self.restore, self._close)
        self._show_stored()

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

    def _edited(self, key: str, value: object) -> None:
        self._pending[key] = value
        self._show_strictness()
        self._store_timer.start()

    def _restore(self) -> None:
        self._pending, self._restoring = {}, True
        self._store()

    def _store(self) -> None:
        if self._restoring and not self._busy:
            self._restoring = False
            self._run(self._admin.restore_defaults)
        elif self._pending and not self._busy:
            changes, self._pending = self._pending, {}
            self._run(partial(self._admin.configure, changes))

    def _run(self, work: Callable[[], None]) -> None:
        """One at a time, so that edits are stored in the order that they were made."""
        self._busy = True
        in_background(self, work, self._on_finished, self._on_finished)

    def _on_finished(self, error: UserError | None) -> None:
        self._busy = False
        if error:
            self._pending, self._closing = {}, False
        self._show_stored(error)
        if self._closing:
            self.reject()
        elif not self._store_timer.isActive():
            self._store()

    def _show_stored(self, error: UserError | None = None) -> None:
        stored = self._service.stored
        self.problem.say(str(error or stored.settings_error or ""))
        for key, field in self.fields.items():
            field.setEnabled(key not in self._service.options.overrides)
            if key not in self._pending:
                field.set_value(getattr(stored.settings, key))
        for name, preset in self.presets.items():
            preset.setEnabled(all(self.fields[key].isEnabled() for key in PRESETS[name]))
        self._show_strictness()

    def _show_strictness(self) -> None:
        shown = vars(self._service.stored.settings) | self._pending
        self.live.set_threshold(shown["match_threshold"])
        for name, preset in self.presets.items():
            preset.setChecked(all(shown[key] == value for key, value in PRESETS[name].items()))

    def _show_entries(self) -> None:
        in_background(self, entries.installed, self.entries.set_checked)

    def _save_entries(self) -> None:
        def failed(error: UserError) -> None:
            self.problem.say(str(error))
            self._show_entries()

        at_login, save = self.entries.at_login.isChecked(), self.entries.save_job()
        admin = admin_for(self._link, self)

        def work() -> None:
            if autostart.is_enabled() and not at_login:
                admin.authorise()
            save()

        in_background(self, work, failed=failed)
