"""Finding cameras in a made-up sysfs, with a stand-in for the driver's ioctls."""

import errno
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from bananalock.camera import devices, v4l2
from bananalock.camera.connected import ConnectedCameras
from bananalock.camera.device import same_camera
from bananalock.camera.devices import find_device, list_devices
from bananalock.camera.frames import CameraMissing
from bananalock.camera.pipewire import Monitor
from tests.platforms.fake_windows import Windows

CAPTURE, METADATA, RAW_STAGE = 0x04200001, 0x04A00000, 0x24200001


class Machine:
    def __init__(self, root):
        self.root = root
        self.nodes = {}
        self.opens = 0

    def plug(self, number, port="1-1", model="0825", serial="", interface=0, index=0, **node):
        usb = self.root / "devices" / port
        self.write(usb, idVendor="046d", idProduct=model, **({"serial": serial} if serial else {}))
        self.write(usb / f"{port}:1.{interface}", bInterfaceNumber=f"{interface:02}")
        self.add(number, usb / f"{port}:1.{interface}", index=index, **node)

    def add(self, number, hardware=None, index=0, name="Webcam", formats=("YUYV", "MJPG"), caps=CAPTURE):
        entry = self.root / "class" / f"video{number}"
        self.write(entry, name=name, index=index)
        if hardware:
            (entry / "device").symlink_to(hardware)
        self.write(self.root / "dev", **{entry.name: ""})
        self.nodes[entry.name] = (caps, formats)

    def unplug_all(self):
        for folder in self.root.iterdir():
            shutil.rmtree(folder)

    def write(self, folder, **attributes):
        folder.mkdir(parents=True, exist_ok=True)
        for name, value in attributes.items():
            (folder / name).write_text(f"{value}\n", encoding="utf-8")

    def ioctl(self, descriptor, request, argument):
        assert len(argument) == request >> 16 & 0x3FFF, "a request's number encodes its size"
        caps, formats = self.nodes[Path(f"/proc/self/fd/{descriptor}").readlink().name]
        if request == v4l2.QUERYCAP:
            self.opens += 1
            return bytes(84) + struct.pack("II", 0x80000000 | CAPTURE | METADATA, caps) + bytes(12)
        index = struct.unpack_from("I", argument)[0]
        if index >= len(formats):
            raise OSError(errno.EINVAL, "Invalid argument")
        return argument[:44] + formats[index].encode() + bytes(16)


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    monkeypatch.setattr(devices, "SYSFS", tmp_path / "class")
    monkeypatch.setattr(devices, "DEV", tmp_path / "dev")
    monkeypatch.setattr(v4l2, "_ioctl", machine.ioctl)
    return machine


def listed():
    return [(Path(device.path).name, device.infrared) for device in list_devices()]


def test_only_cameras_are_listed_best_first(machine):
    machine.add(0, name="OBS Virtual Camera")
    machine.plug(1, interface=2, formats=["GREY"])
    machine.plug(2, interface=2, index=1, caps=METADATA)
    machine.plug(3, port="1-2", name="Integrated IR Camera")
    machine.plug(4, port="1-3", formats=["Z16 "])
    machine.plug(5, port="1-4", caps=RAW_STAGE)
    machine.plug(10, port="1-5", name="AIR cam")
    machine.plug(9)
    assert listed() == [
        ("video9", False),
        ("video10", False),
        ("video1", True),
        ("video3", True),
        ("video0", False),
    ]


def test_a_node_is_opened_once(machine):
    machine.plug(0)
    assert list_devices() == list_devices()
    assert machine.opens == 1


def test_a_camera_is_found_by_number_node_or_link(machine, tmp_path):
    machine.plug(0)
    machine.plug(2, port="1-2", model="085e")
    (tmp_path / "by-id").symlink_to(tmp_path / "dev/video2")
    first, second = list_devices()
    assert find_device("") == first
    assert {find_device(str(name)) for name in (2, second.path, second.id, tmp_path / "by-id")} == {second}


