"""A camera that is read through PipeWire. OpenCV's wheel cannot, so GStreamer writes the frames to a pipe.

The pipeline stops at the full pipe, and drops the newer frames before it decodes or scales them. So its cost
follows the number of frames that are read, and it never holds up the other readers of the camera.
"""

import math
import select
import subprocess
from collections.abc import Callable

import numpy as np

from bananalock import clock
from bananalock.camera import pipewire
from bananalock.camera.device import Device
from bananalock.camera.formats import HEIGHT_PX, WIDTH_PX
from bananalock.camera.frames import CameraError, CameraMissing, Frame, Pixels
from bananalock.camera.live import ASK_EVERY_S, FRESH_S, Interrupted, LiveCamera

SIZE = f"width={WIDTH_PX},height={HEIGHT_PX}"
PROPERTIES = f"p,node.name={pipewire.OUR_STREAM},node.dont-reconnect=true,node.dont-fallback=true"
STAGES = (
    f"video/x-raw,{SIZE};video/x-raw;image/jpeg",
    "queue leaky=downstream max-size-buffers=1",
    "decodebin",
    # A webcam makes its 4:3 picture by cutting the sides off, so the seat stays where it was learned.
    f"aspectratiocrop aspect-ratio={WIDTH_PX}/{HEIGHT_PX}",
    "videoscale",
    "videoconvert",
    f"video/x-raw,format=BGR,{SIZE}",
    "fdsink sync=false",
)
SLOWEST_FRAME_S = 0.25
REMEDY = "Check that gst-launch-1.0 is installed, with GStreamer's base, good and PipeWire plugins."


class PipeWireCamera(LiveCamera):
    def __init__(
        self, device: Device, graph: pipewire.Monitor, wanted: Callable[[], bool] = lambda: True
    ) -> None:
        """Waits for a steady exposure. Raises CameraError.

        For a V4L2 camera it only joins other readers, and raises Interrupted once they have all gone.
        """
        super().__init__(device, wanted)
        self._graph = graph
        self._read_at = 0.0
        source = self._source()
        self.shared = source.other_readers
        start = f"pipewiresrc target-object={source.serial} always-copy=true stream-properties={PROPERTIES}"
        command = [*pipewire.ENDS_WITH_US, "gst-launch-1.0", "-q", *" ! ".join((start, *STAGES)).split()]
        try:
            null = subprocess.DEVNULL
            self._process = subprocess.Popen(command, 0, stdin=null, stdout=subprocess.PIPE, stderr=null)
        except OSError as error:
            raise CameraError(f"{device.name} cannot be read: {command[0]}: {error.strerror}.") from error
        try:
            self._wait_for_exposure()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._process:
            self._process.kill()

    def _source(self) -> pipewire.PipeWireSource:
        source = next((one for one in self._graph.sources() if one.shows(self.device)), None)
        if source is None:
            raise CameraMissing(f"{self.device.name} is no longer available. Plug it in again.")
        if source.v4l2_path and not source.other_readers:
            raise Interrupted
        return source

    def _next(self, not_before: float = 0.0) -> Frame:
        deadline = self._frame_deadline()
        while True:
            # The frame in the pipe was taken when the one before it was read.
            old = self._streaming and clock.now() - self._read_at > FRESH_S
            bgr = self._receive(deadline)
            # GStreamer took this frame when the last one had been read, and may have stalled since.
            latest = self._read_at + SLOWEST_FRAME_S if self._streaming else math.inf
            self._read_at = clock.now()
            t = min(self._read_at, latest)
            # The session manager, or any program, can link our stream to another source.
            if self._process.pid in self._source().reader_pids and not old and t >= not_before:
                self._streaming = True
                return Frame(t, bgr)

    def _receive(self, deadline: float) -> Pixels:
        assert self._process.stdout
        bgr = np.empty((HEIGHT_PX, WIDTH_PX, 3), np.uint8)
        unfilled = bgr.data.cast("B")
        while unfilled:
            self._check_wanted()
            readable, _, _ = select.select([self._process.stdout], [], [], ASK_EVERY_S)
            count = self._process.stdout.readinto(unfilled) if readable else None  # type: ignore[attr-defined]
            if not count:
                self._source()
            if count == 0 or clock.now() >= deadline:
                raise CameraError(f"{self.device.name} gives no picture through PipeWire. {REMEDY}")
            unfilled = unfilled[count:]
        return bgr
