from contextlib import ExitStack

import pytest

from bananalock.settings import file
from tests.desktop.conftest import system  # noqa: F401
from tests.scenarios.rig import running_app, webcam  # noqa: F401

BRISK = {"lock_after": 5, "always_watch": True}


@pytest.fixture
def launch(add, xvfb, enrolled_home):
    """`launch(*arguments)` starts the app. List it last, so that the app ends before its desktop."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(
            running_app(enrolled_home, *arguments, **options)
        )


@pytest.fixture
def start(webcam, enrolled_home, launch):  # noqa: F811
    """Like `launch`, at the model webcam and with settings that keep a test short."""
    file.save(enrolled_home, BRISK)
    return launch


@pytest.fixture
def app(mate_screensaver, start):
    """Guarding MATE, with the owner at the desk."""
    app = start()
    app.ties_the_camera()
    app.is_well()
    return app
