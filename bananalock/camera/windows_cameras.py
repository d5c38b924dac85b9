"""The cameras of Windows, and why one gives no picture."""

import sys
import time
from pathlib import PureWindowsPath
from urllib.parse import quote

from bananalock import clock
from bananalock.camera.device import INFRARED_NAME, VIRTUAL, Device
from bananalock.camera.frames import CameraForbidden
from bananalock.desktop.windows import registry

assert sys.platform == "win32"

BACKEND = 1400
"""cv2.CAP_MSMF. A camera's number is valid only for the backend that listed it."""
CONSENT = rf"{registry.CURRENT_VERSION}\CapabilityAccessManager\ConsentStore\webcam"
"""What the privacy settings show. Undocumented, so it is used only to explain a failure."""
DESKTOP_CONSENT = rf"{CONSENT}\NonPackaged"
SOFTWARE_BUSES = ("swd", "root", "")
FILETIME_PER_S = 10_000_000
FILETIME_AT_1970_S = 11_644_473_600


def cameras() -> list[Device]:
    # Hide OpenCV, which this library would load for three constants. It works without it.
    opencv = sys.modules.setdefault("cv2", None)  # type: ignore[arg-type]
    try:
        from cv2_enumerate_cameras import enumerate_cameras
    finally:
        if opencv is None:
            sys.modules.pop("cv2", None)
    return [
        Device(_identity(one.path or ""), one.name, str(one.index), bool(INFRARED_NAME.search(one.name)))
        for one in enumerate_cameras(BACKEND)
    ]


def _identity(link: str) -> str:
    r"""From the symbolic link, which reads \\?\bus#hardware#instance#{interface}\stream."""
    bus, hardware, instance, interface, *_ = [*link.lower().removeprefix("\\\\?\\").split("#"), "", "", ""]
    what = quote(hardware, safe="&") + ":" + quote(interface.partition("\\")[2], safe="")
    if bus in SOFTWARE_BUSES or not hardware:
        return f"{VIRTUAL}{what}:{quote(instance or bus, safe='&')}"
    return f"{'usb' if bus == 'usb' else 'builtin'}:{what}@{quote(instance, safe='&')}"


def check_allowed() -> None:
    """Raises CameraForbidden. Windows shows no permission prompt for a desktop program."""
    switches = (
        registry.read(CONSENT, "Value", whole_machine=True),
        registry.read(CONSENT, "Value"),
        registry.read(DESKTOP_CONSENT, "Value"),
    )
    if "Deny" in switches:
        raise CameraForbidden(
            "Windows does not let BananaLock use the camera. In Windows Settings, under Privacy and then "
            "Camera, turn on camera access and let desktop apps use it."
        )


def used_by_others() -> bool:
    """Whether another program has begun to use a camera since the machine started, and not finished."""
    booted = (time.time() - clock.now() + FILETIME_AT_1970_S) * FILETIME_PER_S
    for program in (*registry.children(CONSENT), *registry.children(DESKTOP_CONSENT)):
        began, ended = (registry.read(program, f"LastUsedTime{edge}") for edge in ("Start", "Stop"))
        # A camera process of ours that was killed is on record as unfinished too.
        ours = PureWindowsPath(program.replace("#", "\\")).stem.lower().startswith("python")
        if isinstance(began, int) and began > booted and ended == 0 and not ours:
            return True
    return False
