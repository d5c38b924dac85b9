"""Reads the files that dlib's `serialize` writes (dnn/layers.h and image_processing/shape_predictor.h)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float32]

BATCH_NORM_EPSILON = 1e-4  # dlib's DEFAULT_BATCH_NORM_EPS
_LAYER_NAME = re.compile(rb"\x01\x05con_4|\x01\x07affine_|\x01\x07bn_con2|\x01\x04fc_2")
_LEAF = re.compile(rb"\x81\x88\x81\x01")
"""A leaf begins with its size: a matrix of 136 by 1, written as negative numbers."""
LEAVES = 16
COORDINATES = 136
CHIP_PX = 150
LONGEST_ROUND_BYTES = 8_000_000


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


@dataclass(frozen=True, eq=False)
class Forest:
    """The trees of one round of the landmark predictor."""

    compared: NDArray[np.int64]
    """For each tree and each fork in it, two of the round's pixels."""
    thresholds: NDArray[np.float64]
    """A fork goes left if the first pixel is brighter than the second by more than this."""
    leaves: Weights
    """For each tree and leaf, how far it moves every coordinate."""


def _reals(pairs: NDArray[np.int64]) -> NDArray[np.float64]:
    """Along the last axis, each is a mantissa and then a power of two."""
    return np.asarray(np.ldexp(pairs[..., ::2], pairs[..., 1::2].astype(np.int32)))


class _Cursor:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.position = 0

    def take(self, count: int) -> bytes:
        self.position += count
        return self.content[self.position - count : self.position]

    def integers(self, count: int) -> list[int]:
        """Each is a length byte, whose top bit is the sign, and then little-endian bytes."""
        heads = (self.take(1)[0] for _ in range(count))
        return [
            int.from_bytes(self.take(head & 0x0F), "little") * (-1 if head & 0x80 else 1) for head in heads
        ]

    def rows(self, width: int) -> NDArray[np.int64]:
        """A count, and then that many rows of integers."""
        return np.array(self.integers(width * self.integers(1)[0]), np.int64).reshape(-1, width)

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


def _leaves(content: bytes, trees: int) -> tuple[Weights, list[int]]:
    """The first trees' leaves, and where each tree ends. They are millions of integers, read side by side."""
    at = np.array([found.end() for found in islice(_LEAF.finditer(content), trees * LEAVES)])
    words = np.ndarray(len(content) - 7, "<i8", content, strides=1)

    def integers() -> NDArray[np.int64]:
        nonlocal at
        word = words[at]
        length = word & 0x0F
        at = at + 1 + length
        return np.asarray(((word >> 8) & ((1 << 8 * length) - 1)) * np.where(word & 0x80, -1, 1))

    leaves = np.empty((trees * LEAVES, COORDINATES), np.float32)
    for coordinate in range(COORDINATES):
        leaves[:, coordinate] = _reals(np.array([integers(), integers()]).T)[:, 0]
    return leaves.reshape(trees, LEAVES, COORDINATES), at[LEAVES - 1 :: LEAVES].tolist()


class PredictorFile:
    """Read a round at a time, since the file is 100 MB. Places are x, y pairs in a face's box of side 1."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._cursor = file, _Cursor(b"")
        cursor = self._refilled()
        cursor.integers(3)  # the version, and the mean face's size
        self.mean = _reals(np.array(cursor.integers(2 * COORDINATES)))

    def forests(self) -> Iterator[Forest]:
        for _ in range(self._cursor.integers(1)[0]):
            cursor = self._refilled()
            leaves, ends = _leaves(cursor.content, *cursor.integers(1))
            trees = []
            for end in ends:
                trees.append(cursor.rows(4))
                cursor.position = end
            forks = np.array(trees)
            yield Forest(forks[..., :2], _reals(forks[..., 2:])[..., 0], leaves)

    def pixels(self) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float64]]]:
        """After `forests`. For each round's pixels, the landmarks that they move with, and their offsets."""
        cursor = self._refilled()
        anchors = [cursor.rows(1)[:, 0] for _ in range(cursor.integers(1)[0])]
        offsets = [_reals(cursor.rows(4)) for _ in range(cursor.integers(1)[0])]
        return zip(anchors, offsets, strict=True)

    def _refilled(self) -> _Cursor:
        rest = self._cursor.content[self._cursor.position :]
        self._cursor = _Cursor(rest + self._file.read(LONGEST_ROUND_BYTES - len(rest)))
        return self._cursor
