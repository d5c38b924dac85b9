"""Cameras go by their names."""

from dataclasses import replace

import pytest

from bananalock.auth.store.file import Store
from bananalock.camera.device import Device
from bananalock.cli.checks import Checks, Remark
from bananalock.cli.main import main
from bananalock.errors import UserError
from bananalock.runtime import known_cameras
from bananalock.runtime.options import Options
from bananalock.settings import file
from bananalock.settings.schema import KeyStorage
from tests.footage_fixtures import owner_person

LAPTOP = Device("usb:1:1::00:0@1-1", "Integrated Camera: Integrated C", "/dev/video0", False)
INFRARED = Device("usb:1:1::02:0@1-1", "Integrated Camera: Integrated C", "/dev/video2", True)
DOCK = Device("usb:2:2:SN2:00:0@1-2", "Dock camera", "/dev/video4", False)


@pytest.fixture
def connected(monkeypatch):
    devices = [LAPTOP, INFRARED]
    monkeypatch.setattr("bananalock.camera.devices.list_devices", lambda: devices)
    return devices


def enrol(home, **cameras_by_name):
    look = owner_person().templates[0]
    people = tuple(
        replace(owner_person(), name=name, templates=tuple(replace(look, camera=one.id) for one in cameras))
        for name, cameras in cameras_by_name.items()
    )
    Store(home, KeyStorage.FILE).update(lambda _: people)
    known_cameras.remember(home, DOCK)


def test_each_camera_is_listed_with_who_is_enrolled_on_it(run, home, connected):
    enrol(home, Alex=[LAPTOP, DOCK], Sam=[DOCK])
    assert [(line["name"], line["id"], line["connected"], line["people"]) for line in run("cameras")[1]] == [
        (LAPTOP.name, LAPTOP.id, True, ["Alex"]),
        (INFRARED.name, INFRARED.id, True, []),
        (DOCK.name, DOCK.id, False, ["Alex", "Sam"]),
    ]
    home.faces.write_bytes(b"damaged")
    status, lines, err = run("cameras")
    assert (status, [line["people"] for line in lines], "Cannot show" in err) == (0, [None, None], True)


def test_people_are_shown_names_and_programs_still_get_ids(run, home, connected, capfd):
    known_cameras.remember(home, DOCK)
    status, lines, err = run("config", "set", "camera", "dock CAMERA")
    assert (status, "not connected" in err) == (0, True)
    assert DOCK.id.startswith(lines[0]["value"])
    enrol(home, Alex=[DOCK])
    for command in (["cameras"], ["people", "list"], ["config", "list"], ["log"]):
        assert main(["--home", str(home.data), *command]) == 0
        out = capfd.readouterr().out
        assert DOCK.name in out and "usb:" not in out, command
    assert run("people", "list")[1][0]["cameras"] == [DOCK.name]


def test_a_name_means_the_colour_camera_and_never_one_of_two(run, home, connected):
    assert run("config", "set", "camera", LAPTOP.name) == (0, [{"key": "camera", "value": LAPTOP.id}], "")
    connected += [DOCK, replace(DOCK, id="usb:2:2:SN3:00:0@1-3")]
    for arguments in (("config", "set", "camera", DOCK.name), ("--camera", DOCK.name, "verify")):
        status, _, err = run(*arguments)
        assert (status, "2 cameras are called" in err) == (2, True)
    assert file.load(home).camera == LAPTOP.id


@pytest.mark.parametrize(
    ("people", "kind", "words"),
    [
        ({"Alex": [DOCK]}, UserError, "on a connected camera. Not connected: Dock camera"),
        ({"Alex": [LAPTOP], "Sam": [DOCK]}, Remark, "1 of 2 people cannot unlock"),
    ],
)
def test_doctor_finds_someone_with_no_connected_camera(home, connected, people, kind, words):
    enrol(home, **people)
    with pytest.raises(UserError, match=words) as found:
        Checks(Options(home)).looks()
    assert found.type is kind


def test_doctor_finds_a_camera_with_no_look(home, connected):
    enrol(home, Alex=[LAPTOP])
    assert Checks(Options(home)).looks() == f"Enrolled on {LAPTOP.name}."
    connected.append(DOCK)
    with pytest.raises(Remark, match="Nobody is enrolled on Dock camera"):
        Checks(Options(home)).looks()
