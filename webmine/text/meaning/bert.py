"""A BERT encoder in NumPy, for models that are published without ONNX weights."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from webmine.text.meaning.download import CONFIG, NoModel


class Bert:
    def __init__(self, weights: Path) -> None:
        self._config = json.loads((weights.parent / CONFIG).read_text(encoding="utf-8"))
        if (self._config.get("model_type"), self._config.get("hidden_act")) != ("bert", "gelu"):
            raise NoModel("it has no ONNX weights, and is not a BERT model")
        self._weights = {name.removeprefix("bert."): array for name, array in load_file(weights).items()}

    def __call__(self, ids: list[int]) -> np.ndarray:
        """The last layer's state of each token: (tokens, dimensions)."""
        words, places, types = (
            self._weights[f"embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        states = (words[ids] + places[: len(ids)] + types[0]).astype(np.float32)
        states = self._normalise(states, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._linear(self._attend(states, layer), f"{layer}.attention.output.dense")
            states = self._normalise(states + attended, f"{layer}.attention.output")
            wide = self._linear(states, f"{layer}.intermediate.dense")
            wide *= 0.5 * (1 + np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide)))  # GELU
            states = self._normalise(states + self._linear(wide, f"{layer}.output.dense"), f"{layer}.output")
        return states

    def _attend(self, states: np.ndarray, layer: str) -> np.ndarray:
        by_head = len(states), self._config["num_attention_heads"], -1
        queries, keys, values = (
            self._linear(states, f"{layer}.attention.self.{part}").reshape(by_head).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = queries @ keys.swapaxes(1, 2) / queries.shape[2] ** 0.5
        shares = np.exp(scores - scores.max(axis=2, keepdims=True))
        return (shares @ values / shares.sum(axis=2, keepdims=True)).swapaxes(0, 1).reshape(states.shape)

    def _linear(self, states: np.ndarray, name: str) -> np.ndarray:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalise(self, states: np.ndarray, name: str) -> np.ndarray:
        spread = np.sqrt(states.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        standard = (states - states.mean(axis=1, keepdims=True)) / spread
        return standard * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
