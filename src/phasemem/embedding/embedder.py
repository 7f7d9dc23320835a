"""Sentence embeddings, from an ONNX model or from a BERT model's safetensors."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasemem.embedding import packages
from phasemem.embedding.model_files import ModelFiles
from phasemem.errors import ModelUnavailable, one_line

MAX_TOKENS = 128
Matrix = NDArray[np.float32]
#: From one text's token ids to a vector for each token.
Encoder = Callable[[NDArray[np.int64]], Matrix]
_LOADING = threading.Lock()


def unpack(vectors: Sequence[bytes]) -> Matrix:
    """Vectors as the ledger stores them, one a line."""
    return np.frombuffer(b"".join(vectors), dtype="<f2").reshape(len(vectors), -1).astype(np.float32)


class Embedder:
    """Loads the model when it is first needed: a recall whose texts are all embedded never does."""

    def __init__(self, files: ModelFiles) -> None:
        self.files = files

    def embed(self, texts: Sequence[str], threads: int | None = None) -> Matrix:
        """Unit vectors, rounded as the ledger stores them."""
        with _LOADING:
            encode, tokenizer, truncation = _load(self.files)
        clean = [text[: MAX_TOKENS * 12].encode("utf-8", "replace").decode() for text in texts]

        def one(encoding: Any) -> Matrix:
            vector: Matrix = encode(np.array(encoding.ids, dtype=np.int64)).mean(axis=0)
            return vector / np.linalg.norm(vector)

        # One text a run: a quantized model's output depends on the rest of its batch.
        encodings = tokenizer.encode_batch(clean, truncation=truncation, padding=None)
        with ThreadPoolExecutor(threads or min(os.cpu_count() or 1, 8)) as pool:
            return np.array(list(pool.map(one, encodings)), dtype=np.float16).astype(np.float32)


@lru_cache(maxsize=2)
def _load(files: ModelFiles) -> tuple[Encoder, Any, Any]:
    for name in packages.needed_for(files.weights):
        packages.require(name)
    try:
        from tokenizers import Tokenizer, Truncation

        if files.weights.endswith(".onnx"):
            encode = _onnx(files.weights)
        else:
            from phasemem.embedding.bert import Bert

            encode = Bert(files.weights)
        return encode, Tokenizer.from_file(files.tokenizer).compile(), Truncation(MAX_TOKENS)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "safetensors":
            raise ModelUnavailable("this model needs the extra phasemem[multilingual]; install it") from None
        folder = os.path.dirname(files.tokenizer)
        raise ModelUnavailable(
            f"the model in {folder} cannot be loaded ({one_line(error)[:120]}); run phasemem repair"
        ) from error


def _onnx(weights: str) -> Encoder:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    inputs = {each.name for each in session.get_inputs()}

    def encode(tokens: NDArray[np.int64]) -> Matrix:
        ids = tokens[None]
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Matrix = session.run(None, {name: value for name, value in feed.items() if name in inputs})[0][0]
        return states

    return encode
