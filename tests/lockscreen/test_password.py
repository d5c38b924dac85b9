"""Real PAM, for a user who exists only in a throw-away namespace."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from bananalock.desktop.detect import password_checker
from bananalock.desktop.protocols import LockState
from tests import lab
from tests.lockscreen.parts import Bystander

PASSWORD = "ripe Banana 7"
UNSHARE = shutil.which("unshare")

slow = pytest.mark.slow


def as_a_user(job, scratch):
    if not UNSHARE or subprocess.run([UNSHARE, "--mount", "/bin/true"], capture_output=True).returncode:
        pytest.skip("making a user in a namespace needs root")
    return [
        UNSHARE,
        "--mount",
        sys.executable,
        Path(__file__).with_name("as_user.py"),
        job,
        scratch,
        PASSWORD,
    ]


@contextmanager
def locked_as_a_user(scratch):
    command = as_a_user("lock", scratch)
    with lab.running(command, os.environ, stdout=subprocess.PIPE, stderr=None, bufsize=0) as app:
        assert [lab.first_line(app) for _ in range(2)] == ["LockerReport.UNLOCKED", "LockerReport.LOCKED"]
        yield app


def enter(env, password):
    lab.xdotool(env, "type", password)
    lab.xdotool(env, "key", "Return")


def until_it_opens(env, bystander):
    """What is typed while PAM is still delaying is dropped."""
    lab.wait_until(lambda: enter(env, PASSWORD) or time.sleep(1) or bystander.exposed(), "it to open")


@slow
def test_only_the_right_password_unlocks_it(desk, closed, tmp_path):
    bystander = closed(Bystander())
    with locked_as_a_user(tmp_path) as app:
        enter(desk, PASSWORD.lower())
        assert lab.first_line(app) == "WrongPassword()"
        assert bystander.shut_out()
        until_it_opens(desk, bystander)
        lab.wait_until(lambda: lab.first_line(app) == "LockerReport.UNLOCKED")


@slow
def test_it_takes_the_password_once_the_app_is_killed_and_the_next_app_hears(desk, closed, watched, tmp_path):
    bystander = closed(Bystander())
    with locked_as_a_user(tmp_path) as app:
        app.kill()
    locker, seen = watched("builtin")
    assert locker.state() is LockState.LOCKED and bystander.shut_out()
    until_it_opens(desk, bystander)
    lab.wait_until(lambda: seen)
    assert seen == [LockState.UNLOCKED]


@slow
@pytest.mark.parametrize("job", ["check", "check-again"])
def test_the_password_is_accepted_while_logins_are_barred_and_when_pam_asks_again(tmp_path, job):
    tries = "\n".join([PASSWORD, f"{PASSWORD}\0 and more", PASSWORD.lower()])
    answers = subprocess.check_output(
        as_a_user(job, tmp_path), input=tries, text=True, timeout=lab.PATIENCE_S
    )
    assert answers.split() == ["True", "False", "False"]


@pytest.mark.parametrize("password", ["", "\0", "a\0b", "\ud800"], ids=ascii)
def test_text_that_cannot_be_a_password_is_refused_without_asking_pam(password, monkeypatch):
    monkeypatch.setattr("pamela.authenticate", lambda *_, **__: pytest.fail("PAM was asked"))
    assert password_checker()(password) is False


def test_there_is_no_checker_without_pam(monkeypatch):
    monkeypatch.delitem(sys.modules, "bananalock.desktop.linux.password", raising=False)
    monkeypatch.delitem(sys.modules, "pamela", raising=False)
    monkeypatch.setattr("ctypes.util.find_library", lambda name: "libnothing.so")
    assert password_checker() is None
