"""Text to fingerprints, with a sentence model that runs on this machine."""

import hashlib
import logging
import math
import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from bot.errors import ModgateError
from bot.escape import one_line
from bot.precedents.fingerprint import TONES, VERSION, Floats, fingerprint, vectors

__all__ = ["Embedder", "vectors"]

_TOKENIZER = "tokenizer.json"
_NETWORK = "onnx/model.onnx"
_SETTING = "precedents.embedding_model"

_MAX_TOKENS = 128
_MAX_CHARACTERS = 4_000  # ample for that many tokens
_TEXTS_AT_ONCE = 1_024
_TOKENS_AT_ONCE = 1_024
# A text is padded by its own length alone, so its neighbours in a batch cannot alter its vector.
_PAD_TO = 4


class Embedder:
    """`model` is a Hugging Face name or a folder. Nothing is loaded until it is needed."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._folder = Path(model).expanduser()

    @cached_property
    def name(self) -> str:
        """Fingerprints can be compared only if they were made under the same name."""
        if not self._folder.is_dir():
            return f"{self._model}@{VERSION}"
        # A folder can move, and its files can be replaced, so it is known by what it holds.
        digest = hashlib.sha256()
        for name in (_TOKENIZER, _NETWORK):
            try:
                with self._file(name).open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
            except OSError as error:
                raise _unusable(self._model, error) from None
        return f"sha256:{digest.hexdigest()[:16]}@{VERSION}"

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        """One fingerprint for each text, the same whatever texts come with it."""
        found: list[bytes] = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            batch = texts[start : start + _TEXTS_AT_ONCE]
            # JSON can carry half a surrogate pair, which the tokenizer refuses.
            some = [text.encode(errors="replace").decode() for text in batch]
            tokens = self._encoder.tokenize(some)
            for text, ids, vector in zip(some, tokens, self._encoder.encode(tokens), strict=True):
                found.append(fingerprint(text, vector, self._tones, self._encoder.unread(ids)))
        return found

    @cached_property
    def _encoder(self) -> "_Encoder":
        return _Encoder(self._model, self._file(_TOKENIZER), self._file(_NETWORK))

    @cached_property
    def _tones(self) -> Floats:
        return np.stack(self._encoder.encode(self._encoder.tokenize(TONES)))

    def _file(self, name: str) -> Path:
        if not self._folder.is_dir():
            return _from_hub(self._model, name)
        for path in (self._folder / name, self._folder / Path(name).name):
            if path.is_file():
                return path
        raise ModgateError(
            f"The embedding model's folder {self._model} has no {name}. "
            f"Set {_SETTING} to a sentence model exported to ONNX."
        )


class _Encoder:
    def __init__(self, model: str, tokenizer_file: Path, network_file: Path) -> None:
        # Importing it would start its telemetry, before the call below could turn that off.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from onnxruntime.capi import onnxruntime_pybind11_state as native
        from tokenizers import Tokenizer, Truncation

        self._model = model
        # ONNX Runtime's errors share no base class.
        self._failures: tuple[type[Exception], ...] = (
            OSError,
            ValueError,
            native.Fail,
            native.InvalidArgument,
            native.InvalidGraph,
            native.InvalidProtobuf,
            native.NoSuchFile,
            native.NotImplemented,
            native.RuntimeException,
        )
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            tokenizer = Tokenizer.from_file(tokenizer_file)
            tokenizer.padding = None
            tokenizer.truncation = Truncation(_MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(
                network_file, options, providers=["CPUExecutionProvider"]
            )
        except self._failures as error:
            raise _unusable(model, error) from None
        self._unknown = {self._tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        self._framing = len(self._tokenizer.encode(""))
        self._inputs = {each.name for each in self._session.get_inputs()}
        self._output = self._session.get_outputs()[0].name

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        cut = [text.strip()[:_MAX_CHARACTERS] for text in texts]
        return [each.ids for each in self._tokenizer.encode_batch(cut)]

    def unread(self, ids: list[int]) -> float:
        """The share of a text's tokens that the model does not know."""
        return sum(each in self._unknown for each in ids) / max(len(ids) - self._framing, 1)

    def encode(self, tokens: list[list[int]]) -> list[Floats]:
        """The unit sentence vector of each tokenized text."""
        by_width: defaultdict[int, list[int]] = defaultdict(list)
        for place, ids in enumerate(tokens):
            by_width[_PAD_TO * max(math.ceil(len(ids) / _PAD_TO), 1)].append(place)
        found: dict[int, Floats] = {}
        for width, places in by_width.items():
            step = _TOKENS_AT_ONCE // width
            for start in range(0, len(places), step):
                batch = places[start : start + step]
                pooled = self._pool([tokens[place] for place in batch], width)
                found.update(zip(batch, pooled, strict=True))
        return [found[place] for place in range(len(tokens))]

    def _pool(self, tokens: list[list[int]], width: int) -> Floats:
        ids = np.array([each + [0] * (width - len(each)) for each in tokens], np.int64)
        mask = (np.arange(width) < np.array([[len(each)] for each in tokens])).astype(np.int64)
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        try:
            (states,) = self._session.run(
                [self._output], {name: feed[name] for name in feed.keys() & self._inputs}
            )
        except self._failures as error:
            raise _unusable(self._model, error) from None
        if states.shape[:-1] != ids.shape:
            raise _unusable(self._model, "its first output is not a vector for each token")
        pooled: Floats = (states * mask[..., None].astype(np.float32)).sum(axis=1)
        pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
        return pooled


def _from_hub(model: str, name: str) -> Path:
    import httpx2
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        if isinstance(cached := try_to_load_from_cache(model, name), str):
            return Path(cached)
        logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
        disable_progress_bars()
        return Path(hf_hub_download(model, name))
    except (errors.HFValidationError, errors.RepositoryNotFoundError):
        raise ModgateError(
            f"The embedding model {model} is neither a folder nor a public Hugging Face model. "
            f"Check {_SETTING}."
        ) from None
    except errors.RemoteEntryNotFoundError:
        raise ModgateError(
            f"The embedding model {model} has no {name}. "
            f"Set {_SETTING} to a sentence model exported to ONNX."
        ) from None
    except (OSError, httpx2.HTTPError) as error:
        cause = one_line(str(error.__cause__ or error), 80)
        raise ModgateError(
            f"Cannot download the embedding model {model} ({cause}). "
            f"Check its name and the connection, or set {_SETTING} to a folder that holds it."
        ) from None


def _unusable(model: str, why: Exception | str) -> ModgateError:
    return ModgateError(
        f"Cannot use the embedding model {model} ({one_line(str(why), 160)}). "
        f"Fetch it again, or change {_SETTING}."
    )
