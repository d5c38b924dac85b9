"""Whether another program is using a camera. It works only on Linux. Imports no OpenCV."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

from bananalock.camera import pipewire
from bananalock.camera.devices import plugged_nodes


def streamed_by_other() -> bool:
    """False if it is unknown. Opens no camera, and reads all of /proc unless PipeWire has the answer."""
    if any(source.other_readers for source in _graph().sources()):
        return True
    nodes = {str(node.resolve()) for node in plugged_nodes()}
    return bool(nodes) and any(_streams(process, nodes) for process in other_holders(*nodes))


def other_holders(*paths: str | Path) -> set[Path]:
    """This user's other processes that have any of `paths` open, streaming or not."""
    nodes = {os.path.realpath(path) for path in paths}
    holders = set()
    for process in Path("/proc").glob("[0-9]*"):
        if process.name != str(os.getpid()):
            with suppress(OSError), os.scandir(process / "fd") as descriptors:  # gone, or another user's
                for descriptor in descriptors:
                    with suppress(OSError):
                        if os.readlink(descriptor.path) in nodes:  # noqa: PTH115 - a Path each is slow
                            holders.add(process)
    return holders


def _streams(process: Path, nodes: Collection[str]) -> bool:
    """A program that streams has the buffers mapped. Our camera process and PipeWire itself do not count."""
    with suppress(OSError):
        ours = f"\nPPid:\t{os.getpid()}\n".encode() in (process / "status").read_bytes()
        if not ours and not pipewire.is_service(process.name):
            mapped = (process / "maps").read_bytes()
            return any(os.fsencode(f" {node}\n") in mapped for node in nodes)
    return False


@cache
def _graph() -> pipewire.Monitor:
    return pipewire.Monitor()
