"""Text to fingerprints, with a local ONNX sentence model."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def vectors(fingerprints: Sequence[bytes]) -> NDArray[np.float32]:
    """The unit sentence vectors, one a row."""
    if not fingerprints:
        return np.zeros((0, 0), np.float32)
    flat = np.frombuffer(b"".join(fingerprints), "<f2")
    return flat.reshape(len(fingerprints), -1).astype(np.float32)


class Embedder:
    def __init__(self, model: str) -> None:
        self._model = model
        self.name = f"{model}#0"

    def _file(self, name: str) -> str:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        if Path(self._model).is_dir():
            return str(Path(self._model, name))
        cached = try_to_load_from_cache(self._model, name)
        return cached if isinstance(cached, str) else hf_hub_download(self._model, name)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        tokenizer = Tokenizer.from_file(self._file("tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=128)
        return tokenizer.compile(), onnxruntime.InferenceSession(self._file("onnx/model.onnx"), options)

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        found = []
        for text in texts:
            tokenizer, session = self._loaded
            ids = np.array([tokenizer.encode(text[:4000]).ids])
            feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            mean = session.run(None, feed)[0][0].mean(axis=0)
            found.append((mean / np.linalg.norm(mean)).astype("<f2").tobytes())
        return found
