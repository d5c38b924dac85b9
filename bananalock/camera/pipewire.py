"""The cameras that PipeWire offers, and who reads them, as `pw-dump` tells it."""

import json
import math
import os
import re
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bananalock import clock
from bananalock.camera.device import PIPEWIRE, VIRTUAL, Device

DUMP = ("pw-dump", "--no-colors")
ENDS_WITH_US = ("setpriv", "--pdeathsig", "KILL")
"""The program after this is killed when the thread that started it ends, however that happens."""
ANSWER_S = 3.0
RESTART_EVERY_S = 5.0
SERVICES = frozenset({"pipewire", "wireplumber", "pipewire-media-"})
"""The programs that offer real cameras, as the kernel shortens their names."""
OUR_STREAM = "bananalock"
LIBCAMERA_USB = re.compile(r"-[0-9a-f]{4}:[0-9a-f]{4}$")
"""libcamera's id for a USB camera ends with its vendor and product."""

Objects = Mapping[int, dict[str, Any]]
"""The `info` of each object, by its id."""


@dataclass(frozen=True)
class PipeWireSource:
    serial: int
    device: Device | None
    """None if V4L2 lists this camera itself."""
    v4l2_path: str | None
    other_readers: bool
    """Another program is reading it."""
    reader_pids: frozenset[int]

    def shows(self, device: Device) -> bool:
        return device == self.device or device.path == self.v4l2_path


def sources() -> list[PipeWireSource]:
    """Best first. There are none without PipeWire or its tools."""
    if _socket_exists():
        with suppress(OSError, ValueError, subprocess.TimeoutExpired):
            dump = subprocess.run(DUMP, capture_output=True, timeout=ANSWER_S, check=False).stdout
            return _sources(_updated({}, dump))
    return []


class Monitor:
    """`sources()` for those who ask often: one `pw-dump` keeps running, and reports each change."""

    def __init__(self) -> None:
        self._sources: list[PipeWireSource] = []
        self._thread: threading.Thread | None = None
        self._started_at = -math.inf

    def sources(self) -> list[PipeWireSource]:
        running = self._thread is not None and self._thread.is_alive()
        if not running and clock.now() - self._started_at >= RESTART_EVERY_S and _socket_exists():
            answered = threading.Event()
            self._started_at = clock.now()
            self._thread = threading.Thread(target=self._follow, args=(answered,), daemon=True)
            self._thread.start()
            answered.wait(ANSWER_S)
        return self._sources

    def _follow(self, answered: threading.Event) -> None:
        command, null = [*ENDS_WITH_US, *DUMP, "--monitor"], subprocess.DEVNULL
        objects: Objects = {}
        lines: list[bytes] = []
        with (
            suppress(OSError),
            subprocess.Popen(command, stdin=null, stdout=subprocess.PIPE, stderr=null) as process,
        ):
            for line in process.stdout or ():
                lines.append(line)
                if line == b"]\n":
                    with suppress(ValueError):
                        objects = _updated(objects, b"".join(lines))
                        self._sources = _sources(objects)
                    lines.clear()
                    answered.set()
        self._sources = []
        answered.set()


def is_service(pid: object) -> bool:
    with suppress(OSError):
        return Path(f"/proc/{pid}/comm").read_text("utf-8", errors="replace").strip() in SERVICES
    return False


def _socket_exists() -> bool:
    folder = os.environ.get("PIPEWIRE_RUNTIME_DIR") or os.environ.get("XDG_RUNTIME_DIR")
    name = os.environ.get("PIPEWIRE_REMOTE", "pipewire-0")
    return sys.platform == "linux" and folder is not None and Path(folder, name).exists()


def _updated(objects: Objects, dump: bytes) -> Objects:
    """A dump is one list of objects or several in a row. An object that has gone has no `info`."""
    result = dict(objects)
    decoder, text = json.JSONDecoder(strict=False), dump.decode(errors="replace")
    while text := text.lstrip():
        changes, end = decoder.raw_decode(text)
        text = text[end:]
        for change in changes:
            if info := change.get("info"):
                result[change["id"]] = info | {"params": None, "props": info.get("props") or {}}
            else:
                result.pop(change["id"], None)
    return result


def _sources(objects: Objects) -> list[PipeWireSource]:
    def props(number: Any) -> dict[str, Any]:
        return objects[number]["props"] if isinstance(number, int) and number in objects else {}

    def pid(node: dict[str, Any]) -> int:
        """The server takes it from the client's socket."""
        return int(props(node.get("client.id")).get("pipewire.sec.pid", 0))

    found = []
    for number in sorted(objects, key=lambda one: props(one).get("api.libcamera.location") == "back"):
        node = props(number)
        # A shared screen is a video source too, with another role.
        if (node.get("media.class"), node.get("media.role")) != ("Video/Source", "Camera"):
            continue
        links = [link for link in objects.values() if link.get("output-node-id") == number]
        readers = [props(link.get("input-node-id")) for link in links]
        # Any program can give its node the properties of a real camera, so they count only from a service.
        real = is_service(pid(node))
        v4l2_path = node.get("api.v4l2.path") if real else None
        found.append(
            PipeWireSource(
                node.get("object.serial", number),
                None if v4l2_path else _device(node, node.get("api.libcamera.path") if real else None),
                v4l2_path,
                any(reader and reader.get("node.name") != OUR_STREAM for reader in readers),
                frozenset(map(pid, readers)),
            )
        )
    return found


def _device(node: dict[str, Any], libcamera_id: object) -> Device | None:
    node_name = str(node.get("node.name", ""))
    if libcamera_id is None:
        identity = f"{VIRTUAL}{PIPEWIRE}{quote(node_name, safe='')}"
    elif LIBCAMERA_USB.search(str(libcamera_id)):
        return None
    else:
        identity = f"{PIPEWIRE}{quote(str(libcamera_id), safe='')}"
    return Device(identity, str(node.get("node.description") or node_name), f"{PIPEWIRE}{node_name}", False)
