"""The cameras of macOS, and the permission to use them."""

import sys
from functools import cache
from typing import Any
from urllib.parse import quote

import AVFoundation
import Foundation
import objc

from bananalock.camera.device import VIRTUAL, Device
from bananalock.camera.frames import CameraForbidden

assert sys.platform == "darwin"


BACKEND = 1200
"""cv2.CAP_AVFOUNDATION."""
KINDS = {int.from_bytes(b"usb "): "usb:", int.from_bytes(b"virt"): VIRTUAL}
"""By transport type."""


def cameras() -> list[Device]:
    """Numbered as OpenCV numbers them: the video and the muxed devices together, in order of unique id."""
    with objc.autorelease_pool():
        # The device list is updated only when the run loop runs, and nothing else here runs it.
        Foundation.NSRunLoop.currentRunLoop().runUntilDate_(Foundation.NSDate.date())
        media = (AVFoundation.AVMediaTypeVideo, AVFoundation.AVMediaTypeMuxed)
        found = [one for kind in media for one in AVFoundation.AVCaptureDevice.devicesWithMediaType_(kind)]
        found.sort(key=lambda one: str(one.uniqueID()))
        return [
            Device(_identity(one), str(one.localizedName()), str(n), False) for n, one in enumerate(found)
        ]


def _identity(camera: Any) -> str:
    kind = KINDS.get(camera.transportType(), "builtin:")
    return f"{kind}{quote(str(camera.modelID()), safe='')}@{quote(str(camera.uniqueID()), safe='')}"


def check_allowed() -> None:
    """Raises CameraForbidden. Has macOS ask the user if it never has, and does not wait for the answer."""
    status = AVFoundation.AVCaptureDevice.authorizationStatusForMediaType_(AVFoundation.AVMediaTypeVideo)
    if status == AVFoundation.AVAuthorizationStatusNotDetermined:
        _ask_once()
        raise CameraForbidden("macOS is asking whether BananaLock may use the camera. Choose Allow.")
    if status != AVFoundation.AVAuthorizationStatusAuthorized:
        raise CameraForbidden(
            "macOS does not let BananaLock use the camera. In System Settings, under Privacy & Security "
            "and then Camera, turn on BananaLock, or the terminal that you start it from."
        )


@cache
def _ask_once() -> None:
    ask = AVFoundation.AVCaptureDevice.requestAccessForMediaType_completionHandler_
    ask(AVFoundation.AVMediaTypeVideo, lambda granted: None)


def used_by_others() -> bool:
    """macOS shares a camera among programs, so another program is never the cause of a failure."""
    return False
