"""Sets up the QApplication: its names, translations, theme and signal handling."""

import gc
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

from PySide6.QtCore import (
    QCoreApplication,
    QLibraryInfo,
    QLocale,
    QMessageLogContext,
    QSocketNotifier,
    QtMsgType,
    QTranslator,
    qInstallMessageHandler,
)
from PySide6.QtWidgets import QApplication

from bananalock.errors import UserError
from bananalock.home import APP_NAME
from bananalock.ui.common import icons, theme

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def create() -> QApplication:
    QApplication.setApplicationName(APP_NAME)
    QApplication.setApplicationDisplayName("BananaLock")
    QApplication.setDesktopFileName(APP_NAME)
    with _fatal_as_one_line():
        qt = QApplication([APP_NAME])
    qt.setQuitOnLastWindowClosed(False)
    qt.setWindowIcon(icons.app_icon())
    load_translations(qt, QLocale(), str(files("bananalock.resources") / "translations"))
    theme.follow_desktop(qt)
    gc.freeze()  # a full collection would spend 30 ms on the modules and freeze the windows
    return qt


def load_translations(qt: QCoreApplication, locale: QLocale, folder: str) -> list[QTranslator]:
    """Qt's own translation is loaded only if ours is, so that no window mixes two languages."""
    loaded = []
    for name, path in (
        (APP_NAME, folder),
        ("qtbase", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)),
    ):
        translator = QTranslator(qt)
        if not translator.load(locale, name, "_", path):
            break
        qt.installTranslator(translator)
        loaded.append(translator)
    return loaded


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """Python runs no handler while Qt waits, so the signal is made to wake Qt through a socket."""
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(lambda: reader.recv(1)[0] in ENDING_SIGNALS and QCoreApplication.exit())
        earlier_socket = signal.set_wakeup_fd(writer.fileno())
        earlier = {number: signal.signal(number, lambda *_: None) for number in ENDING_SIGNALS}
        try:
            yield
        finally:
            notifier.setEnabled(False)
            signal.set_wakeup_fd(earlier_socket)
            for number, handler in earlier.items():
                signal.signal(number, handler)


@contextmanager
def _fatal_as_one_line() -> Iterator[None]:
    """Prints a fatal message and exits. Qt aborts when the handler returns, so raising would not work."""
    messages: list[str] = []

    def collect(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
        messages.append(message.strip().partition("\n")[0])
        if kind is QtMsgType.QtFatalMsg:
            remedy = "Start BananaLock from inside a desktop session."
            print(f"{APP_NAME}: Cannot open a window: {messages[0]}. {remedy}", file=sys.stderr, flush=True)
            os._exit(UserError.exit_status)

    earlier = qInstallMessageHandler(collect)
    try:
        yield
    finally:
        qInstallMessageHandler(earlier)
    for line in messages:
        print(line, file=sys.stderr)
