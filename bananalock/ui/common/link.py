"""Emits the guard's status changes and decisions as signals on the interface's thread."""

from PySide6.QtCore import QObject, Signal

from bananalock.runtime.service import Service, Update
from bananalock.session.status import LOCKED_STATES, State, Status
from bananalock.ui.common.background import post


class ServiceLink(QObject):
    changed = Signal(object)
    """With the new Status."""
    decided = Signal(object)
    """With a Decision."""

    def __init__(self, service: Service, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.service = service
        self.status = Status(State.STARTING)
        self.close = service.subscribe(self._on_update)
        post(self, lambda: self.emit_update(service.status))

    @property
    def locked(self) -> bool:
        return self.status.state in LOCKED_STATES

    def _on_update(self, update: Update) -> None:
        post(self, lambda: self.emit_update(update))

    def emit_update(self, update: Update) -> None:
        if not isinstance(update, Status):
            self.decided.emit(update)
        elif update != self.status:
            self.status = update
            self.changed.emit(update)
