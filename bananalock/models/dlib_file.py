"""Reads the files that dlib's `serialize` writes (dnn/layers.h and image_processing/shape_predictor.h)."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float32]

BATCH_NORM_EPSILON = 1e-4  # dlib's DEFAULT_BATCH_NORM_EPS
_LAYER_NAME = re.compile(rb"\x01\x05con_4|\x01\x07affine_|\x01\x07bn_con2|\x01\x04fc_2")
_LEAVES_OF_A_TREE = re.compile(rb"\x01\x10(?=\x81\x88\x81\x01)")
"""The count 16, and then the size of the first leaf: a matrix of 136 by 1, written as negative numbers."""
LEAVES = 16
COORDINATES = 136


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
    """One round of the landmark predictor. Places are x, y pairs in a face's box of side 1."""

    anchors: NDArray[np.int64]
    """For each pixel that is read, the landmark that it moves with."""
    offsets: NDArray[np.float64]
    """Each such pixel's place from its anchor, on the mean face."""
    compared: NDArray[np.int64]
    """For each tree and each fork in it, two of those pixels."""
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


def _all_leaves(content: bytes) -> tuple[Weights, list[int]]:
    """Every tree's leaves, and where it ends. They hold 33 million integers, so all are read at once."""
    at = np.array([found.end() for found in _LEAVES_OF_A_TREE.finditer(content)])
    words = np.ndarray(len(content) - 7, "<i8", content, strides=1)

    def integers() -> NDArray[np.int64]:
        nonlocal at
        word = words[at]
        length = word & 0x0F
        at = at + 1 + length
        return np.asarray(((word >> 8) & ((1 << 8 * length) - 1)) * np.where(word & 0x80, -1, 1))

    leaves = np.empty((len(at), LEAVES, COORDINATES), np.float32)
    for leaf in range(LEAVES):
        leaves[:, leaf] = _reals(np.array([integers() for _ in range(2 + 2 * COORDINATES)])[2:].T)
    return leaves, at.tolist()


def read_forests(content: bytes) -> tuple[NDArray[np.float64], list[Forest]]:
    """The mean face's coordinates, and the rounds that refine it."""
    cursor = _Cursor(content)
    cursor.integers(3)  # the version, and the mean face's size
    mean = _reals(np.array(cursor.integers(2 * COORDINATES)))
    leaves, ends = _all_leaves(content)
    (rounds,) = cursor.integers(1)
    forks = []
    for own_ends in np.reshape(ends, (rounds, -1)).tolist():
        cursor.integers(1)
        for end in own_ends:
            forks.append(cursor.rows(4))
            cursor.position = end
    anchors = [cursor.rows(1)[:, 0] for _ in range(cursor.integers(1)[0])]
    offsets = [_reals(cursor.rows(4)) for _ in range(cursor.integers(1)[0])]
    parts = zip(anchors, offsets, np.split(np.array(forks), rounds), np.split(leaves, rounds), strict=True)
    return mean, [Forest(a, o, f[..., :2], _reals(f[..., 2:])[..., 0], own) for a, o, f, own in parts]
