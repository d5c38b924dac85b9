"""Writes ONNX graphs whose one input is a batch of 8-bit pictures, channels last."""

from typing import Any

from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

OPSET = 17
IR_VERSION = 8  # pinned, because the newest `onnx` can be ahead of what ONNX Runtime reads
INPUT = "pictures"


class Graph:
    """Values are known by their names. An array in place of a name becomes a constant."""

    def __init__(self) -> None:
        # Built in place, since each of the helpers that join its parts would copy the weights.
        graph, opsets = helper.make_graph([], "bananalock", [], []), [helper.make_opsetid("", OPSET)]
        self._model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        self._nodes, self._constants = self._model.graph.node, self._model.graph.initializer

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        return self.add_with_outputs(1, operator, *inputs, **attributes)[0]

    def add_with_outputs(
        self, count: int, operator: str, *inputs: str | NDArray[Any], **attributes: Any
    ) -> list[str]:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"n{len(self._nodes)}.{index}" for index in range(count)]
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def _constant(self, value: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(value, f"c{len(self._constants)}"))
        return str(self._constants[-1].name)

    def planes(self) -> str:
        """The input as floats from 0 to 255, channels first."""
        return self.add("Cast", self.add("Transpose", INPUT, perm=[0, 3, 1, 2]), to=TensorProto.FLOAT)

    def serialised(self, *outputs: str, batch: int | None, side_px: int | None) -> bytes:
        """None allows any size."""
        graph = self._model.graph
        graph.input.append(
            helper.make_tensor_value_info(INPUT, TensorProto.UINT8, [batch, side_px, side_px, 3])
        )
        graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs)
        return bytes(self._model.SerializeToString())
