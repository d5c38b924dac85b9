"""The running guard's news, as signals on the interface's thread."""

from PySide6.QtCore import QObject, Signal

from bananalock.runtime.service import LOCKED_STATES, News, Service
from bananalock.session.status import State, Status
from bananalock.ui.common.background import post


class Link(QObject):
    changed = Signal(object)
    """With the new Status."""
    decided = Signal(object)
    """With a Decision."""

    def __init__(self, service: Service, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.service = service
        self.status = Status(State.STARTING)
        self.close = service.subscribe(self._heard)
        post(self, lambda: self.tell(service.status))

    @property
    def locked(self) -> bool:
        return self.status.state in LOCKED_STATES

    def _heard(self, news: News) -> None:
        post(self, lambda: self.tell(news))

    def tell(self, news: News) -> None:
        if not isinstance(news, Status):
            self.decided.emit(news)
        elif news != self.status:
            self.status = news
            self.changed.emit(news)
