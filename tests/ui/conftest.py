"""The real app round a real guard, with windows that are drawn off screen."""

from pathlib import Path

import pytest
from PySide6.QtCore import QEvent

from bananalock.demo import footage
from bananalock.runtime.options import Options
from bananalock.runtime.service import Service
from bananalock.session.status import State
from bananalock.ui.common import theme
from bananalock.ui.tray.app import TrayApp
from tests.scenarios.rig import webcam  # noqa: F401
from tests.ui.parts import until
from tests.ui.recording_clock import RecordingClock

LONG_ENOUGH_S = 70


@pytest.fixture(scope="session")
def qt(qapp):
    qapp.setQuitOnLastWindowClosed(False)
    theme.follow_desktop(qapp)
    return qapp


@pytest.fixture(scope="session")
def owner_video(tmp_path_factory):
    """He makes the gesture and talks, over and over."""
    once = list(footage.owner(footage.gesture() + footage.talking(2)))
    times = round(LONG_ENOUGH_S * footage.FPS / len(once))
    return footage.write(tmp_path_factory.mktemp("ui") / "owner.mp4", once * times)


@pytest.fixture
def recording_clock(monkeypatch, tmp_path):
    return RecordingClock(monkeypatch, tmp_path)


@pytest.fixture
def start(qt, qtbot, recording_clock):
    """`start(home)` gives the running TrayApp. It has no locker unless `desktop`, and never a real camera."""
    running = []

    def start(home, camera="/dev/video-unplugged", desktop=False, **overrides):
        if isinstance(camera, Path):
            recording_clock.install()
        service = Service(Options(home, overrides, camera), desktop=desktop).start()
        running.append(app := TrayApp(service))
        until(lambda: app.link.status.state is not State.STARTING, "the guard to start")
        return app

    yield start
    for app in running:
        app.close()
        app.link.service.close()
    qt.sendPostedEvents(None, QEvent.Type.DeferredDelete)
