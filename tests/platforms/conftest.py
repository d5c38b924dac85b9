from contextlib import ExitStack, closing

import pytest

from tests.platforms.fake_macos import MacOS
from tests.platforms.fake_windows import Windows

POLL_S = 0.005


def _hurried(kind):
    with kind().pretended() as system:
        system.load("desktop.system_lock").READ_EVERY_S = POLL_S
        system.load("desktop.system_session").READ_EVERY_S = POLL_S
        system.load("desktop.idleness").POLL_EVERY_S = POLL_S
        system.detect = system.load("desktop.detect")
        system.DesktopError = system.load("desktop.protocols").DesktopError
        with ExitStack() as stack:
            system.closed = lambda part: stack.enter_context(closing(part))
            yield system


@pytest.fixture(params=[Windows, MacOS])
def system(request):
    yield from _hurried(request.param)


@pytest.fixture
def windows():
    yield from _hurried(Windows)


@pytest.fixture
def macos():
    yield from _hurried(MacOS)
