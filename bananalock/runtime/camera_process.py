"""The child process that owns the camera and does all the vision. It decides nothing."""

import math
import os
import pickle
import queue
import threading
import traceback
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from bananalock import clock
from bananalock.camera import open_watcher, pipewire
from bananalock.camera.connected import ConnectedCameras
from bananalock.camera.device import PIPEWIRE
from bananalock.camera.devices import Device, find_device
from bananalock.camera.frames import CameraBusy, CameraError, CameraMissing, Source
from bananalock.camera.live import Interrupted, LiveCamera
from bananalock.camera.pipewire_camera import PipeWireCamera
from bananalock.camera.recording import Playback
from bananalock.camera.webcam import Webcam
from bananalock.errors import UserError
from bananalock.models.extra import files
from bananalock.models.extra.loading import load
from bananalock.models.preload import load_all, load_essential
from bananalock.perception.measurements import Attention
from bananalock.runtime.children import start_module
from bananalock.runtime.messages import (
    CameraFree,
    CameraProblem,
    CameraRequest,
    Configuration,
    Configured,
    Opened,
    OpenedByOther,
    Opening,
    Released,
    Report,
)
from bananalock.runtime.preview import Previewer
from bananalock.runtime.recogniser import Recogniser
from bananalock.session.camera_schedule import YIELD_S
from bananalock.session.events import CameraOpened, Connected
from bananalock.settings.schema import DEFAULTS

RETRY_S = 1.0
LIST_EVERY_S = 2.0


