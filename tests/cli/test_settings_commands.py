"""`config`, `autostart`, and the questions before something is deleted."""

import io
import os
from pathlib import Path

import pytest

from bananalock.errors import Refused
from bananalock.settings import file


@pytest.fixture
def typing(monkeypatch):
    """`typing(text)` puts the command in a terminal, where that is typed."""

    def typing(text):
        terminal = io.StringIO(text)
        terminal.isatty = lambda: True
        monkeypatch.setattr("sys.stdin", terminal)

    return typing


def test_resetting_one_setting_keeps_the_others_and_the_comments(run, enrolled_home):
    enrolled_home.settings.write_text("# mine\nlock_after = 30  # slow\nstranger_after = 3\n")
    assert run("config", "reset", "lock_after") == (0, [{"key": "lock_after", "value": 8}], "")
    assert enrolled_home.settings.read_text() == "# mine\nlock_after = 8  # slow\nstranger_after = 3\n"


def test_a_reset_that_weakens_needs_proof(run, enrolled_home, monkeypatch):
    def nobody_there(*_):
        raise Refused("The owner was not seen.")

    monkeypatch.setattr("bananalock.cli.app_client.with_camera", nobody_there)
    file.save(enrolled_home, {"lock_after": 5})
    status, _, err = run("config", "reset", "lock_after")
    assert (status, "confirm that it is you" in err, file.load(enrolled_home).lock_after) == (1, True, 5)


@pytest.mark.parametrize("command", [("config", "reset"), ("people", "forget-everything")])
@pytest.mark.parametrize(
    ("typed", "flags", "done"),
    [("\n", (), False), ("", (), False), ("y\n", (), True), ("", ("--yes",), True), (None, (), True)],
)
def test_only_a_terminal_is_asked_to_confirm(run, enrolled_home, typing, command, typed, flags, done):
    file.save(enrolled_home, {"lock_after": 30})
    if typed is not None:
        typing(typed)
    status, _, err = run(*command, *flags)
    untouched = enrolled_home.faces.exists() and file.load(enrolled_home).lock_after == 30
    assert (status, untouched) == (int(not done), not done)
    assert ("[y/N]" in err) == (typed is not None and not flags)


def test_prompts_with_a_locker_that_cannot_show_them_bring_a_warning(run):
    assert run("config", "set", "locker", "i3lock")[2] == ""
    status, _, err = run("config", "set", "unlock_mode", "challenge")
    assert (status, "Face unlock will not work" in err) == (0, True)
    assert run("config", "set", "locker", "builtin")[2] == ""
    assert "Face unlock will not work" in run("config", "reset", "locker")[2]


def test_the_start_at_login_keeps_the_home(run, home):
    entry = Path(os.environ["HOME"], ".config/autostart/bananalock.desktop")
    assert run("autostart")[1] == run("autostart", "status")[1] == [{"enabled": False}]
    assert run("autostart", "on") == (0, [{"enabled": True}], "")
    assert f"--home {home.data}" in entry.read_text()
    assert run("autostart", "off") == (0, [{"enabled": False}], "")
    assert not entry.exists() and not home.data.exists()
