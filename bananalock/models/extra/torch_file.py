"""Reads the weights in a file of PyTorch's older format, without PyTorch and without running its code.

The file is five pickles: a magic number, a version, facts about the writer, the tensors by name, and the
keys of their storages. Each storage follows in that order, as a 64-bit count and that many numbers.
"""

import io
import pickle
from collections import OrderedDict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MAGIC = 0x1950A86A20F9469CFC6C
COUNT_BYTES = 8


class _Tensor(NamedTuple):
    storage: str
    offset: int
    shape: tuple[int, ...]


def _tensor(
    storage: str, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: object
) -> _Tensor:
    if any(size > 1 and strides[axis] != np.prod(shape[axis + 1 :]) for axis, size in enumerate(shape)):
        raise pickle.UnpicklingError("a tensor is not contiguous")
    return _Tensor(storage, offset, shape)


_ALLOWED = {
    "collections.OrderedDict": OrderedDict,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch.FloatStorage": "<f4",
    "torch.LongStorage": "<i8",
}


class _Unpickler(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, types: dict[str, str]) -> None:
        """Notes each storage's type of number in `types`."""
        super().__init__(stream)
        self._types = types

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" not in _ALLOWED:
            raise pickle.UnpicklingError(f"{module}.{name} is not part of a tensor")
        return _ALLOWED[f"{module}.{name}"]

    def persistent_load(self, pid: Any) -> str:
        _, number_type, key, *_ = pid
        self._types[key] = number_type
        return str(key)


def read_tensors(content: bytes) -> dict[str, NDArray[Any]]:
    """Raises pickle.UnpicklingError if the file names anything but tensors."""
    stream = io.BytesIO(content)
    types: dict[str, str] = {}
    if _Unpickler(stream, types).load() != MAGIC:
        raise pickle.UnpicklingError("this is not a file of PyTorch's")
    _, _, tensors, keys = (_Unpickler(stream, types).load() for _ in range(4))
    storages = {}
    for key in keys:
        count, number_type = int.from_bytes(stream.read(COUNT_BYTES), "little"), np.dtype(types[key])
        storages[key] = np.frombuffer(stream.read(count * number_type.itemsize), number_type)
    return {
        name: storages[storage][offset:][: int(np.prod(shape))].reshape(shape)
        for name, (storage, offset, shape) in tensors.items()
    }
