"""Sentence embeddings, from an ONNX model or from a BERT model's safetensors."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasemem.embedding import packages
from phasemem.embedding.causes import shortened
from phasemem.embedding.model_files import ModelFiles
from phasemem.errors import ModelUnavailable, one_line

MAX_TOKENS = 128
#: Enough text for that many tokens. The rest is not worth tokenizing.
_MOST_CHARS = MAX_TOKENS * 12
_MOST_THREADS = 8
#: How the ledger stores a vector's numbers: as little-endian float16.
_STORED = "<f2"
_ONNX_FATAL_ONLY = 4
Matrix = NDArray[np.float32]
#: From one text's token ids to a vector for each token.
Encoder = Callable[[NDArray[np.int64]], Matrix]
_LOADING = threading.Lock()


class _Model(NamedTuple):
    encode: Encoder
    tokenizer: Any
    truncation: Any


def pack(vector: Matrix) -> bytes:
    """One vector as the ledger stores it."""
    return vector.astype(_STORED).tobytes()


def unpack(vectors: Sequence[bytes]) -> Matrix:
    """Vectors as the ledger stores them, one a line."""
    return np.frombuffer(b"".join(vectors), dtype=_STORED).reshape(len(vectors), -1).astype(np.float32)


class Embedder:
    """Loads the model when it is first needed: a recall whose texts are all embedded never does."""

    def __init__(self, files: ModelFiles) -> None:
        self.files = files

    def embed(self, texts: Sequence[str], threads: int | None = None) -> Matrix:
        """Unit vectors, rounded as the ledger stores them."""
        vectors = self._each(texts, lambda of_tokens: _unit(of_tokens.mean(axis=0)), threads)
        return np.array(vectors, dtype=np.float16).astype(np.float32)

    def word_by_word(self, query: str, texts: Sequence[str], unweighed: str) -> Matrix:
        """For each text (a line) and token of the query (a column), the cosine with the text's likest token.

        The tokens of `unweighed` get no column, unless the query has no others.
        """
        tokens, skipped = self._tokens([query, unweighed])
        (asked,) = self._each([query], _unit, threads=1)
        is_weighed = ~np.isin(tokens, skipped)
        if is_weighed.any():
            asked = asked[is_weighed]
        return np.array(self._each(texts, lambda of_tokens: (_unit(of_tokens) @ asked.T).max(axis=0), threads=None))

    @property
    def _model(self) -> _Model:
        with _LOADING:
            return _load(self.files)

    def _tokens(self, texts: Sequence[str]) -> list[NDArray[np.int64]]:
        model = self._model
        # The tokenizer refuses half of a surrogate pair.
        clean = [text[:_MOST_CHARS].encode("utf-8", "replace").decode() for text in texts]
        encodings = model.tokenizer.encode_batch(clean, truncation=model.truncation, padding=None)
        return [np.array(encoding.ids, dtype=np.int64) for encoding in encodings]

    def _each(self, texts: Sequence[str], sum_up: Callable[[Matrix], Matrix], threads: int | None) -> list[Matrix]:
        """What `sum_up` makes of the vectors of each text's tokens."""
        from concurrent.futures import ThreadPoolExecutor

        encode = self._model.encode
        # One text a run: a quantized model's output depends on the rest of its batch.
        with ThreadPoolExecutor(threads or min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            return list(pool.map(lambda tokens: sum_up(encode(tokens)), self._tokens(texts)))


def _unit(vectors: Matrix) -> Matrix:
    scaled: Matrix = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


@lru_cache(maxsize=2)
def _load(files: ModelFiles) -> _Model:
    for name in packages.needed_for(files.weights):
        packages.require(name)
    try:
        from tokenizers import Tokenizer, Truncation

        if files.weights.endswith(".onnx"):
            encode = _onnx(files.weights)
        else:
            from phasemem.embedding.bert import Bert

            encode = Bert(files.weights)
        return _Model(encode, Tokenizer.from_file(files.tokenizer).compile(), Truncation(MAX_TOKENS))
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "safetensors":
            raise ModelUnavailable("this model needs the extra phasemem[multilingual]; install it") from None
        folder = os.path.dirname(files.tokenizer)
        raise ModelUnavailable(
            f"the model in {folder} cannot be loaded ({shortened(one_line(error))}); run phasemem repair"
        ) from error


def _onnx(weights: str) -> Encoder:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Texts run side by side instead.
    options.log_severity_level = _ONNX_FATAL_ONLY
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    inputs = {each.name for each in session.get_inputs()}

    def encode(tokens: NDArray[np.int64]) -> Matrix:
        ids = tokens[None]
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs = session.run(None, {name: value for name, value in feed.items() if name in inputs})
        # The first output has the tokens' vectors for each text of the batch, and there is one text.
        states: Matrix = outputs[0][0]
        return states

    return encode
