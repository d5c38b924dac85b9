from contextlib import ExitStack, closing

import pytest

from bananalock.desktop import background, idleness, locker
from bananalock.desktop.detect import find_locker
from bananalock.desktop.linux import bus, x11
from tests import lab
from tests.desktop.system import running_system


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """Retries come sooner, and deadlines allow for a busy machine."""
    monkeypatch.setattr(background, "RETRY_S", 0.2)
    monkeypatch.setattr(locker, "RETRY_S", 0.2)
    monkeypatch.setattr(bus, "REPLY_TIMEOUT_S", lab.PATIENCE_S / 2)
    monkeypatch.setattr(locker, "CONFIRM_TIMEOUT_S", lab.PATIENCE_S)
    monkeypatch.setattr(idleness, "FIRST_READING_TIMEOUT_S", lab.PATIENCE_S)
    monkeypatch.setattr(x11, "WAKE_TIMEOUT_S", lab.PATIENCE_S)


@pytest.fixture
def impatient(patient, monkeypatch):
    """For a test in which no lock is meant to take effect."""
    monkeypatch.setattr(locker, "CONFIRM_TIMEOUT_S", 0.8)


@pytest.fixture
def closed(add):
    """`closed(thing)` closes the thing before the desktop that it uses goes."""
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def watched(closed):
    """Returns a locker and the list that its reports go to."""

    def watch(choice="auto", *commands):
        found, seen = closed(find_locker(choice, *commands)), []
        found.watch(seen.append)
        return found, seen

    return watch


@pytest.fixture
def system(add, xvfb, monkeypatch):
    """logind with one active session. List it before `watched` and `closed`, so that it outlives them."""
    env = add(lambda env: lab.message_bus_daemon(env, "SYSTEM"))
    with running_system(env) as running:
        env["XDG_SESSION_ID"] = running.session
        monkeypatch.setenv("XDG_SESSION_ID", running.session)
        yield running
