"""The list of cameras, for a process that asks for it every few seconds."""

import sys

from bananalock.camera import pipewire
from bananalock.camera.devices import Device, list_devices, plugged_nodes


class ConnectedCameras:
    def __init__(self, graph: pipewire.Monitor) -> None:
        self._graph = graph
        self._seen: object = None
        self._devices: tuple[Device, ...] = ()

    def current(self) -> tuple[Device, ...]:
        """Best first. On Linux it opens nothing unless a camera has come, gone or changed."""
        sources = self._graph.sources()
        seen = plugged_nodes(), [source.device for source in sources]
        if seen != self._seen or sys.platform != "linux":
            self._seen, self._devices = seen, tuple(list_devices(sources))
        return self._devices

    def forget(self) -> None:
        """Have the nodes that gave no answer asked again."""
        self._seen = None
