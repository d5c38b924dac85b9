"""A control for each kind of setting, built from its declaration."""

from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSlider, QWidget

from bananalock.camera.device import Device, device_with_id
from bananalock.home import Home
from bananalock.runtime.camera_names import CameraNames
from bananalock.runtime.known_cameras import UNNAMED
from bananalock.settings.kinds import Choice, Number, Switch
from bananalock.settings.schema import SETTINGS, UnlockMode
from bananalock.ui.common.background import in_background
from bananalock.ui.common.camera_names import camera_choices
from bananalock.ui.common.choice_words import choice_words, setting_help, setting_label
from bananalock.ui.common.widgets import STRETCH, Part, Text, column, emphasised, named, row

CONTROL_PX = 340
DECIMALS = 6
"""More than any step has, and few enough to drop a float's noise."""


class Field(QWidget):
    edited = Signal(str, object)
    """With the key and the value. Only the user's edits, never `set_value`."""

    def __init__(self, key: str, control: QWidget) -> None:
        super().__init__()
        self.key = key
        self.control = named(control, setting_label(key), setting_help(key))
        self.help = Text(setting_help(key), "quiet")

    def set_value(self, value: Any) -> None:
        raise NotImplementedError

    def _heading(self) -> Text:
        return emphasised(Text(setting_label(self.key), wrap=False))

    def _lay_out(self, *parts: Part) -> None:
        self.setLayout(column(*parts, self.help, gap_px=4))

    def _lay_out_beside(self) -> None:
        self.control.setFixedWidth(CONTROL_PX)
        self._lay_out(row(self._heading(), STRETCH, self.control))


class NumberField(Field):
    def __init__(self, key: str, kind: Number) -> None:
        slider = QSlider(Qt.Orientation.Horizontal)
        super().__init__(key, slider)
        self.slider, self._kind, self._shown = slider, kind, Text(wrap=False)
        slider.setMaximum(self._position(kind.high))
        slider.setPageStep(max(1, slider.maximum() // 10))
        slider.valueChanged.connect(self._on_slider_moved)
        self._lay_out(row(self._heading(), STRETCH, self._shown), slider)

    def set_value(self, value: float) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(self._position(value))
        self._show(value)

    def _position(self, value: float) -> int:
        return round((value - self._kind.low) / self._kind.step)

    def _show(self, value: float) -> None:
        decimals = len(self._kind.show(self._kind.step).partition(".")[2])
        self._shown.setText(f"{QLocale().toString(float(value), 'f', decimals)} {self._kind.unit}".strip())

    def _on_slider_moved(self, position: int) -> None:
        value = round(self._kind.low + position * self._kind.step, DECIMALS)
        self._show(value)
        self.edited.emit(self.key, value)


class SwitchField(Field):
    def __init__(self, key: str) -> None:
        box = emphasised(QCheckBox(setting_label(key)))
        super().__init__(key, box)
        self.box = box
        box.clicked.connect(lambda: self.edited.emit(key, box.isChecked()))
        self._lay_out(box)

    def set_value(self, value: bool) -> None:
        self.box.setChecked(value)


class ChoiceField(Field):
    def __init__(self, key: str, choices: dict[str, str]) -> None:
        """`choices` gives the words for each value."""
        box = QComboBox()
        super().__init__(key, box)
        self.box = box
        for value, words in choices.items():
            box.addItem(words, str(value))
        box.activated.connect(lambda: self.edited.emit(key, box.currentData()))
        self._lay_out_beside()

    def set_value(self, value: str) -> None:
        self.box.setCurrentIndex(self.box.findData(str(value)))
        self.help.setText(setting_help(self.key, value))
        self.box.setAccessibleDescription(self.help.text())


class ModeField(ChoiceField):
    def __init__(self, key: str, kind: Choice) -> None:
        super().__init__(key, {choice: choice_words(choice) for choice in kind.choices})

    def allow_prompts(self, allowed: bool) -> None:
        model = self.box.model()
        assert isinstance(model, QStandardItemModel)
        item, words = (
            model.item(self.box.findData(str(UnlockMode.CHALLENGE))),
            choice_words(UnlockMode.CHALLENGE),
        )
        item.setEnabled(allowed)
        item.setText(
            words if allowed else self.tr("{prompts} (built-in lock screen only)").format(prompts=words)
        )


class CameraField(ChoiceField):
    def __init__(self, key: str, home: Home) -> None:
        super().__init__(key, {"": choice_words("auto")})
        self._home = home
        self._value: str | None = None

    def set_value(self, value: str) -> None:
        def look_up() -> tuple[list[Device], str]:
            names = CameraNames(self._home)
            return names.connected, names.name_of(value)

        if value != self._value:
            self._value = value
            in_background(self, look_up, lambda found: self._list(value, *found))
        super().set_value(value)

    def _list(self, value: str, devices: list[Device], name: str) -> None:
        if value != self._value:
            return
        choices = {"": choice_words("auto")} | camera_choices(devices)
        # The setting may name the camera by another port, or by its device.
        same = device_with_id(value, devices) or next((one for one in devices if one.path == value), None)
        if value not in choices and same:
            choices[value] = choices.pop(same.id)
        elif value not in choices:
            choices[value] = name if name == UNNAMED else self.tr("{name} (not connected)").format(name=name)
        self.box.clear()
        for camera_id, words in choices.items():
            self.box.addItem(words, camera_id)
        super().set_value(value)


class LineField(Field):
    def __init__(self, key: str) -> None:
        line = QLineEdit()
        super().__init__(key, line)
        self.line = line
        line.editingFinished.connect(self._finished)
        self._lay_out_beside()

    def set_value(self, value: object) -> None:
        if not self.line.isModified():  # else it is being typed in
            self.line.setText(SETTINGS[self.key].kind.show(value))

    def _finished(self) -> None:
        if self.line.isModified():
            self.line.setModified(False)
            self.edited.emit(self.key, self.line.text())


def field_for(key: str, home: Home) -> Field:
    match SETTINGS[key].kind:
        case Number() as kind:
            return NumberField(key, kind)
        case Switch():
            return SwitchField(key)
        case Choice() as kind if key == "unlock_mode":
            return ModeField(key, kind)
        case Choice(choices):
            return ChoiceField(key, {choice: choice_words(choice) for choice in choices})
    return CameraField(key, home) if key == "camera" else LineField(key)