@pytest.mark.parametrize("infrared", [{"interface": 2}, {"index": 2}])
def test_colour_and_infrared_are_found_again_on_another_port(machine, infrared):
    machine.plug(0, serial="A@1")
    machine.plug(2, serial="A@1", formats=["GREY"], **infrared)
    colour, grey = list_devices()
    machine.unplug_all()
    machine.plug(4, port="3-2.1", serial="A@1", formats=["GREY"], **infrared)
    machine.plug(6, port="3-2.1", serial="A@1")
    assert Path(find_device(colour.id).path).name == "video6"
    assert Path(find_device(grey.id).path).name == "video4"
    assert not same_camera(colour.id, find_device(grey.id))


def test_a_name_finds_the_real_camera_and_an_id_is_never_shown(machine):
    machine.add(0, name="Desk Camera")
    machine.plug(1, name="Desk camera")
    assert Path(find_device("DESK CAMERA").path).name == "video1"
    with pytest.raises(CameraMissing, match=r"^The chosen camera is not connected"):
        find_device("usb:1:2:SN:00:0@1-2")


def test_asking_often_opens_nothing_until_something_changes(machine):
    cameras = ConnectedCameras(Monitor())
    machine.add(0, name="OBS Virtual Camera", formats=())
    assert cameras.current() == cameras.current() == ()
    assert machine.opens == 1
    machine.nodes["video0"] = (CAPTURE, ["YUYV"])
    machine.write(machine.root / "class/video0", format="YUYV:640x480@30")
    assert len(cameras.current()) == 1
    machine.plug(1)
    assert len(cameras.current()) == 2


def test_nothing_else_passes_for_the_enrolled_camera(machine):
    machine.plug(0, serial="A")
    enrolled = find_device("")
    machine.unplug_all()
    machine.plug(0, serial="A", model="085e")
    machine.plug(1, serial="B", port="1-2")
    machine.add(2, name=enrolled.name)
    machine.add(3, name=enrolled.id)
    assert [same_camera(enrolled.id, device) for device in list_devices()] == [False] * 4
    with pytest.raises(CameraMissing, match=r"not connected.*video0"):
        find_device(enrolled.id)


def test_the_port_tells_twins_apart(machine):
    machine.plug(0)
    machine.plug(2, port="1-2")
    assert [find_device(device.id) for device in list_devices()] == list_devices()


def test_a_camera_that_is_not_usb_is_found_again(machine, tmp_path):
    hardware = tmp_path / "devices/0000:02:00.0"
    machine.write(hardware, modalias="pci:v000014E4d00001570")
    machine.add(0, hardware)
    enrolled = find_device("")
    shutil.rmtree(tmp_path / "class")
    machine.add(1, hardware)
    assert same_camera(enrolled.id, find_device("1"))


def test_a_forbidden_camera_is_listed_under_its_usual_id(machine, monkeypatch):
    def forbid(*_):
        raise PermissionError

    machine.plug(0)
    machine.plug(1, index=1, caps=METADATA)
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", forbid)
        forbidden = list_devices()
    assert forbidden == list_devices() != []


def test_no_camera_is_said_plainly(machine):
    with pytest.raises(CameraMissing, match=r"No camera.*switch\.$"):
        find_device("")
    machine.plug(0, caps=RAW_STAGE)
    with pytest.raises(CameraMissing, match="libcamera"):
        find_device("")


def test_finding_cameras_needs_no_opencv():
    script = "import sys, bananalock.camera.devices; sys.exit('cv2' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_finding_the_cameras_of_windows_needs_no_opencv(tmp_path, monkeypatch):
    """The library that lists them imports OpenCV if it can."""
    (tmp_path / "cv2_enumerate_cameras.py").write_text(
        "try: import cv2\nexcept ModuleNotFoundError: pass\ndef enumerate_cameras(backend): return []"
    )
    (tmp_path / "cv2.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    windows = Windows()
    del windows.modules["cv2_enumerate_cameras"]
    with windows.pretended(), mock.patch.dict(sys.modules):
        sys.modules.pop("cv2", None)
        assert windows.load("camera.devices").list_devices() == []
        assert "cv2" not in sys.modules
