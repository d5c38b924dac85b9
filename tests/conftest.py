"""Keeps every test away from the real desktop, and offers private parts of one.

The fixtures all yield the same dict, so they combine in any order. They also update `os.environ`, so code
in the test's own process sees the same desktop as a subprocess that is given the dict.
"""

import os
import signal
from contextlib import ExitStack
from unittest import mock

import pytest

from bananalock.models.active import use_extra
from tests import lab

pytest_plugins = ["tests.footage_fixtures"]


def pytest_configure(config):
    """Isolates imports too, and fixtures that outlive a test."""
    # A shell's background job ignores Ctrl+C, and so would every program that a test starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    stack = ExitStack()
    config.add_cleanup(stack.close)
    stack.enter_context(
        mock.patch.dict(os.environ, stack.enter_context(lab.isolated(os.environ)), clear=True)
    )


@pytest.fixture(autouse=True)
def env(tmp_path_factory):
    cache = {"XDG_CACHE_HOME": str(tmp_path_factory.getbasetemp() / "cache")}  # convert the models once
    with lab.isolated(os.environ) as private, mock.patch.dict(os.environ, private | cache, clear=True):
        yield private | cache


@pytest.fixture(autouse=True)
def built_in_models_only():
    """Which models are in use is a setting of the whole process."""
    yield
    use_extra(None)


@pytest.fixture
def add(env):
    """`add(lab.part)` runs that part until the test ends."""
    with ExitStack() as stack:

        def start(part):
            grown = stack.enter_context(part(dict(env)))
            changes = {name: value for name, value in grown.items() if env.get(name) != value}
            env.update(changes)
            os.environ.update(changes)
            return env

        yield start


@pytest.fixture
def xvfb(add):
    return add(lab.xvfb)


@pytest.fixture
def session_bus(add):
    return add(lab.session_bus)


@pytest.fixture
def mate_screensaver(add, xvfb, session_bus):
    return add(lab.mate_screensaver)


@pytest.fixture
def gnome_keyring(add, session_bus):
    """Unlocked until `lab.lock_keyring`."""
    return add(lab.gnome_keyring)


@pytest.fixture
def trayer(add, xvfb):
    return add(lab.trayer)
