"""A control for each kind of setting, built from its declaration."""

from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSlider, QWidget

from bananalock.camera.devices import Device, list_devices
from bananalock.settings.kinds import Choice, Number, Switch
from bananalock.settings.schema import SETTINGS
from bananalock.ui.common.background import in_background
from bananalock.ui.common.choice_words import camera_words, choice_words, setting_help, setting_label
from bananalock.ui.common.widgets import STRETCH, Part, Text, column, emphasised, named, row

CONTROL_PX = 280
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


class CameraField(ChoiceField):
    def __init__(self, key: str) -> None:
        super().__init__(key, {"": choice_words("auto")})
        self.help.setText(
            self.tr("Only the camera that someone was enrolled with unlocks. After changing it, add a look.")
        )
        in_background(self, list_devices, self._add_devices)

    def set_value(self, value: str) -> None:
        if self.box.findData(value) < 0:
            self.box.addItem(self.tr("A camera that is not connected"), value)
        super().set_value(value)

    def _add_devices(self, devices: list[Device]) -> None:
        for device in devices:
            if (index := self.box.findData(device.id)) < 0:
                self.box.addItem(camera_words(device), device.id)
            else:
                self.box.setItemText(index, camera_words(device))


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


def field_for(key: str) -> Field:
    match SETTINGS[key].kind:
        case Number() as kind:
            return NumberField(key, kind)
        case Switch():
            return SwitchField(key)
        case Choice(choices):
            return ChoiceField(key, {choice: choice_words(choice) for choice in choices})
    return CameraField(key) if key == "camera" else LineField(key)
