"""Sentence embeddings from an ONNX model."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasemem.errors import ModelUnavailable, one_line
from phasemem.index.model_files import ModelFiles

MAX_TOKENS = 128
Matrix = NDArray[np.float32]


class Embedder:
    """Loads the model when it is first needed: a recall whose texts are all embedded never does."""

    def __init__(self, files: ModelFiles) -> None:
        self.files = files

    @cached_property
    def _runtime(self) -> tuple[Any, Any, Any]:
        # Left alone, onnxruntime reports usage to its maker and keeps a device id in the home folder.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            from tokenizers import Tokenizer, Truncation

            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads, options.log_severity_level = 1, 4
            session = onnxruntime.InferenceSession(self.files.weights, options, providers=["CPUExecutionProvider"])
            return session, Tokenizer.from_file(self.files.tokenizer).compile(), Truncation(MAX_TOKENS)
        except Exception as error:
            folder = os.path.dirname(self.files.tokenizer)
            raise ModelUnavailable(f"the model in {folder} cannot be loaded ({one_line(error)[:120]})") from error

    def embed(self, texts: Sequence[str]) -> Matrix:
        """Unit vectors, rounded as the ledger stores them."""
        session, tokenizer, truncation = self._runtime
        clean = [text[: MAX_TOKENS * 12].encode("utf-8", "replace").decode() for text in texts]
        inputs = {each.name for each in session.get_inputs()}

        def one(encoding: Any) -> Matrix:
            ids = np.array([encoding.ids], dtype=np.int64)
            feed = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            vector: Matrix = session.run(None, {k: v for k, v in feed.items() if k in inputs})[0][0].mean(axis=0)
            return vector / np.linalg.norm(vector)

        # One text a run: a quantized model's output depends on the rest of its batch.
        encodings = tokenizer.encode_batch(clean, truncation=truncation, padding=None)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            return np.array(list(pool.map(one, encodings)), dtype=np.float16).astype(np.float32)
