"""Passes calls between the interface's thread and others. Run anything that may block through here."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot
from shiboken6 import isValid

from bananalock.errors import UserError

DEFER_MS = 5

T = TypeVar("T")


class _Dispatcher(QObject):
    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._run, Qt.ConnectionType.QueuedConnection)

    @Slot(object)
    def _run(self, call: Callable[[], None]) -> None:
        call()


_dispatcher = _Dispatcher()
"""It lives on the thread that imports this, which must be the interface's."""


def post(owner: QObject, call: Callable[[], object]) -> None:
    """From any thread: run `call` on the interface's thread, unless `owner` has been deleted by then."""
    with suppress(RuntimeError):  # Python is shutting down, and the dispatcher has been deleted
        _dispatcher.posted.emit(lambda: isValid(owner) and call())


def defer(owner: QObject, call: Callable[[], object]) -> None:
    """Like `post`, from the interface's thread, but pending input, drawing and timers are handled first."""
    QTimer.singleShot(DEFER_MS, owner, call)


def in_background(
    owner: QObject,
    work: Callable[[], T],
    done: Callable[[T], object] = lambda result: None,
    failed: Callable[[UserError], object] = lambda error: None,
) -> None:
    """Run `work` on a thread of its own, then call `done` or `failed` on the interface's thread."""

    def run() -> None:
        try:
            post(owner, partial(done, work()))
        except UserError as error:
            post(owner, partial(failed, error))
        except Exception as error:  # the window must not be left waiting
            logging.getLogger(__name__).exception("A job failed")
            post(owner, partial(failed, UserError(f"Unexpected error: {error!r}. Try again.")))

    threading.Thread(target=run, name="interface-job", daemon=True).start()