class CameraProcess:
    def __init__(self, from_app: BinaryIO, to_app: BinaryIO) -> None:
        self._from_app, self._to_app = from_app, to_app
        self._sending = threading.Lock()
        self._inbox: queue.SimpleQueue[CameraRequest | Configuration] = queue.SimpleQueue()
        self._request = self._newest = CameraRequest()
        """The request in force, and the last one received, which may still be in the inbox."""
        self._configuration = Configuration((), DEFAULTS)
        self._recognisers: dict[str | Path, Recogniser] = {}
        """One for each camera, since each learns where the seat and the scenery are in its picture."""
        self._graph = pipewire.Monitor()
        self._cameras = ConnectedCameras(self._graph)
        self._watcher = open_watcher.OpenWatcher(
            lambda link: start_module(open_watcher.MODULE, stdout=link, own_session=True),
            self._opened_by_other,
        )
        self._connected: tuple[Device, ...] | None = None
        self._listed_at = 0.0
        self._previewer = Previewer()
        self._held = ExitStack()
        self._source: Source | None = None
        self._device: Device | None = None
        self._due = 0.0

    def run(self) -> None:
        """Raises UserError if the models cannot be loaded, and otherwise never returns."""
        threading.Thread(target=self._listen, daemon=True).start()
        load_essential()
        self._list()
        while True:
            timeout = max(0.0, self._due - clock.now()) if self._request.on else None
            try:
                message = self._inbox.get(timeout=timeout)
            except queue.Empty:
                message = None
            if message:
                self._apply(message)
            else:
                self._watch()

    def _listen(self) -> None:
        """Ends the process when it ends. The main thread may be stuck in the camera's driver."""
        try:
            while True:
                self._receive(pickle.load(self._from_app))
        except (EOFError, OSError, pickle.UnpicklingError):  # the app has gone
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(1)

    def _receive(self, message: CameraRequest | CameraFree | Configuration) -> None:
        if isinstance(message, CameraFree):
            self._watcher.opened_at = -math.inf
            return
        if isinstance(message, Configuration):
            with suppress(UserError):  # here, so that watching goes on while they are first converted
                load(files.folder(message.settings.models_dir))
        else:
            self._watcher.set_may_yield(message.may_yield)
            self._newest = message
        self._inbox.put(message)

    def _send(self, report: Report) -> None:
        with self._sending, suppress(OSError):
            pickle.dump(report, self._to_app)
            self._to_app.flush()

    def _apply(self, message: CameraRequest | Configuration) -> None:
        if isinstance(message, Configuration):
            self._send(Configured(load_all(files.folder(message.settings.models_dir))))
            self._configuration = message
            self._recognisers.clear()
            return
        earlier, self._request, self._due = self._request, message, 0.0
        # Nobody else is kept from a recording, and reopening one means decoding it from the start.
        if message.camera != earlier.camera or (not message.on and self._device):
            self._release()
        if not message.on:
            self._send(Released(message.serial))

    def _list(self) -> tuple[Device, ...]:
        devices, self._listed_at = self._cameras.current(), clock.now()
        if devices != self._connected:
            self._connected = devices
            self._send(Connected(devices))
        return devices

    def _recogniser(self) -> Recogniser:
        key = self._device.id if self._device else self._request.camera
        if key not in self._recognisers:
            self._recognisers[key] = Recogniser(self._configuration.people, self._configuration.settings)
        return self._recognisers[key]

    def _release(self) -> None:
        self._held.close()
        self._source = self._device = None
        self._watcher.freed = False

    def _open(self) -> Source:
        camera = self._request.camera
        if isinstance(camera, Path):
            playback = self._held.enter_context(Playback(camera, self._request.playback_started))
            self._send(Opened(playback.started))
            return playback
        self._device = find_device(camera, self._list())
        if not self._wanted():
            raise Interrupted
        self._send(Opening())
        began = clock.now()
        live = self._held.enter_context(self._open_device(self._device))
        shared = isinstance(live, PipeWireCamera) and live.shared
        self._send(CameraOpened(self._device, clock.now() - began, shared))
        return live

    def _open_device(self, device: Device) -> LiveCamera:
        if not device.path.startswith(PIPEWIRE):
            self._watcher.watch(device.path)
            try:
                if self._must_yield():  # a program lists the cameras just before it starts a call
                    raise Interrupted
                return Webcam(device, lambda: self._wanted() and not self._must_yield(), self._watcher.hold)
            except CameraBusy:
                if not any(one.shows(device) and one.other_readers for one in self._graph.sources()):
                    raise
        return PipeWireCamera(device, self._graph, self._wanted)

    def _wanted(self) -> bool:
        return self._newest.on and self._newest.camera == self._request.camera

    def _must_yield(self) -> bool:
        recently = clock.now() < self._watcher.opened_at + YIELD_S
        return self._watcher.freed or (self._newest.may_yield and recently)

    def _opened_by_other(self) -> None:
        if self._device and not isinstance(self._source, PipeWireCamera):
            self._send(OpenedByOther())

    def _give_up(self) -> None:
        """Not a fault: we were told to, another program wants the camera, or the joined call has ended."""
        yields = self._must_yield() and not isinstance(self._source, PipeWireCamera)
        self._release()
        if yields:
            self._send(OpenedByOther())
            self._due = self._watcher.opened_at + YIELD_S if self._newest.may_yield else 0.0

    def _watch(self) -> None:
        request = self._request
        try:
            self._source = self._source or self._open()
            if (frame := self._source.read(self._due)) is None:
                raise CameraError(f"{request.camera} has played to its end.")
        except Interrupted:
            self._give_up()
            return
        except UserError as error:
            if self._device:
                self._release()
            if isinstance(error, CameraMissing):
                self._cameras.forget()
            self._list()
            self._send(CameraProblem(error, request.camera))
            self._due = clock.now() + RETRY_S
            return
        if clock.now() - self._listed_at >= LIST_EVERY_S:
            self._list()
        recogniser = self._recogniser()
        attention = Attention.UNLOCK if request.preview else request.attention
        camera = None if request.any_camera else self._device
        recogniser.set_login_face(request.login_face)
        seen = recogniser.observe(frame, attention, camera, every_face=request.preview)
        self._due = 0.0 if request.preview or not seen else recogniser.next_due
        if seen:
            self._send(seen)
        picture = recogniser.picture if seen else None
        if (
            picture
            and request.thumbnails
            and (thumbnail := self._previewer.thumbnail(picture, recogniser.faces))
        ):
            self._send(thumbnail)
        if seen and picture and request.preview:
            camera_id = self._device.id if self._device else None
            self._send(self._previewer.view(picture, recogniser.faces, seen, camera_id))
