"""The four models, each loaded on first use."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, Literal

import cv2
import dlib
import numpy as np
import onnxruntime
import platformdirs
from numpy.typing import NDArray

from bananalock.camera.frames import Pixels
from bananalock.errors import UserError
from bananalock.home import APP_NAME, write_private

NetworkName = Literal["resnet", "mmod"]
Network = Callable[[Pixels], NDArray[np.float32]]

GRAPH_VERSION = 1
"""Raise it when `graphs` changes, so that cached graphs are not used."""

_NETWORK_FILES = {
    "resnet": "dlib_face_recognition_resnet_model_v1.dat",
    "mmod": "mmod_human_face_detector.dat",
}


def model_file(name: str) -> Path:
    # Importing face_recognition_models would need pkg_resources, which setuptools has dropped.
    package = distribution("face_recognition_models")
    path = Path(str(package.locate_file(f"face_recognition_models/models/{name}")))
    if not path.is_file():
        raise UserError(f"The model file {path} is missing. Reinstall face-recognition-models.")
    return path


@cache
def hog() -> Any:
    return dlib.get_frontal_face_detector()


@cache
def shape_predictor() -> Any:
    return dlib.shape_predictor(str(model_file("shape_predictor_68_face_landmarks.dat")))


@cache
def network(name: NetworkName) -> Network:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a second thread costs more CPU than it saves time
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    onnxruntime.disable_telemetry_events()
    graph = cached_graph(name, platformdirs.user_cache_path(APP_NAME, appauthor=False))
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    return lambda rgb: session.run(None, {"rgb": rgb})[0]


def cached_graph(name: NetworkName, folder: Path) -> Path | bytes:
    """The ONNX graph: an intact file in `folder`, or else freshly converted and left there for next time.

    A file's name carries its checksum, since damaged weights would still load and give wrong answers.
    """

    def path_for(graph: bytes) -> Path:
        return folder / f"{name}-{GRAPH_VERSION}-{zlib.crc32(graph):08x}.onnx"

    for path in folder.glob(f"{name}-{GRAPH_VERSION}-*.onnx"):
        with suppress(OSError):
            if path == path_for(path.read_bytes()):
                return path
            path.unlink()

    from bananalock.vision import graphs  # `onnx` is slow to import and rarely needed

    graph: bytes = getattr(graphs, name)(model_file(_NETWORK_FILES[name]).read_bytes())
    with suppress(UserError):  # a full disk only makes the next start slower
        write_private(path_for(graph), graph)
    return graph


def load_all() -> None:
    """Pay for loading now rather than at the first face, and keep OpenCV to one thread."""
    cv2.setNumThreads(1)
    hog(), shape_predictor(), network("resnet"), network("mmod")
