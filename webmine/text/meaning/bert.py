"""A BERT model's safetensors as an ONNX graph with 8-bit weights, which is twice as fast as with floats."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from webmine.text.meaning.download import NoModel

_RUNTIME = "com.microsoft"  # the domain of onnxruntime's own operators
_LARGEST_WEIGHT = 63  # processors without VNNI add pairs of products in 16 bits, which 127 would overflow


def bert_graph(file: Path, config: dict[str, Any]) -> bytes:
    """Its output is the state of each token, or a classifier's logits."""
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise NoModel("it has no ONNX weights, and is not a BERT model")
    graph = _Graph(file, config)
    is_classifier, layers = "classifier.weight" in graph.weights, config["num_hidden_layers"]
    states = graph.embeddings()
    for number in range(layers):
        # A classifier reads only the first token of the last layer.
        wanted = graph.first_token(states) if is_classifier and number == layers - 1 else states
        states = graph.layer(wanted, states, f"encoder.layer.{number}")
    if is_classifier:
        states = graph.linear(graph.add("Tanh", graph.linear(states, "pooler.dense")), "classifier")
    return graph.serialised(states)


class _Graph:
    """Methods add nodes, and take and give the names of values."""

    def __init__(self, file: Path, config: dict[str, Any]) -> None:
        self.weights = {name.removeprefix("bert."): array for name, array in load_file(file).items()}
        self._config = config
        self._model = helper.make_model(
            helper.make_graph([], "bert", [], []),
            ir_version=8,
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        )

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        graph = self._model.graph
        output = f"value{len(graph.node)}"
        names = [each if isinstance(each, str) else f"{output}.{n}" for n, each in enumerate(inputs)]
        for name, each in zip(names, inputs, strict=True):
            if not isinstance(each, str):
                graph.initializer.append(numpy_helper.from_array(each, name))
        graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def embeddings(self) -> str:
        words, types, places = (
            self._floats(f"embeddings.{kind}_embeddings.weight")
            for kind in ("word", "token_type", "position")
        )
        tokens = self.add(
            "Cast", self.add("Gather", words.astype(np.float16), "input_ids"), to=TensorProto.FLOAT
        )
        tokens = self.add("Add", tokens, self.add("Gather", types, "token_type_ids"))
        placed = self.add("Slice", places, np.array([0]), self.add("Shape", "input_ids", start=1))
        return self._normalised_sum(tokens, placed, "embeddings")

    def layer(self, wanted: str, states: str, name: str) -> str:
        parts = {"query": wanted, "key": states, "value": states}
        projected = [self.linear(source, f"{name}.attention.self.{part}") for part, source in parts.items()]
        heads = self._config["num_attention_heads"]
        attended = self.add("MultiHeadAttention", *projected, num_heads=heads, domain=_RUNTIME)
        attended = self.linear(attended, f"{name}.attention.output.dense")
        states = self._normalised_sum(wanted, attended, f"{name}.attention.output")
        wide = self.add("Gelu", self.linear(states, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._normalised_sum(states, self.linear(wide, f"{name}.output.dense"), f"{name}.output")

    def first_token(self, states: str) -> str:
        return self.add("Gather", states, np.array([0]), axis=1)

    def linear(self, states: str, name: str) -> str:
        weights, bias = self._floats(f"{name}.weight").T, self._floats(f"{name}.bias")
        scales = np.abs(weights).max(axis=0).clip(1e-9) / _LARGEST_WEIGHT
        rounded = np.rint(weights / scales).astype(np.int8)
        return self.add("DynamicQuantizeMatMul", states, rounded, scales, "", bias, domain=_RUNTIME)

    def serialised(self, output: str) -> bytes:
        for name in ("input_ids", "token_type_ids"):
            self._model.graph.input.append(
                helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
            )
        self._model.graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, None))
        return self._model.SerializeToString()

    def _normalised_sum(self, first: str, second: str, name: str) -> str:
        scale, bias = (self._floats(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        total = self.add("Add", first, second)
        return self.add("LayerNormalization", total, scale, bias, epsilon=self._config["layer_norm_eps"])

    def _floats(self, name: str) -> np.ndarray:
        return self.weights.pop(name).astype(np.float32, copy=False)
