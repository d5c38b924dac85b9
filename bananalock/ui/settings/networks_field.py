"""The trusted networks, as a list of ticks that also offers the networks now connected."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem

from bananalock.desktop.detect import find_sensors
from bananalock.ui.common.background import in_background
from bananalock.ui.common.widgets import named
from bananalock.ui.settings.fields import Field

LIST_PX = 80
TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class NetworksField(Field):
    def __init__(self, key: str) -> None:
        networks = QListWidget()
        super().__init__(key, networks)
        self.networks = networks
        self._items: dict[str, QListWidgetItem] = {}
        networks.setFixedHeight(LIST_PX)
        networks.itemChanged.connect(self._ticked)
        self.line = named(QLineEdit(), self.tr("Add a network by name"))
        self.line.setPlaceholderText(self.tr("Type the name of a network to add, and press Enter"))
        self.line.returnPressed.connect(self._typed)
        self._lay_out(self._heading(), networks, self.line)
        networks.hide()

    def set_value(self, value: Iterable[str]) -> None:
        trusted = [self._item(name) for name in value]
        with QSignalBlocker(self.networks):
            for item in self._items.values():
                item.setCheckState(TICKED if any(item is each for each in trusted) else UNTICKED)

    def showEvent(self, event: QShowEvent) -> None:
        in_background(self, find_sensors().networks, self._offer)

    def _offer(self, connected: frozenset[str]) -> None:
        for name in sorted(connected):
            self._item(name)
        with QSignalBlocker(self.networks):
            for name, item in self._items.items():
                item.setText(
                    self.tr("{name} (connected now)").format(name=name) if name in connected else name
                )

    def _item(self, name: str) -> QListWidgetItem:
        if name not in self._items:
            item = self._items[name] = QListWidgetItem(name)
            item.setCheckState(UNTICKED)
            self.networks.addItem(item)
            self.networks.show()
        return self._items[name]

    def _ticked(self) -> None:
        self.edited.emit(
            self.key, [name for name, item in self._items.items() if item.checkState() is TICKED]
        )

    def _typed(self) -> None:
        if name := self.line.text().strip():
            self.line.clear()
            self._item(name).setCheckState(TICKED)
