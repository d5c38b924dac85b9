"""YuNet as a quicker graph: one 8-bit BGR picture in, with sides that are multiples of 32.

For each stride it gives a grid of cells with 16 numbers each: the logits `cls` and `obj`, the four of
`bbox` and the ten of `kps`. The publisher's graph computes each of those four parts by itself.
"""

import numpy as np

from bananalock.models.extra.layers import Convolution, add_convolution
from bananalock.models.extra.onnx_file import Node, read_nodes
from bananalock.models.extra.yunet import STRIDES_PX
from bananalock.models.graph_builder import Graph

PARTS = ("cls", "obj", "bbox", "kps")


def _joined(nodes: list[Node]) -> Convolution:
    filters, biases = zip(*(node.constants for node in nodes), strict=True)
    return Convolution(np.concatenate(filters), np.concatenate(biases))


def build(content: bytes) -> bytes:
    makers = {node.output: node for node in read_nodes(content)}
    graph = Graph()
    copies = {"input": graph.planes()}

    def copied(name: str) -> str:
        if name not in copies:
            node = makers[name]
            copies[name] = graph.add(
                node.operator, *map(copied, node.inputs), *node.constants, **node.attributes
            )
        return copies[name]

    def convolution_before(name: str) -> Node:
        node = makers[name]
        return node if node.operator == "Conv" else convolution_before(node.inputs[0])

    grids = []
    for stride in STRIDES_PX:
        depthwise = [convolution_before(f"{part}_{stride}") for part in PARTS]
        pointwise = [makers[node.inputs[0]] for node in depthwise]
        x = add_convolution(graph, copied(pointwise[0].inputs[0]), _joined(pointwise))
        x = add_convolution(graph, x, _joined(depthwise))
        grids.append(graph.add("Transpose", x, perm=[0, 2, 3, 1]))
    return graph.serialised(*grids, batch=1, side_px=None)
