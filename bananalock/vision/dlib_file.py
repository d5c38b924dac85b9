"""Reads layer weights from the files that dlib's `serialize` writes (dlib/dnn/layers.h)."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float32]

BATCH_NORM_EPSILON = 1e-4  # dlib's DEFAULT_BATCH_NORM_EPS
_LAYER_NAME = re.compile(rb"\x01\x05con_4|\x01\x07affine_|\x01\x07bn_con2|\x01\x04fc_2")


@dataclass(frozen=True, eq=False)
class Convolution:
    filters: Weights
    bias: Weights
    stride: int
    padding: int

    def followed_by(self, gain: Weights, offset: Weights) -> "Convolution":
        """One convolution that does the work of this one and a scaling of each channel."""
        filters = self.filters * gain[:, None, None, None]
        return Convolution(filters, self.bias * gain + offset, self.stride, self.padding)


class _Cursor:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.position = 0

    def take(self, count: int) -> bytes:
        self.position += count
        return self.content[self.position - count : self.position]

    def integers(self, count: int) -> list[int]:
        """Each is a length byte and then little-endian bytes. None that we read is negative."""
        return [int.from_bytes(self.take(self.take(1)[0]), "little") for _ in range(count)]

    def tensor(self) -> Weights:
        _version, *shape = self.integers(5)
        return np.frombuffer(self.take(4 * int(np.prod(shape))), "<f4")


def read_layers(content: bytes) -> tuple[list[Convolution], Weights | None]:
    """The convolutions in network order, their normalisation folded in, and the last dense layer if any."""
    cursor = _Cursor(content)
    convolutions: list[Convolution] = []
    dense = None
    while found := _LAYER_NAME.search(content, cursor.position):
        cursor.position = found.end()
        match found[0][2:]:
            case b"con_4":
                values = cursor.tensor()
                count, rows, columns, stride, _, padding, _ = cursor.integers(7)
                filters = values[:-count].reshape(count, -1, rows, columns)
                convolutions.append(Convolution(filters, values[-count:], stride, padding))
            case b"affine_":
                convolutions[-1] = convolutions[-1].followed_by(*cursor.tensor().reshape(2, -1))
            case b"bn_con2":
                gain, offset = cursor.tensor().reshape(2, -1)
                cursor.integers(10)  # two views into the tensor above
                _batch_mean, _batch_scale, mean, variance = (cursor.tensor() for _ in range(4))
                gain = gain / np.sqrt(variance + BATCH_NORM_EPSILON)
                convolutions[-1] = convolutions[-1].followed_by(gain, offset - gain * mean)
            case _:
                outputs, inputs = cursor.integers(2)
                dense = cursor.tensor().reshape(inputs, outputs)
    return convolutions, dense
