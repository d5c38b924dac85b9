"""dlib's two networks as ONNX graphs. Both take a batch of 8-bit RGB pictures, channels last."""

import numpy as np

from bananalock.models.dlib_file import CHIP_PX, Convolution, read_layers
from bananalock.models.graph_builder import Graph

MEAN_RGB = (122.782, 117.001, 104.298)


class _Graph(Graph):
    def pixels(self) -> str:
        centred = self.add("Sub", self.planes(), np.array(MEAN_RGB, np.float32).reshape(3, 1, 1))
        return self.add("Mul", centred, np.array(1 / 256, np.float32))

    def convolve(self, x: str, layer: Convolution) -> str:
        return self.add(
            "Conv", x, layer.filters, layer.bias, strides=[layer.stride] * 2, pads=[layer.padding] * 4
        )

    def grow(self, x: str, channels: int, side: int) -> str:
        """dlib adds tensors of unequal shape as if the smaller ended in zeros."""
        if not channels and not side:
            return x
        return self.add("Pad", x, np.array([0, 0, 0, 0, 0, channels, side, side], np.int64))


def _side_after(side: int, kernel: int, stride: int, padding: int = 0) -> int:
    return (side + 2 * padding - kernel) // stride + 1


def resnet(dat: bytes) -> bytes:
    """Aligned chips in, 128 numbers each out."""
    (stem, *layers), dense = read_layers(dat)
    assert dense is not None
    graph = _Graph()
    x = graph.add("Relu", graph.convolve(graph.pixels(), stem))
    x = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2])
    side = _side_after(_side_after(CHIP_PX, 7, 2), 3, 2)
    for first, second in zip(layers[::2], layers[1::2], strict=True):
        branch = graph.convolve(graph.add("Relu", graph.convolve(x, first)), second)
        if first.stride == 2:
            branch_side, side = _side_after(side, 3, 2, first.padding), _side_after(side, 2, 2)
            branch = graph.grow(branch, 0, side - branch_side)
            x = graph.add("AveragePool", x, kernel_shape=[2, 2], strides=[2, 2])
            x = graph.grow(x, first.filters.shape[0] - first.filters.shape[1], 0)
        x = graph.add("Relu", graph.add("Add", branch, x))
    pooled = graph.add("Flatten", graph.add("GlobalAveragePool", x))
    return graph.serialised(graph.add("MatMul", pooled, dense), batch=None, side_px=CHIP_PX)


def mmod(dat: bytes) -> bytes:
    """Pictures in, a map of face scores at an eighth of their size out."""
    (*layers, last), _ = read_layers(dat)
    graph = _Graph()
    x = graph.pixels()
    for layer in layers:
        x = graph.add("Relu", graph.convolve(x, layer))
    return graph.serialised(graph.convolve(x, last), batch=None, side_px=None)
