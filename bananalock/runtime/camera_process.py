"""The child process that owns the camera and does all the vision. It decides nothing."""

import os
import queue
import threading
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from bananalock import clock
from bananalock.auth.evidence import Evidence
from bananalock.auth.matching import Gallery
from bananalock.camera.contention import OpenWatcher
from bananalock.camera.devices import Device, find_device
from bananalock.camera.frames import CameraError, Source
from bananalock.camera.recording import Playback
from bananalock.camera.webcam import Webcam
from bananalock.errors import UserError
from bananalock.models.preload import load_all
from bananalock.perception.analyser import FrameAnalyser
from bananalock.perception.measurements import Attention
from bananalock.runtime.messages import (
    CameraProblem,
    CameraRequest,
    Configuration,
    Opened,
    Released,
    Report,
    Wanted,
)
from bananalock.runtime.preview import Previewer
from bananalock.settings.schema import DEFAULTS

RETRY_S = 1.0


class CameraProcess:
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._sending = threading.Lock()
        self._inbox: queue.SimpleQueue[CameraRequest | Configuration] = queue.SimpleQueue()
        self._orders = CameraRequest()
        self._analyser = FrameAnalyser(partial(Evidence, Gallery((), DEFAULTS.match_threshold)), DEFAULTS)
        self._previewer = Previewer()
        self._held = ExitStack()
        self._source: Source | None = None
        self._device: Device | None = None
        self._due = 0.0

    def run(self) -> None:
        """Raises UserError if the models cannot be loaded, and otherwise never returns."""
        threading.Thread(target=self._listen, daemon=True).start()
        load_all()
        while True:
            timeout = max(0.0, self._due - clock.now()) if self._orders.on else None
            try:
                message = self._inbox.get(timeout=timeout)
            except queue.Empty:
                message = None
            if message:
                self._obey(message)
            else:
                self._watch()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._inbox.put(self._pipe.recv())
        os._exit(0)  # the app has gone, and the main thread may be stuck in the camera's driver

    def _send(self, report: Report) -> None:
        with self._sending, suppress(OSError):
            self._pipe.send(report)

    def _obey(self, message: CameraRequest | Configuration) -> None:
        if isinstance(message, Configuration):
            self._analyser = FrameAnalyser(
                partial(Evidence, Gallery(message.people, message.settings.match_threshold)), message.settings
            )
            return
        earlier, self._orders, self._due = self._orders, message, 0.0
        # Nobody else is kept from a recording, and reopening one means decoding it from the start.
        if message.camera != earlier.camera or (not message.on and self._device):
            self._release()
        if not message.on:
            self._send(Released(message.serial))

    def _release(self) -> None:
        self._held.close()
        self._source = self._device = None

    def _open(self) -> Source:
        camera = self._orders.camera
        if isinstance(camera, Path):
            playback = self._held.enter_context(Playback(camera, self._orders.playback_started))
            self._send(Opened(playback.started))
            return playback
        self._device = find_device(camera)
        self._held.callback(OpenWatcher(self._device.path, lambda: self._send(Wanted())).close)
        webcam = self._held.enter_context(Webcam(self._device))
        self._send(Opened(None))
        return webcam

    def _watch(self) -> None:
        orders = self._orders
        try:
            self._source = self._source or self._open()
            if (frame := self._source.read(self._due)) is None:
                raise CameraError(f"{orders.camera} has played to its end.")
        except UserError as error:
            if self._device:
                self._release()
            self._send(CameraProblem(error))
            self._due = clock.now() + RETRY_S
            return
        attention = Attention.UNLOCK if orders.preview else orders.attention
        camera = None if orders.any_camera else self._device
        seen = self._analyser.observe(frame, attention, camera, every_face=orders.preview)
        self._due = 0.0 if orders.preview or not seen else self._analyser.next_due
        if seen:
            self._send(seen)
        picture = self._analyser.picture if seen else None
        if (
            picture
            and orders.glimpses
            and (glimpse := self._previewer.glimpse(picture, self._analyser.faces))
        ):
            self._send(glimpse)
        if seen and picture and orders.preview:
            camera_id = self._device.id if self._device else None
            self._send(self._previewer.view(picture, self._analyser.faces, seen, camera_id))
