"""The access log, newest first."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import (
    QAbstractTableModel,
    QDateTime,
    QEvent,
    QLocale,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    QTimer,
)
from PySide6.QtWidgets import QCheckBox, QDialog, QTableView

from bananalock.runtime.access_log import AccessLog, Change, Entry
from bananalock.session.events import Act
from bananalock.ui.common import theme
from bananalock.ui.common.background import defer, in_background
from bananalock.ui.common.camera_names import names_by_id
from bananalock.ui.common.choice_words import day_words
from bananalock.ui.common.link import ServiceLink
from bananalock.ui.common.widgets import (
    MARGIN_PX,
    STRETCH,
    Banner,
    Text,
    button,
    column,
    named,
    row,
    scaled_for_font,
)
from bananalock.ui.log import words as log_words

SIZE_PX = QSize(1020, 480)
COLUMN_CHARACTERS = (20, 22, 11)
ROW_LINES = 1.9
WRITTEN_WITHIN_MS = 400
"""A decision is announced before it is in the file."""
WARNING_EVENTS = (
    Act.REFUSE,
    Act.NOT_VERIFIED,
    Act.PASSWORD_ONLY,
    Act.VISITOR,
    Act.WRONG_PASSWORD,
    Change.WEAKER,
)
EVENT_COLUMN = 1

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
DISPLAY, FOREGROUND = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ForegroundRole


class LogModel(QAbstractTableModel):
    """Texts are formatted only for the rows in view."""

    entries: Sequence[Entry] = ()
    camera_names: Mapping[str, str] = {}

    def set_entries(self, entries: Sequence[Entry]) -> None:
        if entries != self.entries:
            self.beginResetModel()
            self.entries = entries
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(COLUMN_CHARACTERS) + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        if role != DISPLAY or orientation is not Qt.Orientation.Horizontal:
            return None
        return (self.tr("When"), self.tr("What"), self.tr("Who"), self.tr("Why"))[section]

    def data(self, index: Index, role: int = DISPLAY) -> object:
        if not index.isValid():
            return None
        entry = self.entries[index.row()]
        if role == DISPLAY:
            return self._words(entry, index.column())
        if role == FOREGROUND and index.column() == EVENT_COLUMN and entry.event in WARNING_EVENTS:
            return theme.colours().bad
        return None

    def _words(self, entry: Entry, column: int) -> str:
        match column:
            case 0:
                time = QDateTime.fromSecsSinceEpoch(int(entry.time)).time()
                return f"{day_words(entry.time)}  {QLocale().toString(time, QLocale.FormatType.ShortFormat)}"
            case 1:
                return log_words.event_words(entry.event)
            case 2:
                return entry.person or ""
        return log_words.reason_words(entry, self.camera_names)


class LogWindow(QDialog):
    def __init__(self, link: ServiceLink) -> None:
        super().__init__()
        self.setWindowTitle(self.tr("Access log"))
        self._home = link.service.options.home
        self._entries: list[Entry] = []
        self.model, self.problem = LogModel(self), Banner()
        self.warnings_only = QCheckBox(self.tr("Show only refusals and warnings"))
        self.warnings_only.toggled.connect(self._show)
        self.table = self._table()
        self._note = Text(tone="quiet", wrap=False)
        footer = row(self._note, STRETCH, button(self.tr("Close"), self.reject))
        self.setLayout(column(self.warnings_only, self.table, self.problem, footer, margin_px=MARGIN_PX))
        self.resize(scaled_for_font(self, SIZE_PX))
        self.table.setFocus()
        self._read_timer = QTimer(self, interval=WRITTEN_WITHIN_MS, singleShot=True)
        self._read_timer.timeout.connect(self._read)
        link.decided.connect(self._read_soon)
        defer(self, self._read)  # once it is shown, so that parsing does not delay the first paint

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.ActivationChange and self.isActiveWindow():
            self._read_soon()  # a change made in another window or by a command is not announced
        super().changeEvent(event)

    def _table(self) -> QTableView:
        table = named(QTableView(), self.windowTitle())
        table.setModel(self.model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setTabKeyNavigation(False)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(round(ROW_LINES * self.fontMetrics().height()))
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeading | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        for section, characters in enumerate(COLUMN_CHARACTERS):
            header.resizeSection(section, characters * self.fontMetrics().horizontalAdvance("0"))
        return table

    def _read_soon(self) -> None:
        self._read_timer.start()

    def _read(self) -> None:
        def read() -> tuple[list[Entry], dict[str, str]]:
            entries = AccessLog(self._home).entries()
            cameras = (camera for entry in entries for camera in log_words.cameras_in(entry))
            return entries, names_by_id(self._home, cameras)

        in_background(self, read, lambda got: self._loaded(*got), lambda error: self.problem.say(str(error)))

    def _loaded(self, entries: list[Entry], camera_names: dict[str, str]) -> None:
        self.model.camera_names = camera_names
        self._entries = entries[::-1]
        self.problem.say("")
        self._show()

    def _show(self) -> None:
        everything = not self.warnings_only.isChecked()
        self.model.set_entries(
            [entry for entry in self._entries if everything or entry.event in WARNING_EVENTS]
        )
        self._note.setText(
            self.tr("No pictures are kept. The oldest entries are deleted when the log is full.")
            if self.model.entries
            else self.tr("There is nothing to show.")
        )
