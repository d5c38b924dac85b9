"""The only cameras that the service opens: V4L2 devices with hardware behind them."""

import time
from collections.abc import Callable

from bananalock import clock
from bananalock.camera.device import Device
from bananalock.camera.devices import list_devices
from bananalock.camera.frames import CameraBusy, CameraError
from bananalock.camera.live import Interrupted
from bananalock.camera.webcam import Webcam

RETRY_S = 0.1


def real_cameras() -> list[Device]:
    """PipeWire is not asked, and loopback devices are left out: the user can feed both."""
    return [device for device in list_devices(sources=()) if not device.virtual]


def opened(device: Device, wanted: Callable[[], bool], patience_s: float) -> Webcam:
    """The first try makes a running tray app let go. Raises CameraError."""
    deadline = clock.now() + patience_s
    while True:
        try:
            return Webcam(device, wanted)
        except Interrupted:
            raise CameraError(f"{device.name} gave no picture in time. Try again.") from None
        except CameraBusy:
            if clock.now() >= deadline:
                raise
        time.sleep(RETRY_S)
