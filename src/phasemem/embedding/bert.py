"""A BERT encoder in numpy, for models that are published as safetensors and not as ONNX.

The usual way to run one is PyTorch, which is gigabytes to install and seconds to import.
"""

import json
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Matrix = NDArray[np.float32]
_WORDS = "embeddings.word_embeddings.weight"


class Bert:
    def __init__(self, weights: str) -> None:
        config = json.loads(Path(weights).with_name("config.json").read_text(encoding="utf-8"))
        if config.get("model_type") != "bert" or config.get("hidden_act") != "gelu":
            raise ValueError("without an ONNX file, only a BERT model can be run")
        self._layers = config["num_hidden_layers"]
        self._heads = config["num_attention_heads"]
        self._epsilon = np.float32(config.get("layer_norm_eps", 1e-12))
        self._file = cast(Any, safe_open(weights, framework="numpy"))
        names = {name.removeprefix("bert."): name for name in self._file.keys()}  # noqa: SIM118 - it is no dict
        # Four fifths of a multilingual model are its vocabulary, of which a text needs a few lines.
        self._words = self._file.get_slice(names.pop(_WORDS))
        self._tensors = {short: self._file.get_tensor(name).astype(np.float32) for short, name in names.items()}

    def __call__(self, tokens: NDArray[np.int64]) -> Matrix:
        states = np.concatenate([self._words[token : token + 1] for token in tokens.tolist()]).astype(np.float32)
        states += self._tensors["embeddings.position_embeddings.weight"][: len(tokens)]
        states = self._normalised(states + self._tensors["embeddings.token_type_embeddings.weight"][0], "embeddings")
        for number in range(self._layers):
            states = self._through_layer(states, f"encoder.layer.{number}")
        return states

    def _through_layer(self, states: Matrix, layer: str) -> Matrix:
        attended = self._linear(self._attention(states, layer), f"{layer}.attention.output.dense")
        states = self._normalised(states + attended, f"{layer}.attention.output")
        wide = self._linear(states, f"{layer}.intermediate.dense")
        # GELU, by its usual approximation. The first constant is the root of 2 / pi.
        wide *= 0.5 * (1 + np.tanh(0.7978845608 * wide * (1 + 0.044715 * wide * wide)))
        narrow = self._linear(wide, f"{layer}.output.dense")
        return self._normalised(states + narrow, f"{layer}.output")

    def _by_head(self, states: Matrix, name: str) -> Matrix:
        """A projection of the states, as heads by tokens by features."""
        return self._linear(states, name).reshape(len(states), self._heads, -1).swapaxes(0, 1)

    def _attention(self, states: Matrix, layer: str) -> Matrix:
        query = self._by_head(states, f"{layer}.attention.self.query")
        key = self._by_head(states, f"{layer}.attention.self.key")
        value = self._by_head(states, f"{layer}.attention.self.value")
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Matrix = (weights / weights.sum(axis=-1, keepdims=True)) @ value
        return mixed.swapaxes(0, 1).reshape(states.shape)

    def _linear(self, states: Matrix, name: str) -> Matrix:
        result: Matrix = states @ self._tensors[f"{name}.weight"].T + self._tensors[f"{name}.bias"]
        return result

    def _normalised(self, states: Matrix, name: str) -> Matrix:
        centred = states - states.mean(axis=-1, keepdims=True)
        centred /= np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + self._epsilon)
        result: Matrix = centred * self._tensors[f"{name}.LayerNorm.weight"] + self._tensors[f"{name}.LayerNorm.bias"]
        return result
