"""Starts the tray app and the demo. Qt is imported only once it is known to load."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from functools import partial

from bananalock.runtime.control import channel, handler
from bananalock.runtime.options import Options
from bananalock.ui.libraries import check_qt


def run_app(options: Options) -> int:
    from bananalock.runtime.service import Service

    check_qt()
    # Commands wait for this, so that none is answered before the windows are listening.
    answer: Future[Callable[[channel.Message], channel.Message]] = Future()
    try:
        server = channel.Server(options.home, lambda message: answer.result()(message))
    except channel.AlreadyRunning:
        channel.show_window(options.home)
        return 0
    with closing(server), closing(Service(options)) as service:
        from bananalock.ui.common import application
        from bananalock.ui.common.background import post
        from bananalock.ui.tray.app import TrayApp

        qt = application.create()
        with closing(TrayApp(service)) as app, application.ending_on_signals():
            app.quit_granted.connect(qt.exit)
            answer.set_result(partial(handler.answer, service, partial(post, app, app.windows.show_main)))
            return qt.exec()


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
