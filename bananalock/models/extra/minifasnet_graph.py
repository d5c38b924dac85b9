"""The MiniFASNet pair as one graph: an 8-bit BGR crop for each network in, three logits for each out."""

import numpy as np

from bananalock.models.extra.layers import Convolution, Features, Norm, add_dense, add_linear, add_prelu
from bananalock.models.extra.minifasnet import CROP_PX
from bananalock.models.extra.torch_file import read_tensors
from bananalock.models.graph_builder import Graph

NORM_EPSILON = 1e-5
"""PyTorch's default, which the file does not record."""
STAGES = (("conv_23", "conv_3", 4), ("conv_34", "conv_4", 6), ("conv_45", "conv_5", 2))
"""The block that halves the size, then the name and the number of the residual blocks after it."""


class _Network:
    def __init__(self, graph: Graph, content: bytes) -> None:
        self._graph = graph
        self._tensors = {name.removeprefix("module."): each for name, each in read_tensors(content).items()}

    def logits(self, planes: str) -> str:
        x = self._activated(Features(planes, np.ones(3)), "conv1", stride=2)
        x = self._activated(x, "conv2_dw")
        for halving, residuals, count in STAGES:
            x = self._block(x, halving, stride=2)
            for index in range(count):
                branch = self._block(x, f"{residuals}.model.{index}")
                x = x._replace(name=self._graph.add("Add", branch.name, x.name))
        return self._classified(self._activated(x, "conv_6_sep"))

    def _norm(self, name: str) -> Norm:
        parts = ("weight", "bias", "running_mean", "running_var")
        return Norm.of(*(self._tensors[f"{name}.{part}"] for part in parts), epsilon=NORM_EPSILON)

    def _layer(self, name: str, stride: int = 1, filters: str = "conv", norm: str = "bn") -> Convolution:
        weights = self._tensors[f"{name}.{filters}.weight"]
        return Convolution.normalised(weights, self._norm(f"{name}.{norm}"), stride)

    def _activated(self, x: Features, name: str, stride: int = 1) -> Features:
        return add_prelu(self._graph, x, self._layer(name, stride), self._tensors[f"{name}.prelu.weight"])

    def _block(self, x: Features, name: str, stride: int = 1) -> Features:
        x = self._activated(self._activated(x, f"{name}.conv"), f"{name}.conv_dw", stride)
        x = add_linear(self._graph, x, self._layer(f"{name}.project"))
        return self._excited(x, f"{name}.se_module") if f"{name}.se_module.fc1.weight" in self._tensors else x

    def _excited(self, x: Features, name: str) -> Features:
        """Squeeze-and-excite: each channel is weighted by a function of all the channels' means."""
        graph = self._graph
        means = x._replace(name=graph.add("GlobalAveragePool", x.name))
        hidden = add_linear(graph, means, self._layer(name, filters="fc1", norm="bn1"))
        hidden = hidden._replace(name=graph.add("Relu", hidden.name))
        gates = add_linear(graph, hidden, self._layer(name, filters="fc2", norm="bn2"))
        return x._replace(name=graph.add("Mul", x.name, graph.add("Sigmoid", gates.name)))

    def _classified(self, x: Features) -> str:
        """The last four layers have no activation between them, so they make one matrix."""
        pooling, norm, classes = self._layer("conv_6_dw"), self._norm("bn"), self._tensors["prob.weight"]
        by_channel = (classes * norm.scale) @ self._tensors["linear.weight"]
        weights = by_channel[:, :, np.newaxis] * pooling.filters.reshape(len(pooling.bias), -1)
        bias = by_channel @ pooling.bias + classes @ norm.shift
        return add_dense(self._graph, x, weights.reshape(len(classes), -1), bias)


def build(*contents: bytes) -> bytes:
    graph = Graph()
    crops = graph.add_with_outputs(len(contents), "Split", graph.planes())
    logits = [_Network(graph, content).logits(crop) for content, crop in zip(contents, crops, strict=True)]
    return graph.serialised(graph.add("Concat", *logits, axis=0), batch=len(contents), side_px=CROP_PX)
