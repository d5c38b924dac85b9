"""The benchmarks' videos: 640x480 at 30 fps with a sensor's noise, as files or as a webcam delivers them."""

import subprocess
import time
from functools import partial

import cv2

from bananalock.auth.enrolment import templates_from
from bananalock.auth.media import samples_in
from bananalock.auth.people import Person
from bananalock.camera.formats import from_jpeg
from bananalock.camera.frames import Frame
from bananalock.camera.recording import Recording
from bananalock.demo import footage
from bananalock.models.preload import load_all
from benchmarks.corpus import MODELS

SECONDS = 60
ENROLLED_S = 10
NOISE = "noise=alls=4:allf=t"
WEBCAM_JPEG = (
    *(cv2.IMWRITE_JPEG_QUALITY, 85),
    *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_422),
)


def encode(path, source, seconds=SECONDS, size="640:480"):
    """As H.264. The source's first 30 s are played forwards and backwards, so that there is no cut."""
    fit = f"fps=30,scale={size}:force_original_aspect_ratio=increase,crop={size}"
    there_and_back = "split[there][back];[back]reverse[reversed];[there][reversed]concat,loop=-1:1800"
    filters = ["-filter_complex", f"{fit},{there_and_back},{NOISE}"]
    output = ["-t", str(seconds), "-an", "-preset", "veryfast", "-pix_fmt", "yuv420p", path]
    subprocess.run(["ffmpeg", "-v", "error", "-t", "30", "-i", source, *filters, *output], check=True)
    return path


def demo_video(folder):
    return footage.write(folder / "demo.mp4", footage.owner(range(4, 100)))


def owner_of(video):
    """Enrolled from the video's first seconds. Also puts the models in use."""
    load_all(MODELS)
    start = encode(video.with_name(f"start-{video.name}"), video, ENROLLED_S)
    return Person("owner", tuple(templates_from(samples_in(start), video.name)))


def to_yuyv(bgr):
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_YUYV)


def from_yuyv(yuyv):
    """What OpenCV's V4L2 backend does with a frame that is retrieved."""
    return cv2.cvtColor(yuyv, cv2.COLOR_YUV2BGR_YUYV)


class AsFile(Recording):
    camera_s = 0.0
    """CPU time spent on what a camera does itself, which is not ours."""


class AsWebcam(AsFile):
    """A frame that is read is converted from the webcam's format. A skipped one costs nothing."""

    def __init__(self, path, pack, unpack):
        super().__init__(path)
        self._pack, self._unpack = pack, unpack

    def skip_to(self, t):
        return self._in_camera(super().skip_to, t)

    def read(self, not_before=0.0):
        if (frame := self._in_camera(super().read, not_before)) is None:
            return None
        return Frame(frame.t, self._unpack(self._in_camera(self._pack, frame.bgr)))

    def _in_camera(self, work, argument):
        before, began = self.camera_s, time.process_time()
        result = work(argument)
        self.camera_s = before + time.process_time() - began
        return result


FORMATS = {
    "YUYV": partial(AsWebcam, pack=to_yuyv, unpack=from_yuyv),
    "MJPEG": partial(AsWebcam, pack=lambda bgr: cv2.imencode(".jpg", bgr, WEBCAM_JPEG)[1], unpack=from_jpeg),
    "H.264": AsFile,
}
