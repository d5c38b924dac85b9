"""Reads the installed model files, converts them once, and runs networks on ONNX Runtime."""

from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from bananalock.errors import UserError
from bananalock.models.cache import cached

Network = Callable[[NDArray[Any]], list[NDArray[Any]]]
"""Takes a network's one input and returns its outputs."""

CACHE_VERSION = 1
"""Raise it when a conversion changes, so that its earlier results are not used."""


def model_file(name: str) -> Path:
    # Importing face_recognition_models would need pkg_resources, which setuptools has dropped.
    package = distribution("face_recognition_models")
    path = Path(str(package.locate_file(f"face_recognition_models/models/{name}")))
    if not path.is_file():
        raise UserError(f"The model file {path} is missing. Reinstall face-recognition-models.")
    return path


def converted(name: str, file_name: str, convert: Callable[[bytes], bytes]) -> Path | bytes:
    """What `convert` makes of one of dlib's model files, cached under `name`."""

    def make() -> bytes:
        path = model_file(file_name)
        try:
            return convert(path.read_bytes())
        except (IndexError, ValueError, TypeError, AssertionError) as error:
            raise UserError(
                f"The model file {path} is damaged. Reinstall face-recognition-models."
            ) from error

    return cached(name, str(CACHE_VERSION), make)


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
