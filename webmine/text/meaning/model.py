"""The embedding model that WEBMINE_MODEL names."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from huggingface_hub import metadata_load
from tokenizers import Tokenizer, Truncation

from webmine.errors import Hint, Message
from webmine.text.meaning.bert import Bert
from webmine.text.meaning.download import CARD, POOLING, TOKENIZER, NoModel, model_folder, weights_in

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 160
_MAX_CHARACTERS = 2000
_MULTILINGUAL_VOCABULARY = 100_000  # tokens; models of one language have 30,000 to 50,000
_THREADS = 4
_UNRELATED = (
    "how to bake rye bread",
    "The orbit of Mars is an ellipse.",
    "income tax returns",
    "She played the violin at the wedding.",
    "repairing a bicycle chain",
    "Rome was sacked in the year 410.",
)


class Model:
    """Turns texts into vectors of signed bytes, which `similarity` compares."""

    def __init__(self, folder: Path) -> None:
        weights = weights_in(folder)
        if weights is None or not (folder / TOKENIZER).is_file():
            raise NoModel(f"its folder needs {TOKENIZER}, and onnx/model.onnx or model.safetensors")
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._encode = _onnx_encoder(weights) if weights.suffix == ".onnx" else Bert(weights)
        pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).is_file() else {}
        self._by_first_token = bool(pooling.get("pooling_mode_cls_token"))
        self._languages = _languages(folder)
        with weights.open("rb") as file:
            # What stored vectors are filed under: the same weights under another name are the same model.
            self.key = hashlib.file_digest(file, "sha256").hexdigest()[:12]

    def knows(self, language: str | None) -> bool:
        """Whether it has a say in a language, given as ISO 639-1. It has where the language is not known."""
        return not language or self._languages is None or language in self._languages

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, dimensions) of int8. Each text is run alone, so its vector depends on no other."""
        with ThreadPoolExecutor(min(_THREADS, os.cpu_count() or 1)) as threads:
            return np.array(list(threads.map(self._vector, texts)), np.int8)

    def similarity(
        self, vectors: np.ndarray, vector: np.ndarray, lengths: np.ndarray | None = None
    ) -> np.ndarray:
        """The cosine of each row to a vector, scaled so that unrelated texts get about 0 from any model."""
        rows = unit_length(vectors) if lengths is None else vectors.astype(np.float32)
        cosines = rows @ unit_length(vector) / (1 if lengths is None else lengths)
        return (cosines - self._floor) / (1 - self._floor)

    @cached_property
    def _floor(self) -> float:
        vectors = unit_length(self.embed(_UNRELATED))
        return max(0.0, float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()))

    def _vector(self, text: str) -> np.ndarray:
        states = self._encode(self._tokenizer.encode(text[:_MAX_CHARACTERS]).ids)
        pooled = states[0] if self._by_first_token else states.mean(axis=0)
        return np.rint(pooled * 127 / np.abs(pooled).max())


class Loaded(NamedTuple):
    model: Model | None
    warning: str | None = None  # why there is none, unless none was wanted


def load_model(name: str | None = None) -> Loaded:
    """The named model, or WEBMINE_MODEL's, or the default. A process tries each name only once."""
    return _load((name or os.environ.get("WEBMINE_MODEL", "")).strip() or DEFAULT_MODEL)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    floats = vectors.astype(np.float32)
    return floats / np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-9)


@cache
def _load(name: str) -> Loaded:
    if name.lower() == "none":
        return Loaded(None)
    try:
        model = Model(model_folder(name))
        model.embed(["A model that cannot run fails here, and not halfway through a job."])
    except Exception as error:  # tokenizers and onnxruntime raise plain Exceptions for damaged files
        cause = str(error).partition("\n")[0].rstrip(".")
        warning = f"The model {name} is not available ({cause}), so pages are ranked by their words alone."
        hint = Hint.for_the_host("Set WEBMINE_MODEL to a folder that holds a model, or to none.")
        return Loaded(None, Message(warning, hint))
    return Loaded(model)


def _onnx_encoder(weights: Path) -> Callable[[list[int]], np.ndarray]:
    # Unless told before it is imported, onnxruntime makes a device id and reports its use to Microsoft.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a text to a thread wastes less than all threads on one text
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    wanted = [each.name for each in session.get_inputs()]

    def encode(ids: list[int]) -> np.ndarray:
        row = np.array([ids], np.int64)
        inputs = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        return session.run(None, {name: inputs[name] for name in wanted})[0][0]

    return encode


def _languages(folder: Path) -> set[str] | None:
    """Those that the model's card names, else a guess by the size of its vocabulary. None stands for all."""
    stated = (metadata_load(folder / CARD) or {}).get("language") if (folder / CARD).is_file() else None
    if not stated:
        vocabulary = json.loads((folder / TOKENIZER).read_bytes())["model"]["vocab"]
        return None if len(vocabulary) >= _MULTILINGUAL_VOCABULARY else {"en"}
    languages = {str(code).partition("-")[0] for code in ([stated] if isinstance(stated, str) else stated)}
    return None if "multilingual" in languages else languages
