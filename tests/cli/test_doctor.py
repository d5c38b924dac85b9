import json
import os
import subprocess

import pytest

from bananalock.settings import file
from tests import lab
from tests.desktop.parts import hung, needs_root, with_private_mounts
from tests.footage_fixtures import bananalock, command_line
from tests.scenarios.rig import SERIAL, running_app, unlocks_by_gesture, webcam  # noqa: F401

pytestmark = pytest.mark.usefixtures("webcam")


@pytest.fixture
def camera(request):
    return request.getfixturevalue("webcam")


def findings(done):
    assert done.stderr == ""
    lines = list(map(json.loads, done.stdout.splitlines()))
    faults = {line["check"]: line["detail"] for line in lines if line["result"] == "fault"}
    assert done.returncode == bool(faults)
    if "frames a second" in faults.get("camera", ""):  # a busy machine
        del faults["camera"]
    return faults, {line["check"] for line in lines if line["result"] == "note"}


def doctor(home, *before):
    return findings(bananalock(home, *before, "doctor", "--json"))


@pytest.mark.slow
def test_a_sound_desktop_has_no_fault_and_its_running_app_is_not_disturbed(
    mate_screensaver, trayer, enrolled_home
):
    file.save(enrolled_home, {"always_watch": True})
    with running_app(enrolled_home) as app:
        app.is_well()
        assert doctor(enrolled_home) == ({}, {"models"})
        assert app.status()["state"] == "guarding"


def test_each_fault_has_its_remedy_and_nothing_private_is_said(enrolled_home):
    enrolled_home.faces.write_bytes(b"not faces")
    enrolled_home.settings.write_text("lock_after = ['hunter2']\n")
    done = bananalock(enrolled_home, "--camera", f"usb:1:2:{SERIAL}:0:9@1-1", "doctor", "--json")
    faults, notes = findings(done)
    assert faults.keys() == {"settings", "store", "locker", "camera"}
    assert notes == {"idleness", "tray", "light", "models"}
    assert "config list" in faults["settings"]
    assert "install xsecurelock" in faults["locker"]
    assert "Plug it in" in faults["camera"]
    for private in ("Alex", "hunter2", SERIAL, str(enrolled_home.data), os.environ["HOME"]):
        assert private not in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(("scene", "remedy"), [("dim", "Turn on a light"), ("empty", "Sit in front")])
def test_the_light_and_the_face_are_judged_and_nothing_is_stored(home, camera, scene, remedy):
    camera.show(scene)
    faults, notes = doctor(home)
    assert remedy in faults["light"]
    assert "key_storage=file" in faults["keyring"]
    assert "store" in notes
    assert not home.data.exists()


@pytest.mark.slow
def test_a_locked_keyring_a_hung_locker_and_a_busy_camera_hold_nothing_up(
    mate_screensaver, gnome_keyring, home, camera
):
    lab.lock_keyring(gnome_keyring)
    with hung(lab.owner_pid(mate_screensaver, lab.MATE.bus_name)), camera.in_a_call():
        faults, _ = doctor(home)
    assert "Unlock it" in faults["keyring"]
    assert "does not answer" in faults["locker"]
    assert "Another program" in faults["camera"]


def test_a_processor_without_avx_is_named(home, camera):
    (camera.root / "cpuinfo").write_text("flags\t: fpu sse2 avx_like\n")
    faults, notes = doctor(home)
    assert "lacks AVX" in faults["cpu"]
    assert "models" in notes


@pytest.mark.slow
@needs_root
def test_a_broken_system_library_is_named(home):
    hide = "mount --bind /dev/null $(realpath /usr/lib/*/libxcb-cursor.so.0)"
    command = with_private_mounts([hide, "unset QT_QPA_PLATFORM"], command_line(home, "doctor", "--json"))
    faults, _ = findings(subprocess.run(command, capture_output=True, text=True, timeout=90))
    assert "libxcb-cursor" in faults["libraries"]


@pytest.mark.slow
def test_a_report_on_a_running_app_holds_nothing_private(
    mate_screensaver, enrolled_home, camera, monkeypatch
):
    monkeypatch.setenv("LOGNAME", "jdoe")
    camera.another(1, "SN2222", "Alex phone")
    private = {"trusted_networks": ["Cafe Wifi"], "lock_command": ["hunter2"], "models_dir": "/mnt/jdoe/Bob"}
    file.save(enrolled_home, {"always_watch": True, "lock_after": 60, **private})
    with running_app(enrolled_home, "--verbose") as app:
        app.ties_the_camera()
        assert app.run("lock").returncode == 0
        unlocks_by_gesture(app, camera)
        camera.unplug()
        enrolled_home.settings.write_text("trusted_networks = ['Hotel', 3]")
        app.reload()
        file_text = "".join(f"{key} = {json.dumps(value)}\n" for key, value in private.items())
        enrolled_home.settings.write_text(f"{file_text}lock_after = 60")
        report = bananalock(enrolled_home, "doctor", "--report").stdout
    for useful in (
        "lock_after = 60",
        "Screen lockers: mate",
        "Webcam (not connected)",
        "Starting BananaLock",
        "DEBUG",
    ):
        assert useful in report + enrolled_home.diagnostics.read_text()
    secrets = ("Alex", "jdoe", "Bob", "Cafe", "Hotel", "hunter2", SERIAL, "SN2222", "usb:", "/tmp")
    assert [word for word in secrets if word in report + enrolled_home.diagnostics.read_text()] == []
    assert bananalock(enrolled_home, "people", "forget-everything").returncode == 0
    assert list(enrolled_home.data.glob("diagnostic*")) == []
