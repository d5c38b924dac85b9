"""The four models, each loaded on first use."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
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
from bananalock.home import APP_NAME
from bananalock.vision.cache import cached
from bananalock.vision.predictor import Predictor, tables

NetworkName = Literal["resnet", "mmod"]
Network = Callable[[Pixels], NDArray[np.float32]]

CACHE_VERSION = 1
"""Raise it when `graphs` or `tables` changes, so that what they made before is not used."""

_FILES = {
    "landmarks": "shape_predictor_68_face_landmarks.dat",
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


def _cache_folder() -> Path:
    return platformdirs.user_cache_path(APP_NAME, appauthor=False)


@cache
def hog() -> Any:
    """dlib takes 0.4 s to unpack its built-in detector, and a millisecond to read it from a file."""
    built_in = cache(dlib.get_frontal_face_detector)

    def saved() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "hog")
            built_in().save(str(path))
            return path.read_bytes()

    with suppress(OSError, RuntimeError):  # no room for even a temporary file
        if isinstance(path := cached(f"hog-{dlib.__version__}", _cache_folder(), saved), Path):
            return dlib.fhog_object_detector(str(path))
    return built_in()


@cache
def shape_predictor() -> Predictor:
    return Predictor(_converted("landmarks", tables))


@cache
def network(name: NetworkName) -> Network:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a second thread costs more CPU than it saves time
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    graph = _converted(name, partial(_graph, name))
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    return lambda rgb: session.run(None, {"rgb": rgb})[0]


def _graph(name: NetworkName, dat: bytes) -> bytes:
    from bananalock.vision import graphs  # `onnx` is slow to import and rarely needed

    graph: bytes = getattr(graphs, name)(dat)
    return graph


def _converted(name: str, convert: Callable[[bytes], bytes]) -> Path | bytes:
    def make() -> bytes:
        path = model_file(_FILES[name])
        try:
            return convert(path.read_bytes())
        except (IndexError, ValueError, TypeError, AssertionError) as error:
            raise UserError(
                f"The model file {path} is damaged. Reinstall face-recognition-models."
            ) from error

    return cached(f"{name}-{CACHE_VERSION}", _cache_folder(), make)


def load_all() -> None:
    """Pay for loading now rather than at the first face, and keep OpenCV to one thread."""
    cv2.setNumThreads(1)
    # In this order, the predictor fills the memory that ONNX Runtime frees after loading.
    network("resnet"), network("mmod"), hog(), shape_predictor()
