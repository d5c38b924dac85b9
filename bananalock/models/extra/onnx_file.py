"""Reads OpenCV's block-quantised ONNX files, which ONNX Runtime refuses as they are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Node:
    operator: str
    inputs: list[str]
    """The names of the inputs that are computed."""
    constants: list[NDArray[Any]]
    """The other inputs."""
    output: str
    attributes: dict[str, Any]


def read_nodes(content: bytes) -> list[Node]:
    """The nodes in the order that they run, with their weights as floats."""
    graph = onnx.load_from_string(content).graph
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = []
    for stored in graph.node:
        node = Node(
            stored.op_type,
            [name for name in stored.input if name not in constants],
            [constants[name] for name in stored.input if name in constants],
            stored.output[0],
            {each.name: onnx.helper.get_attribute_value(each) for each in stored.attribute},
        )
        if node.operator == "DequantizeLinear":
            constants[node.output] = _dequantised(node)
        elif node.operator == "Reshape" and not node.inputs:
            constants[node.output] = node.constants[0].reshape(node.constants[1])
        else:
            nodes.append(node)
    return nodes


def _dequantised(node: Node) -> NDArray[np.float32]:
    levels, *per_block = node.constants
    axis = node.attributes["axis"]
    scales, zeros = (np.expand_dims(each, axis + 1) for each in per_block)
    blocks = levels.astype(np.float32).reshape(*scales.shape[: axis + 1], -1, *levels.shape[axis + 1 :])
    blocks -= zeros
    blocks *= scales
    return np.asarray(blocks.reshape(levels.shape), np.float32)
