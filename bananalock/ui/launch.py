"""Starts the tray app and the demo. Qt is imported only once it is known to load."""

import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, closing
from functools import partial

from bananalock.runtime.control import channel, handler
from bananalock.runtime.options import Options
from bananalock.runtime.recovery import Recovery, Restart
from bananalock.runtime.watchdog_client import WatchdogClient
from bananalock.ui.libraries import check_qt


def run_app(options: Options, qt_loaded: Callable[[], None]) -> int:
    from bananalock.runtime.service import Service

    check_qt()
    restart = Restart.take_from_environment()
    with ExitStack() as stack:
        service = stack.enter_context(closing(Service(options)))
        # Before any thread starts: PySide6 walks sys.modules as it loads, and aborts if an import changes it.
        from bananalock.ui.common import application
        from bananalock.ui.common.background import post
        from bananalock.ui.tray.app import TrayApp

        qt = application.create()
        qt_loaded()
        stack.enter_context(application.ending_on_signals())
        # Commands wait for this, so that none is answered before the windows are listening.
        answer: Future[Callable[[channel.Message], channel.Message]] = Future()
        try:
            stack.enter_context(
                closing(channel.Server(options.home, lambda message: answer.result()(message)))
            )
        except channel.AlreadyRunning:
            channel.show_window(options.home)
            return 0
        watchdog = WatchdogClient(Recovery(options, tuple(sys.argv[1:]), restart.crashes))
        service.start(watchdog)
        if restart.must_lock:
            service.lock_after_crash()
        app = stack.enter_context(closing(TrayApp(service)))
        if restart.crashes:
            app.notices.tell_crash()
        app.quit_granted.connect(qt.exit)
        answer.set_result(partial(handler.answer, service, partial(post, app, app.windows.show_main)))
        status = qt.exec()
        watchdog.dismiss()  # only here: an exception on the way is a crash
        return status


def run_demo() -> int:
    check_qt()
    from bananalock.ui.common import application
    from bananalock.ui.demo.window import DemoWindow

    qt = application.create()
    window = DemoWindow()
    window.finished.connect(lambda: qt.exit())
    with application.ending_on_signals():
        window.play()
        window.show()
        try:
            return qt.exec()
        finally:
            window.stop()
