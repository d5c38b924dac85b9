"""Convolutions, PReLU and dense layers, in the forms that ONNX Runtime runs fastest on one thread.

Its quick convolutions keep channels in blocks. Its PRelu is slow and needs the blocks undone and redone,
which is over half of SFace's time. Relu and Add cost almost nothing, as they fuse into a convolution, and

    prelu(x) = slope * x + relu((1 - slope) * x)      if slope <= 1
   -prelu(x) = -slope * x + relu((slope - 1) * x)     if slope > 1

Both products fold into weights, and the next layer's weights undo the sign.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from bananalock.models.graph_builder import Graph

Floats = NDArray[np.floating[Any]]

BLOCK_CHANNELS = 16
"""With AVX-512; other processors' blocks divide it. Layers are widened to whole blocks with zeros."""
CHEAP_FILTER_WEIGHTS = 32
"""Up to this size, running a filter once for each half of PReLU beats an extra pass over its output."""
INT8_LEVELS = 127
INT8_ZERO = 128
"""Weights are stored unsigned: on processors without VNNI, sums over signed ones saturate."""


class Norm(NamedTuple):
    """A batch normalisation, as x * scale + shift."""

    scale: Floats
    shift: Floats

    @classmethod
    def of(cls, gamma: Floats, beta: Floats, mean: Floats, variance: Floats, *, epsilon: float) -> Self:
        scale = gamma / np.sqrt(variance + epsilon)
        return cls(scale, beta - mean * scale)


@dataclass(frozen=True, eq=False)
class Convolution:
    """Padded so that the output is the input's size over `stride`."""

    filters: Floats
    """Output channels, input channels, rows, columns."""
    bias: Floats
    stride: int = 1

    @classmethod
    def normalised(cls, filters: Floats, norm: Norm, stride: int = 1) -> Self:
        return cls(filters * norm.scale.reshape(-1, 1, 1, 1), norm.shift, stride)

    @property
    def depthwise(self) -> bool:
        return bool(self.filters.shape[1] == 1)

    def times(self, factors: Floats) -> Self:
        """With each output channel multiplied."""
        return replace(self, filters=self.filters * factors.reshape(-1, 1, 1, 1), bias=self.bias * factors)


class Features(NamedTuple):
    name: str
    factors: Floats
    """For each channel, what the graph's values must be multiplied by to give the network's."""


def add_convolution(graph: Graph, x: str, layer: Convolution) -> str:
    return graph.add(
        "Conv",
        x,
        layer.filters.astype(np.float32),
        layer.bias.astype(np.float32),
        group=len(layer.bias) if layer.depthwise else 1,
        strides=[layer.stride] * 2,
        pads=[layer.filters.shape[2] // 2] * 4,
    )


def add_linear(graph: Graph, x: Features, layer: Convolution) -> Features:
    """A convolution with no activation."""
    layer = _fitted(layer, x)
    return Features(add_convolution(graph, x.name, layer), np.ones_like(layer.bias))


def add_prelu(graph: Graph, x: Features, layer: Convolution, slopes: Floats, int8: bool = False) -> Features:
    """A convolution and its PReLU. `int8` is for 1x1 filters."""
    layer, source = _fitted(layer, x), x.name
    if int8 or layer.filters[0].size > CHEAP_FILTER_WEIGHTS:
        source = (_add_int8_pointwise if int8 else add_convolution)(graph, source, layer)
        layer = Convolution(np.ones((len(layer.bias), 1, 1, 1)), np.zeros_like(layer.bias))
    slopes = np.pad(slopes.ravel(), (0, len(layer.bias) - slopes.size))
    signs = np.where(slopes > 1, np.float32(-1), np.float32(1))
    rectified = graph.add("Relu", add_convolution(graph, source, layer.times(abs(1 - slopes))))
    linear = add_convolution(graph, source, layer.times(signs * slopes))
    return Features(graph.add("Add", linear, rectified), signs)


def add_dense(graph: Graph, x: Features, weights: Floats, bias: Floats, int8: bool = False) -> str:
    """`weights` has a row for each output, over all of `x` with its channels first. It is overwritten."""
    weights *= x.factors.repeat(weights.shape[1] // len(x.factors))
    return _add_product(graph, graph.add("Flatten", x.name), weights.T, bias, int8)


def _fitted(layer: Convolution, x: Features) -> Convolution:
    """The layer in whole blocks, for `x` as the graph holds it."""
    outputs, inputs = layer.filters.shape[:2]
    more_outputs = -outputs % BLOCK_CHANNELS
    more_inputs = 0 if layer.depthwise else len(x.factors) - inputs
    filters = np.pad(layer.filters, ((0, more_outputs), (0, more_inputs), (0, 0), (0, 0)))
    factors = x.factors.reshape((-1, 1, 1, 1) if layer.depthwise else (-1, 1, 1))
    return Convolution(filters * factors, np.pad(layer.bias, (0, more_outputs)), layer.stride)


def _add_int8_pointwise(graph: Graph, x: str, layer: Convolution) -> str:
    pixels = graph.add("Transpose", x, perm=[0, 2, 3, 1])
    product = _add_product(graph, pixels, layer.filters[:, :, 0, 0].T, layer.bias, int8=True)
    return graph.add("Transpose", product, perm=[0, 3, 1, 2])


def _add_product(graph: Graph, x: str, matrix: Floats, bias: Floats, int8: bool) -> str:
    """In int8, the range of `x` is measured at each call, so nothing needs calibrating."""
    if int8:
        steps = np.array([abs(column).max() / INT8_LEVELS for column in matrix.T], np.float32)
        levels = np.empty(matrix.shape, np.uint8)
        for index, step in enumerate(steps):  # SFace's last layer is too large to copy
            levels[:, index] = np.rint(matrix[:, index] / step) + INT8_ZERO
        x_levels, x_step, x_zero = graph.add_with_outputs(3, "DynamicQuantizeLinear", x)
        sums = graph.add("MatMulInteger", x_levels, levels, x_zero, np.array(INT8_ZERO, np.uint8))
        product = graph.add(
            "Mul", graph.add("Cast", sums, to=TensorProto.FLOAT), graph.add("Mul", x_step, steps)
        )
    else:
        product = graph.add("MatMul", x, matrix.astype(np.float32))
    return graph.add("Add", product, bias.astype(np.float32))
