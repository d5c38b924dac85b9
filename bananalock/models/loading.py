"""Reads the installed model files, converts them once, and runs networks on ONNX Runtime."""

import subprocess
import sys
import threading
from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from bananalock.errors import UserError
from bananalock.models.cache import cached, has

Network = Callable[[NDArray[Any]], list[NDArray[Any]]]
"""Takes a network's one input and returns its outputs."""

FILES = {
    "landmarks": "shape_predictor_68_face_landmarks.dat",
    "mmod": "mmod_human_face_detector.dat",
    "resnet": "dlib_face_recognition_resnet_model_v1.dat",
}
CACHE_VERSION = 1
"""Raise it when a conversion changes, so that its earlier results are not used."""
CONVERT_TIMEOUT_S = 120.0

_converting = threading.Lock()


def model_file(name: str) -> Path:
    # Importing face_recognition_models would need pkg_resources, which setuptools has dropped.
    package = distribution("face_recognition_models")
    path = Path(str(package.locate_file(f"face_recognition_models/models/{name}")))
    if not path.is_file():
        raise UserError(f"The model file {path} is missing. Reinstall face-recognition-models.")
    return path


def converted(name: str) -> Path | bytes:
    """One of dlib's model files in the form that we load, from the cache if it is there."""
    return cached(name, str(CACHE_VERSION), lambda: convert(name, model_file(FILES[name]), "the face models"))


def convert_missing(*names: str) -> None:
    for name in names:
        if not has(name, str(CACHE_VERSION)):
            converted(name)


def convert(name: str, source: Path, shown_name: str) -> bytes:
    """Runs `convert.py`, for one model at a time."""

    def failure(cause: str) -> UserError:
        return UserError(f"Cannot prepare {shown_name} ({cause}). Try again, or reinstall BananaLock.")

    command = [sys.executable, "-P", "-m", "bananalock.models.convert", name, str(source)]
    try:
        with _converting:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=CONVERT_TIMEOUT_S
            )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise failure(str(error)) from error
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        raise failure(lines[-1] if lines else f"exit status {done.returncode}")
    return done.stdout


def network(graph: Path | bytes, one_allocation: bool = True) -> Network:
    """With `one_allocation`, a call takes all its working memory at once, which is a little quicker."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a second thread costs more CPU than it saves time
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = one_allocation
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    input_name = session.get_inputs()[0].name
    return lambda batch: session.run(None, {input_name: batch})
