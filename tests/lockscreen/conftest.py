import os
import signal
from contextlib import suppress

import pytest

from bananalock.desktop.builtin import locker as builtin
from tests import lab
from tests.desktop.conftest import chained, closed, watched  # noqa: F401
from tests.lockscreen.parts import Bystander, openbox, screens
from tests.scenarios.rig import webcam  # noqa: F401


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """The app's deadlines allow for a busy machine. A test that needs one to pass shortens it."""
    for name in ("LOCK_WITHIN_S", "UNLOCK_WITHIN_S", "CONFIRM_WITHIN_S"):
        monkeypatch.setattr(builtin, name, lab.PATIENCE_S)


@pytest.fixture
def desk(add, xvfb, tmp_path, monkeypatch):
    """An X server with a window manager and no locker. List it first."""
    add(openbox)
    monkeypatch.setenv("PATH", str(tmp_path))  # `xvfb` keeps the full one, for the test's own tools
    yield xvfb
    for number in (signal.SIGSTOP, signal.SIGKILL):  # so that neither replaces the other
        for process in screens():
            with suppress(ProcessLookupError):
                os.kill(process.pid, number)


@pytest.fixture
def bystander(desk, closed):  # noqa: F811
    return closed(Bystander())


@pytest.fixture
def mate(desk, add):
    add(lab.session_bus)
    return add(lab.mate_screensaver)
