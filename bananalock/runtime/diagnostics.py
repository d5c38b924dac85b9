"""The diagnostic log: what the `bananalock` loggers say, with nothing private in it.

A call's constant text is trusted and its arguments are redacted, so never log an f-string.
"""

import logging
import os
import queue
import sys
import threading
import traceback
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import TracebackType

from bananalock.errors import UserError
from bananalock.home import APP_NAME, Home, exclusive, read_bounded, remove
from bananalock.runtime.options import Options
from bananalock.runtime.redaction import Redactor

ROTATE_AT_BYTES = 512 * 1024
MAX_FILE_BYTES = 16 * ROTATE_AT_BYTES
MAX_WAITING_RECORDS = 5000
LAST_WRITES_WAIT_S = 2.0
APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NONBLOCK", 0)
"""Without O_NONBLOCK, opening a named pipe would wait for a reader."""

log = logging.getLogger(APP_NAME)


@contextmanager
def recording(options: Options, *, verbose: bool) -> Iterator[None]:
    """Log INFO and above meanwhile. `verbose` adds DEBUG, and copies it all to standard error."""
    writer = _Writer(options.home, echo=verbose)
    writer.setFormatter(_Formatter(Redactor(options)))
    with ExitStack() as stack:
        stack.callback(writer.close)
        stack.callback(log.setLevel, log.level)
        stack.callback(setattr, log, "propagate", log.propagate)
        log.propagate = False  # a handler that a library puts on the root logger would not redact
        log.setLevel(logging.DEBUG if verbose else logging.INFO)
        for handler in filter(None, [writer, None if verbose else logging.lastResort]):
            log.addHandler(handler)
            stack.callback(log.removeHandler, handler)
        stack.enter_context(_noting_crashes(writer))
        yield


def recent(home: Home, count: int) -> list[str]:
    """The last lines, oldest first. Raises UserError."""
    content = b"".join(read_bounded(path, MAX_FILE_BYTES) or b"" for path in (_older(home), home.diagnostics))
    return [line.decode(errors="replace") for line in content.splitlines()[-count:]]


def clear(home: Home) -> None:
    """Raises UserError."""
    with exclusive(home.diagnostics):
        remove(_older(home))
        remove(home.diagnostics)


def _older(home: Home) -> Path:
    return home.diagnostics.with_name(f"{home.diagnostics.name}.1")


@contextmanager
def _noting_crashes(writer: logging.Handler) -> Iterator[None]:
    """Python still prints them. Qt reports an exception in a slot through `sys.excepthook`."""
    on_main, on_thread = sys.excepthook, threading.excepthook

    def note(error: BaseException | None) -> None:
        if isinstance(error, Exception) and not isinstance(error, UserError | BrokenPipeError):
            about = type(error), error, error.__traceback__
            writer.handle(log.makeRecord(log.name, logging.ERROR, "", 0, "Uncaught exception", (), about))

    def main_hook(kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
        note(error)
        on_main(kind, error, frames)

    def thread_hook(about: threading.ExceptHookArgs) -> None:
        note(about.exc_value)
        on_thread(about)

    sys.excepthook, threading.excepthook = main_hook, thread_hook
    try:
        yield
    except Exception as error:
        note(error)
        raise
    finally:
        sys.excepthook, threading.excepthook = on_main, on_thread


class _Formatter(logging.Formatter):
    def __init__(self, redactor: Redactor) -> None:
        super().__init__()
        self._redact = redactor.value

    def format(self, record: logging.LogRecord) -> str:
        given = (record.args,) if isinstance(record.args, Mapping) else record.args or ()
        text = record.msg if isinstance(record.msg, str) else str(self._redact(record.msg))
        with suppress(TypeError, ValueError):  # a redacted value may not suit its placeholder
            text = text % tuple(map(self._redact, given)) if given else text
        source = record.name.removeprefix(f"{APP_NAME}.")
        lines = [f"{self.formatTime(record)} {record.process} {record.levelname} {source}: {text}"]
        if record.exc_info and record.exc_info[1]:
            lines += self._traceback(record.exc_info[1])
        return "".join("".join(c if c.isprintable() else " " for c in line) + "\n" for line in lines)

    def _traceback(self, error: BaseException | None) -> Iterator[str]:
        """By module, since a file's path holds the home folder. A foreign message could hold anything."""
        seen: list[BaseException] = []
        while error is not None and error not in seen:
            yield "  Caused by:" if seen else "  Traceback (most recent call last):"
            for frame, line in traceback.walk_tb(error.__traceback__):
                yield f"    {frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}"
            cause = f": {self._redact(error)}" if isinstance(error, UserError | OSError) else ""
            yield f"  {type(error).__name__}{cause}"
            seen.append(error)
            error = error.__cause__ or error.__context__


class _Writer(logging.Handler):
    """Writes on a thread of its own, since the guard must not wait for a disk or a terminal.

    The file is opened for each write, so that any process may rotate or delete it.
    """

    def __init__(self, home: Home, *, echo: bool) -> None:
        super().__init__()
        self._home, self._echo = home, echo
        self._inbox: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="diagnostics", daemon=True)

    def emit(self, record: logging.LogRecord) -> None:
        if self._thread.ident is None:  # not sooner, since the app loads Qt before any thread starts
            self._thread.start()
        if self._inbox.qsize() < MAX_WAITING_RECORDS:
            try:
                self._inbox.put(self.format(record))
            except Exception as error:  # whoever logs must not fail for it
                self._inbox.put(f"A record of {record.name} was lost: {type(error).__name__}\n")

    def close(self) -> None:
        self._inbox.put(None)
        if self._thread.is_alive():
            self._thread.join(LAST_WRITES_WAIT_S)
        super().close()

    def _run(self) -> None:
        unwritten: deque[str] = deque(maxlen=MAX_WAITING_RECORDS)
        while (text := self._inbox.get()) is not None:
            unwritten.append(text)
            self._write(unwritten)
            if self._echo and sys.stderr:
                with suppress(OSError, ValueError):
                    sys.stderr.write(text)
        self._write(unwritten)

    def _write(self, unwritten: deque[str]) -> None:
        """The home folder is not made for the log's sake, so records wait until something else makes it."""
        while unwritten and os.path.isdir(self._home.data):  # noqa: PTH112, as Path's can raise
            with suppress(OSError, UserError):
                self._append(unwritten.popleft().encode())

    def _append(self, content: bytes) -> None:
        if self._is_full():
            with exclusive(self._home.diagnostics):
                if self._is_full():  # or another process has just rotated it
                    self._home.diagnostics.replace(_older(self._home))
        with os.fdopen(os.open(self._home.diagnostics, APPEND, 0o600), "ab", buffering=0) as file:
            file.write(content)

    def _is_full(self) -> bool:
        try:
            return self._home.diagnostics.stat().st_size >= ROTATE_AT_BYTES
        except FileNotFoundError:
            return False
