"""Notifications, starting at login, the launcher and the keyring."""

import os
import plistlib
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

TITLE, BODY = '-e "Zoë" $(date) \'; <b>', "a\0b\udcff\nc"
RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"


def test_windows_gets_a_notification_outside_the_script(windows):
    assert windows.detect.notify(TITLE, BODY) and windows.detect.notify("Other", "words")
    (command, options), (second, _) = windows.commands
    assert command == second and '"' not in command[-1]  # which PowerShell's command line would drop
    assert command[0] == r"C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe"
    assert (options["env"]["BANANALOCK_TITLE"], options["env"]["BANANALOCK_BODY"]) == (TITLE, "ab?\nc")
    assert options["creationflags"] == 0x08000000
    app = options["env"]["BANANALOCK_APP"]
    assert windows.registry.key(rf"Software\Classes\AppUserModelId\{app}") == {"DisplayName": "BananaLock"}


def test_macos_gets_a_notification_outside_the_script(macos):
    assert macos.detect.notify(TITLE, BODY)
    [((program, option, script, *texts), _)] = macos.commands
    assert (program, option, texts) == ("/usr/bin/osascript", "-e", ["BananaLock", TITLE, "ab?\nc"])
    assert "Zoë" not in script


def test_a_failed_notification_is_reported(system):
    system.command_status = 1
    assert not system.detect.notify("Title", "Body")


def test_starting_at_login_is_switched_on_and_off(system):
    entries = system.detect.entries
    for wanted in (False, True, True, False):
        entries.set_enabled(wanted)
        assert entries.is_enabled() is wanted


def test_windows_starts_it_without_a_console_and_heeds_task_manager(windows, tmp_path, monkeypatch):
    folder, entries = tmp_path / "My apps", windows.detect.entries
    folder.mkdir()
    (folder / "pythonw.exe").touch()
    monkeypatch.setattr(sys, "executable", str(folder / "python.exe"))
    entries.set_enabled(True)
    assert windows.registry.key(RUN) == {"BananaLock": f'"{folder}/pythonw.exe" -P -m bananalock'}
    windows.registry.key(APPROVED)["BananaLock"] = b"\3" + bytes(11)
    assert not entries.is_enabled()
    entries.set_enabled(True)
    assert entries.is_enabled()
    entries.install_launcher()
    given = windows.commands[0][1]["env"]
    assert (given["BANANALOCK_PROGRAM"], given["BANANALOCK_ARGUMENTS"]) == (
        str(folder / "pythonw.exe"),
        "-P -m bananalock",
    )
    assert given["BANANALOCK_PATH"].endswith("Start Menu/Programs/BananaLock.lnk")


def test_windows_says_why_it_cannot_start_at_login(windows, monkeypatch):
    windows.registry.writable = False
    with pytest.raises(windows.DesktopError, match="Access is denied"):
        windows.detect.entries.set_enabled(True)
    monkeypatch.setattr(sys, "executable", "/deep" * 60 + "/python.exe")
    with pytest.raises(windows.DesktopError, match="too long"):
        windows.detect.entries.set_enabled(True)


def test_macos_starts_a_bundle_that_may_ask_for_the_camera(macos, monkeypatch):
    python, entries = "/Users/Zoë's $apps/python", macos.detect.entries
    monkeypatch.setattr(sys, "executable", python)
    entries.set_enabled(True)
    entries.install_launcher()
    assert entries.has_launcher()
    entries.remove_launcher()
    assert not entries.has_launcher()
    [path] = (Path.home() / "Library/LaunchAgents").iterdir()
    agent = plistlib.loads(path.read_bytes())
    assert agent["RunAtLoad"] and path.name == f"{agent['Label']}.plist"
    contents = Path(agent["ProgramArguments"][-1], "Contents")
    description = plistlib.loads((contents / "Info.plist").read_bytes())
    script = contents / "MacOS" / description["CFBundleExecutable"]
    assert description["NSCameraUsageDescription"] and os.access(script, os.X_OK)
    assert shlex.split(script.read_text("utf-8"), comments=True) == ["exec", python, "-P", "-m", "bananalock"]
    entries.set_enabled(False)
    assert not contents.exists()


def test_windows_keeps_a_chosen_home(windows):
    home, entries = windows.load("home").Home.at(Path("/My faces")), windows.detect.entries
    entries.set_enabled(True, home)
    entries.install_launcher(home)
    arguments = '-P -m bananalock --home "/My faces"'
    assert windows.registry.key(RUN)["BananaLock"].endswith(arguments)
    assert windows.commands[0][1]["env"]["BANANALOCK_ARGUMENTS"] == arguments


def test_macos_keeps_a_chosen_home(macos):
    home, entries = macos.load("home").Home.at(Path("/Zoë's $faces")), macos.detect.entries
    entries.set_enabled(True, home)
    entries.install_launcher(home)
    scripts = [path.read_text("utf-8") for path in Path.home().rglob("MacOS/bananalock")]
    assert [shlex.split(text, comments=True)[-2:] for text in scripts] == [["--home", "/Zoë's $faces"]] * 2


def test_the_key_goes_to_the_systems_own_keyring(system, monkeypatch):
    kept, loaded = {}, []
    backend = SimpleNamespace(
        set_password=lambda service, name, secret: kept.update({name: secret}),
        get_password=lambda service, name: kept.get(name),
    )
    monkeypatch.setattr("keyring.core.load_keyring", lambda name: loaded.append(name) or backend)
    keyring = system.load("auth.store.system_keyring")
    keyring.put("name", "secret")
    assert keyring.get("name") == "secret" and keyring.ask_to_unlock_keyring()
    name, persist = {
        "win32": ("keyring.backends.Windows.WinVaultKeyring", "local machine"),
        "darwin": ("keyring.backends.macOS.Keyring", None),
    }[system.platform]
    assert set(loaded) == {name} and getattr(backend, "persist", None) == persist
