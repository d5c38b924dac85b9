import shutil
import sys
from contextlib import ExitStack, closing

import pytest

from bananalock.desktop import announcer, background, commands, idleness, locker
from bananalock.desktop.chain import LockerChain
from bananalock.desktop.detect import find_locker
from bananalock.desktop.linux import bus, daemons, programs, wayland_client, x11
from tests import lab
from tests.desktop.compositor import Compositor
from tests.desktop.system import running_system

HYPRLOCK = f"""#!{sys.executable}
import signal, sys
signal.signal(signal.SIGUSR1, lambda *_: sys.exit())
signal.pause()
"""
"""Exits with status 0 at SIGUSR1, as the real one does after the password and after input in its grace."""


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """Retries come sooner, and deadlines allow for a busy machine."""
    monkeypatch.setattr(background, "RETRY_S", 0.2)
    monkeypatch.setattr(locker, "RETRY_S", 0.2)
    monkeypatch.setattr(bus, "REPLY_TIMEOUT_S", lab.PATIENCE_S / 2)
    for module in (locker, programs, daemons):
        monkeypatch.setattr(module, "CONFIRM_TIMEOUT_S", lab.PATIENCE_S)
    monkeypatch.setattr(announcer, "STALE_AFTER_S", lab.PATIENCE_S)
    monkeypatch.setattr(commands.run, "__defaults__", (None, lab.PATIENCE_S))
    monkeypatch.setattr(wayland_client, "REPLY_TIMEOUT_S", lab.PATIENCE_S)
    monkeypatch.setattr(idleness, "FIRST_READING_TIMEOUT_S", lab.PATIENCE_S)
    monkeypatch.setattr(x11, "WAKE_TIMEOUT_S", lab.PATIENCE_S)


@pytest.fixture
def impatient(patient, monkeypatch):
    """For a test in which no lock is meant to take effect."""
    monkeypatch.setattr(locker, "CONFIRM_TIMEOUT_S", 0.3)
    monkeypatch.setattr(programs, "SETTLE_S", lab.PATIENCE_S)  # a command that is slow to fail has not locked


@pytest.fixture
def short_replies(patient, monkeypatch):
    """For a test that stops a locker just after it locks, when the watcher may be waiting for a reply."""
    monkeypatch.setattr(bus, "REPLY_TIMEOUT_S", 2.0)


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
def chained(closed):
    """Returns a LockerChain and the list that its reports go to."""

    def chain(choice="auto", lock_command=(), unlock_command=()):
        seen = []
        return closed(LockerChain(choice, lock_command, unlock_command, seen.append)), seen

    return chain


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """`installed(*programs)` hides every other program from the code under test."""

    def install(*names):
        folder = tmp_path / "bin"
        folder.mkdir()
        for program in names:
            (folder / program).symlink_to(shutil.which(program))
        monkeypatch.setenv("PATH", str(folder))
        return folder

    return install


@pytest.fixture
def hyprland(add, installed):
    """A model of the compositor, which confirms a lock when told to, and a model of hyprlock."""
    (program := installed() / "hyprlock").write_text(HYPRLOCK)
    program.chmod(0o755)
    add((compositor := Compositor()).running)
    return compositor


@pytest.fixture
def system(add, xvfb, monkeypatch):
    """logind with one active session. List it before `watched` and `closed`, so that it outlives them."""
    env = add(lambda env: lab.message_bus_daemon(env, "SYSTEM"))
    with running_system(env) as running:
        env["XDG_SESSION_ID"] = running.session
        monkeypatch.setenv("XDG_SESSION_ID", running.session)
        yield running
