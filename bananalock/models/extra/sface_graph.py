"""SFace as a quicker graph: one aligned 8-bit BGR chip in, 128 numbers out."""

import numpy as np

from bananalock.models.extra.layers import Convolution, Features, Norm, add_dense, add_prelu
from bananalock.models.extra.onnx_file import Node, read_nodes
from bananalock.models.extra.sface import CHIP_PX
from bananalock.models.graph_builder import Graph

INT8_FROM_CHANNELS = 256
"""Narrower layers hold few weights, are no quicker in int8, and lose the most accuracy to it."""


def _norm(node: Node) -> Norm:
    return Norm.of(*node.constants, epsilon=node.attributes["epsilon"])


def build(content: bytes, int8: bool = True) -> bytes:
    """Without `int8` the result equals the publisher's, and the weights take four times the memory."""
    subtract, multiply, *body, last_norm, _, _, _, dense, output_norm = read_nodes(content)
    graph = Graph()
    centred = graph.add("Sub", graph.planes(), subtract.constants[0])
    x = Features(centred, multiply.constants[0].repeat(3))
    for convolution, norm, prelu in zip(body[::3], body[1::3], body[2::3], strict=True):
        filters = convolution.constants[0]
        if convolution is body[0]:
            filters = filters[:, ::-1]  # trained on RGB
        layer = Convolution.normalised(filters, _norm(norm), convolution.attributes["strides"][0])
        x = add_prelu(graph, x, layer, prelu.constants[0], int8 and filters.shape[1] >= INT8_FROM_CHANNELS)

    before, (weights, bias), after = _norm(last_norm), dense.constants, _norm(output_norm)
    cells = weights.shape[1] // len(before.shift)
    bias = (weights @ before.shift.repeat(cells) + bias) * after.scale + after.shift
    x = Features(x.name, x.factors * before.scale)
    weights *= after.scale[:, np.newaxis]
    output = add_dense(graph, x, weights, bias, int8)
    return graph.serialised(output, batch=1, side_px=CHIP_PX)
