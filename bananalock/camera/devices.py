"""Finding cameras, and finding the same one again. Imports no OpenCV.

An id reads `what@where`. `what` comes from the hardware and never from a name, which a virtual camera can
copy. `where` is the port, and is used only to choose between two identical cameras.
"""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from bananalock.camera import pipewire, v4l2
from bananalock.camera.device import ID_PREFIXES, INFRARED_NAME, VIRTUAL, Device, device_with_id, same_name
from bananalock.camera.frames import CameraMissing

if sys.platform == "win32":
    from bananalock.camera import windows_cameras as system
elif sys.platform == "darwin":
    from bananalock.camera import macos_cameras as system

__all__ = ["Device", "find_device", "list_devices", "plugged_nodes"]

SYSFS = Path("/sys/class/video4linux")
DEV = Path("/dev")
GREY_FORMATS = frozenset({"GREY", "Y10 ", "Y12 ", "Y16 "})
DEPTH_FORMATS = frozenset({"Z16 ", "INZI"})

_probed: dict[Path, tuple[tuple[int, int], list[str]]] = {}


def list_devices(sources: Sequence[pipewire.PipeWireSource] | None = None) -> list[Device]:
    """The cameras, best first: real before virtual, and colour before infrared.

    PipeWire is asked for its `sources` unless they are given.
    """
    if sys.platform == "linux":
        entries = sorted(SYSFS.glob("video*"), key=lambda entry: (len(entry.name), entry.name))
        offered = (source.device for source in (pipewire.sources() if sources is None else sources))
        devices = filter(None, [*map(_device, entries), *offered])
    else:
        devices = system.cameras()
    return sorted(devices, key=lambda device: (device.virtual, device.infrared))


def plugged_nodes() -> dict[Path, object]:
    """Linux's video nodes, each with a stamp that changes when it is plugged in again. Opens nothing."""
    stamps: dict[Path, object] = {}
    for entry in SYSFS.glob("video*"):
        with suppress(OSError):
            # v4l2loopback has a format only while a program feeds it.
            stamps[DEV / entry.name] = _stamp(DEV / entry.name), _attribute(entry, "format")
    return stamps


def find_device(wanted: str, among: Sequence[Device] | None = None) -> Device:
    """The camera with that id, node, number or name; the best one for "". Raises CameraMissing."""
    devices = list_devices() if among is None else among
    if not devices:
        # The raw stages of a MIPI camera are video nodes, and none of them is a camera.
        mipi = " A built-in camera may need PipeWire's libcamera plugin." if plugged_nodes() else ""
        raise CameraMissing(f"No camera was found. Plug one in, or check its privacy switch.{mipi}")
    found = device_with_id(wanted, devices) if wanted else devices[0]
    is_id = wanted.startswith(ID_PREFIXES)
    found = found or next((one for one in devices if _is_at(wanted, one)), None)
    if not found and not is_id:  # a virtual camera may have an id for its name
        found = next((one for one in devices if same_name(wanted, one.name)), None)
    if not found:
        camera = "The chosen camera" if is_id else f"The camera {wanted}"
        connected = ", ".join(f"{device.name} ({device.path})" for device in devices)
        raise CameraMissing(f"{camera} is not connected. Plug it in, or choose from: {connected}.")
    return found


def _is_at(place: str, device: Device) -> bool:
    if sys.platform != "linux":
        return place == device.path
    node = DEV / f"video{place}" if place.isdecimal() else Path(place)
    return node.resolve() == Path(device.path).resolve()


def _device(entry: Path) -> Device | None:
    node = DEV / entry.name
    name = _attribute(entry, "name") or entry.name
    identity = _identity(entry, name)
    infrared = INFRARED_NAME.search(name) is not None
    try:
        # A virtual camera reports formats only while a program feeds it, so they cannot be cached.
        formats = v4l2.capture_formats(node) if identity.startswith(VIRTUAL) else _cached_formats(node)
    except PermissionError:
        # Listed so that opening it can report the error. Index 1 is the camera's metadata node.
        return Device(identity, name, str(node), infrared) if _attribute(entry, "index") == "0" else None
    except OSError:
        return None
    if DEPTH_FORMATS.issuperset(formats):
        return None
    return Device(identity, name, str(node), infrared or GREY_FORMATS.issuperset(formats))


def _cached_formats(node: Path) -> list[str]:
    """Opens each node once per plugging in: an open can wake the camera, and looks like a call starting."""
    plugged = _stamp(node)
    if node not in _probed or _probed[node][0] != plugged:
        _probed[node] = (plugged, v4l2.capture_formats(node))
    return _probed[node][1]


def _stamp(node: Path) -> tuple[int, int]:
    status = node.stat()
    return status.st_ino, status.st_ctime_ns


def _identity(entry: Path, name: str) -> str:
    if not (entry / "device").exists():
        return f"{VIRTUAL}{quote(name, safe='')}@{entry.name}"
    hardware = (entry / "device").resolve()
    # Colour and infrared are separate interfaces of one USB device, or separate streams of one interface.
    stream = _attribute(entry, "index")
    if interface := _attribute(hardware, "bInterfaceNumber"):
        usb = hardware.parent
        parts = [
            "usb",
            *(_attribute(usb, key) for key in ("idVendor", "idProduct", "serial")),
            interface,
            stream,
        ]
        return f"{':'.join(quote(part, safe='') for part in parts)}@{usb.name}"
    model = _attribute(hardware, "modalias") or hardware.name
    return f"builtin:{quote(model, safe=':')}:{stream}@{hardware.name}"


def _attribute(folder: Path, name: str) -> str:
    try:
        return (folder / name).read_text("utf-8", errors="replace").strip()
    except OSError:
        return ""
