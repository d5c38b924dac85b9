"""Menu and autostart entries, and what packaging/ holds."""

import subprocess
import sys
from pathlib import Path

import pytest

from bananalock.desktop.linux import entries
from bananalock.home import Home
from tests import lab

PACKAGING = Path(__file__).parents[2] / "packaging"


def accepted_by(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=lab.PATIENCE_S)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def script(path, text):
    path.parent.mkdir(parents=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o700)


def test_autostart_is_switched_on_and_off(env):
    path = Path(env["HOME"], ".config/autostart/bananalock.desktop")
    assert not entries.is_enabled()
    entries.set_enabled(True)
    assert entries.is_enabled()
    assert accepted_by("desktop-file-validate", path) == ""
    for _ in range(2):
        entries.set_enabled(False)
    assert not entries.is_enabled()
    assert not path.exists()


@pytest.mark.parametrize("line", [b"Hidden=true", b"X-GNOME-Autostart-enabled=false", b"\xff damaged"])
def test_an_entry_that_the_desktop_ignores_is_not_enabled(env, line):
    entries.set_enabled(True)
    with Path(env["HOME"], ".config/autostart/bananalock.desktop").open("ab") as file:
        file.write(line)
    assert not entries.is_enabled()
    entries.set_enabled(True)
    assert entries.is_enabled()


def test_the_launcher_starts_an_interpreter_in_an_awkward_folder(env, tmp_path, monkeypatch):
    python = tmp_path / """Zoë's "new" $HOME `x` a\\b""" / "python"
    script(python, f'echo "$@" > {tmp_path}/arguments')
    monkeypatch.setattr(sys, "executable", str(python))
    entries.install_launcher()
    path = Path(env["HOME"], ".local/share/applications/bananalock.desktop")
    accepted_by("desktop-file-validate", path)
    accepted_by("gio", "launch", path)
    arguments = tmp_path / "arguments"
    assert lab.wait_until(lambda: arguments.exists() and arguments.read_text()) == "-P -m bananalock\n"
    entries.remove_launcher()
    assert not path.exists()


def test_both_entries_keep_a_chosen_home(env, tmp_path, monkeypatch):
    arguments, home = tmp_path / "arguments", tmp_path / """Zoë's "100%f" $HOME a\\b"""
    script(python := tmp_path / "bin/python", f'printf "%s\\n" "$@" > {arguments}')
    monkeypatch.setattr(sys, "executable", str(python))
    entries.set_enabled(True, Home.at(home))
    entries.install_launcher(Home.at(home))
    at_login, launcher = (
        Path(env["HOME"], f, "bananalock.desktop") for f in (".config/autostart", ".local/share/applications")
    )
    assert at_login.read_bytes() == launcher.read_bytes()
    accepted_by("gio", "launch", at_login)
    given = lab.wait_until(lambda: arguments.exists() and arguments.read_text("utf-8").splitlines())
    assert given == ["-P", "-m", "bananalock", "--home", str(home)]
    entries.set_enabled(True, Home.at(None))
    assert "--home" not in at_login.read_text("utf-8")


def test_a_percent_sign_is_no_field_code():
    assert 'Exec="/100%%f/python"\n' in entries.entry(["/100%f/python"], "icon")


def test_the_packaged_entry_is_valid_and_is_what_its_script_prints():
    assert accepted_by("desktop-file-validate", PACKAGING / "bananalock.desktop") == ""
    printed = accepted_by(sys.executable, PACKAGING / "desktop_entry.py")
    assert printed == (PACKAGING / "bananalock.desktop").read_text()


@pytest.mark.slow
def test_the_appstream_data_is_valid():
    accepted_by("appstreamcli", "validate", "--no-net", *PACKAGING.glob("*.metainfo.xml"))


@pytest.mark.slow
def test_the_user_unit_is_valid(env):
    script(Path(env["HOME"], ".local/bin/bananalock"), "")
    assert accepted_by("systemd-analyze", "--user", "verify", PACKAGING / "bananalock.service") == ""
