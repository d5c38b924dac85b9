"""What `run.py` installs, and when it downloads the extra models."""

import importlib.util
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def offer(tmp_path):
    """A script that records its arguments stands in for `bananalock`."""
    spec = importlib.util.spec_from_file_location("run", Path(__file__).parents[1] / "run.py")
    spec.loader.exec_module(run := importlib.util.module_from_spec(spec))
    run.SCRIPTS, run.MODELS_STAMP, calls = tmp_path, tmp_path / "stamp", tmp_path / "calls"
    calls.touch()
    (tmp_path / "bananalock").write_text(f'#!/bin/sh\necho "$@" >> "{calls}"\nexit 2\n')
    (tmp_path / "bananalock").chmod(0o755)

    def offer(*arguments):
        run.offer_models(list(arguments))
        return calls.read_text().splitlines()

    return offer


def test_once_before_the_app_or_an_enrolment_and_a_failure_stops_nothing(offer, capfd):
    assert offer("--help") == offer("status") == []
    assert offer("--home", "h", "--camera=0", "--set=models_dir=m") == [
        "--home h --set=models_dir=m models install"
    ]
    assert "Continuing without the extra models" in capfd.readouterr().err
    assert len(offer("enroll")) == 1


def test_the_download_can_be_declined(offer, monkeypatch):
    monkeypatch.setenv("BANANALOCK_NO_DOWNLOAD", "1")
    assert offer() == []


def test_the_plugins_for_x11_wayland_and_icons_still_find_their_qt_libraries():
    """`run.py` has deleted the unused parts of Qt from the environment that the tests run in."""
    folder = Path(importlib.util.find_spec("PySide6").origin).parent / "Qt/plugins"
    wanted = ("platforms/*", "platformthemes/*", "wayland-*-client/*", "*/*xdg-shell*", "*/*svg*", "*/*ibus*")
    for pattern in wanted:
        plugins = list(folder.glob(pattern))
        assert plugins, pattern
        needs = subprocess.check_output(["ldd", *plugins], text=True).splitlines()
        assert not [line for line in needs if "libQt6" in line and "not found" in line]
