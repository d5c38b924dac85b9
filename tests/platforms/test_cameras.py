"""Camera names, identities and permission."""

import os
import subprocess
import sys
import time
from types import SimpleNamespace

import cv2
import pytest

from bananalock.camera.device import same_camera
from tests.platforms.fake_macos import camera
from tests.platforms.fake_windows import CONSENT

GUID = "{e5323777-f976-4f5b-9b55-b94699c46e44}"


def link(hardware, instance, bus="usb"):
    return rf"\\?\{bus}#{hardware}#{instance}#{GUID}\global"


@pytest.fixture
def opened(monkeypatch):
    """What OpenCV is asked to open, all of which fails."""
    asked = []
    capture = SimpleNamespace(isOpened=lambda: False, release=lambda: None)
    monkeypatch.setattr(cv2, "VideoCapture", lambda *arguments: asked.append(arguments) or capture)
    return asked


def failure(system, wanted=""):
    with pytest.raises(system.load("camera.frames").CameraError) as caught:
        system.load("camera.webcam").Webcam(system.load("camera.devices").find_device(wanted))
    return type(caught.value).__name__


def test_no_camera_is_missing(system):
    assert failure(system) == "CameraMissing"


def test_windows_cameras_are_known_by_hardware_and_not_by_name(windows, opened):
    devices = windows.load("camera.devices")
    windows.cameras = [
        ("Desk camera", link("vcamdevapi", "ab12", bus="swd")),
        ("Integrated IR Camera", link("vid_04f2&pid_b6d0&mi_02", "6&1a&0&0002")),
        ("Desk camera", link("vid_046d&pid_0825&mi_00", "7&2b&0&0000")),
        ("Odd", None),
    ]
    real, infrared, virtual, _ = devices.list_devices()
    assert [one.path for one in (real, infrared, virtual)] == ["2", "1", "0"] and infrared.infrared
    assert real.name == "Desk camera" and not same_camera(real.id, virtual)
    assert devices.find_device("1") == infrared
    windows.cameras = [
        ("Other", link("vid_1&pid_2", "1")),
        ("Moved", link("VID_046D&PID_0825&MI_00", "8&3c")),
    ]
    failure(windows, real.id)
    assert opened == [(1, cv2.CAP_MSMF)]


@pytest.mark.parametrize(("root", "below"), [("HKLM", ""), ("HKCU", ""), ("HKCU", r"\NonPackaged")])
def test_each_of_windows_privacy_switches_is_named(windows, opened, root, below):
    windows.cameras = [("Camera", link("vid_1&pid_2", "1"))]
    assert failure(windows) == "CameraError"
    windows.registry.key(CONSENT + below, root)["Value"] = "Deny"
    assert failure(windows) == "CameraForbidden"


@pytest.mark.parametrize(
    ("program", "ago_s", "ended", "expected"),
    [
        (r"NonPackaged\C:#Apps#Zoom.exe", 0, 0, "CameraBusy"),
        ("MSTeams_8wekyb3d8bbwe", 0, 0, "CameraBusy"),
        (r"NonPackaged\C:#Apps#Zoom.exe", 0, 1, "CameraError"),
        (r"NonPackaged\C:#Apps#Zoom.exe", 1e9, 0, "CameraError"),
        (r"NonPackaged\C:#Python312#pythonw.exe", 0, 0, "CameraError"),
    ],
)
def test_a_call_on_windows_is_busy_and_not_a_fault(windows, opened, program, ago_s, ended, expected):
    windows.cameras = [("Camera", link("vid_1&pid_2", "1"))]
    began = int((time.time() - ago_s) * 1e7) + 116444736000000000
    windows.registry.key(rf"{CONSENT}\{program}").update(LastUsedTimeStart=began, LastUsedTimeStop=ended)
    assert failure(windows) == expected


def test_hardware_transforms_are_off_before_opencv_loads():
    name = "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"
    script = f"""
import os, sys
def audit(event, arguments):
    if event == "import" and arguments[0] == "cv2":
        os._exit(0 if os.environ.get("{name}") == "0" else 1)
sys.addaudithook(audit)
import bananalock.runtime.camera_process
sys.exit(2)
"""
    env = {key: value for key, value in os.environ.items() if key != name}
    subprocess.run([sys.executable, "-c", script], env=env, check=True)


def test_macos_cameras_are_numbered_as_opencv_does(macos, opened):
    macos.cameras["vide"] += [
        camera("FaceTime HD", "EA-7", "FaceTime HD Camera", b"bltn"),
        camera("FaceTime HD", "00-1", "FaceTime HD Camera", b"virt"),
    ]
    macos.cameras["muxx"] += [camera("Camcorder", "0x14", "UVC Camera VendorID_1133", b"usb ")]
    devices = macos.load("camera.devices")
    usb, builtin, virtual = devices.list_devices()
    assert [(one.name, one.path) for one in (usb, builtin)] == [("Camcorder", "1"), ("FaceTime HD", "2")]
    assert not same_camera(builtin.id, virtual)
    assert failure(macos, builtin.id) == "CameraError" and opened == [(2, cv2.CAP_AVFOUNDATION)]


@pytest.mark.parametrize(("status", "asked"), [(0, 1), (1, 0), (2, 0)])
def test_macos_asks_for_the_camera_once(macos, opened, status, asked):
    macos.cameras["vide"].append(camera("FaceTime HD", "EA-7", "FaceTime HD Camera", b"bltn"))
    macos.authorization = status
    assert [failure(macos), failure(macos)] == ["CameraForbidden"] * 2
    assert macos.asked == asked and not opened
