"""Whether another program is using a camera. It works only on Linux. Imports no OpenCV."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from bananalock.camera import pipewire
from bananalock.camera.devices import plugged_nodes


def streamed_by_other() -> bool:
    """False if it is unknown. Opens no camera, and reads all of /proc unless PipeWire has the answer."""
    if any(source.other_readers for source in _graph().sources()):
        return True
    nodes = {str(node.resolve()) for node in plugged_nodes()}
    return bool(nodes) and any(_streams(pid, nodes) for pid in other_holders(*nodes))


def other_holders(*paths: str | Path) -> set[int]:
    """This user's other processes that have any of `paths` open, streaming or not.

    psutil's `open_files` leaves devices out.
    """
    nodes = {os.path.realpath(path) for path in paths}
    holders = set()
    for pid in set(psutil.pids()) - {os.getpid()}:
        with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:  # gone, or another user's
            for descriptor in descriptors:
                with suppress(OSError):
                    if os.readlink(descriptor.path) in nodes:  # noqa: PTH115 - a Path each is slow
                        holders.add(pid)
    return holders


def _streams(pid: int, nodes: Collection[str]) -> bool:
    """A program that streams has the buffers mapped. Our camera process and PipeWire itself do not count."""
    with suppress(psutil.Error, OSError):
        if psutil.Process(pid).ppid() != os.getpid() and not pipewire.is_service(pid):
            mapped = Path(f"/proc/{pid}/maps").read_bytes()  # `memory_maps` would have every page counted
            return any(os.fsencode(f" {node}\n") in mapped for node in nodes)
    return False


@cache
def _graph() -> pipewire.Monitor:
    return pipewire.Monitor()
