"""The list of cameras, for a process that asks for it every few seconds."""

import sys
from pathlib import Path

from bananalock.camera.devices import Device, list_devices, plugged_nodes


class ConnectedCameras:
    def __init__(self) -> None:
        self._nodes: dict[Path, tuple[int, int]] | None = None
        self._devices: tuple[Device, ...] = ()

    def current(self) -> tuple[Device, ...]:
        """Best first. On Linux it opens nothing unless a node has come, gone or changed."""
        nodes = plugged_nodes() if sys.platform == "linux" else None
        if nodes is None or nodes != self._nodes:
            self._nodes, self._devices = nodes, tuple(list_devices())
        return self._devices
