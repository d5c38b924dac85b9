"""A model of the Wayland notifications that Debian 12's compositors are too old to have.

It follows ext-idle-notify-v1.xml, and Hyprland's LockNotify.cpp.
"""

import socketserver
import struct
import threading
from contextlib import contextmanager, suppress
from pathlib import Path


class Compositor:
    def __init__(self, idle_version=2):
        self.inhibited = self.busy = self.locked = False
        self.lock_queries = 0
        self._globals = [
            ("wl_seat", 9),
            ("ext_idle_notifier_v1", idle_version),
            ("hyprland_lock_notifier_v1", 1),
        ]

    @contextmanager
    def running(self, env):
        path = str(Path(env["XDG_RUNTIME_DIR"], "wayland-0"))
        with socketserver.ThreadingUnixStreamServer(path, lambda client, *_: self._serve(client)) as server:
            server.daemon_threads = True
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            try:
                yield env | {"WAYLAND_DISPLAY": "wayland-0"}
            finally:
                server.shutdown()

    def _serve(self, client):
        def send(sender, event, body=b""):
            client.sendall(struct.pack("=IHH", sender, event, 8 + len(body)) + body)

        objects = {1: ("wl_display", 1)}
        with suppress(ConnectionError), client.makefile("rb") as requests:
            while header := requests.read(8):
                target, request, size = struct.unpack("=IHH", header)
                words = memoryview(requests.read(size - 8)).cast("I").tolist()
                self._handle(objects, *objects[target], request, words, send)

    def _handle(self, objects, interface, version, request, words, send):
        new = words[-1 if interface == "wl_registry" else 0]
        assert new == len(objects) + 1, "libwayland takes only the next unused id"
        objects[new] = ("other", 1)
        match interface, request:
            case "wl_display", 0:
                send(new, 0, bytes(4))
            case "wl_display", 1:
                objects[new] = ("wl_registry", 1)
                for name, (text, newest) in enumerate(self._globals):
                    layout = f"=II{(len(text) + 4) // 4 * 4}sI"
                    send(new, 0, struct.pack(layout, name, len(text) + 1, text.encode(), newest))
            case "wl_registry", 0:
                assert words[-2] <= self._globals[words[0]][1]
                objects[new] = (self._globals[words[0]][0], words[-2])
            case "ext_idle_notifier_v1", 1 | 2:
                assert request <= version and objects[words[2]][0] == "wl_seat"
                if not (self.busy or (self.inhibited and request == 1)):
                    send(new, 0)
            case "hyprland_lock_notifier_v1", 1:
                self.lock_queries += 1
                if self.locked:
                    send(new, 0)
            case _:
                raise AssertionError(f"{interface} has no request {request}")
