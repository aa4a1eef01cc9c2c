"""The embedding model that WEBMINE_MODEL names, and the cross-encoder that WEBMINE_RERANKER does."""

import hashlib
import os
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from webmine.errors import Hint, Message
from webmine.text.meaning.download import CARD, POOLING, PROMPTS, NoModel, model_folder
from webmine.text.meaning.network import Network, in_parallel

DEFAULT_MODEL, DEFAULT_RERANKER = "Xenova/all-MiniLM-L6-v2", "cross-encoder/ms-marco-MiniLM-L6-v2"
_NONE = "none"
_REMEMBERED = 4096  # texts: a search grades its results twice, and a syllabus comes back to the same ones
_UNRELATED = (
    "how to bake rye bread",
    "The orbit of Mars is an ellipse.",
    "income tax returns",
    "She played the violin at the wedding.",
    "repairing a bicycle chain",
    "Rome was sacked in the year 410.",
)


class Model(Network):
    """Turns texts into vectors of signed bytes, which `similarity` compares."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._by_first_token = bool(self.settings(POOLING).get("pooling_mode_cls_token"))
        self._query_prefix, self._passage_prefix = self._prefixes()
        self._remembered = lru_cache(_REMEMBERED)(self._vector)
        self.embed(["A model that cannot run fails here, and not halfway through a job."])

    @cached_property
    def key(self) -> str:
        """What stored vectors are filed under: the same weights under another name are the same model."""
        digest = hashlib.sha256(f"{self.length} {self._passage_prefix}".encode())
        for path in sorted(self.weights.parent.glob(f"{self.weights.name}*")):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:12]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, dimensions) of int8."""
        return np.array(in_parallel(self._remembered, (self._passage_prefix + text for text in texts)))

    def embed_query(self, text: str) -> np.ndarray:
        return self._remembered(self._query_prefix + text)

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
        states = self.run(text)
        pooled = states[0] if self._by_first_token else states.mean(axis=0)
        return np.rint(pooled * 127 / np.abs(pooled).max()).astype(np.int8)

    def _prefixes(self) -> tuple[str, str]:
        """What its authors put before a query and a passage. Those of e5 say so only on their card."""
        if prompts := self.settings(PROMPTS).get("prompts"):
            return prompts.get("query", ""), prompts.get("passage") or prompts.get("document", "")
        card = (self.folder / CARD).read_bytes() if (self.folder / CARD).is_file() else b""
        return ("query: ", "passage: ") if b'"query: "' in card and b'"passage: "' in card else ("", "")


class Reranker(Network):
    """Reads a query and a passage together."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._remembered = lru_cache(_REMEMBERED)(self._score)
        if self.run("A query", "A passage").size != 1:
            raise NoModel("it is no cross-encoder, since it does not give one score")

    def scores(self, query: str, passages: Sequence[str]) -> np.ndarray:
        """The log-odds that each passage answers."""
        return np.array(in_parallel(partial(self._remembered, query), passages))

    def _score(self, query: str, passage: str) -> float:
        return float(self.run(query, passage).item())


class Loaded(NamedTuple):
    model: Model | None
    warning: str | None = None  # why there is none, unless none was wanted


class ModelNames(NamedTuple):
    """Each stands in for its variable."""

    model: str | None = None
    reranker: str | None = None


class Models(NamedTuple):
    model: Model | None = None
    reranker: Reranker | None = None
    warning: str | None = None  # why one that was wanted is missing


def load_model(name: str | None = None) -> Loaded:
    """The named model, or WEBMINE_MODEL's, or the default. A process tries each name only once."""
    name = _named(name, "WEBMINE_MODEL") or DEFAULT_MODEL
    return Loaded(*_load(Model, name, "WEBMINE_MODEL", "ranked by their words alone"))


def load_models(names: ModelNames = ModelNames()) -> Models:  # noqa: B008
    """Without an embedding model, a cross-encoder is loaded only if one is named."""
    model, warning = load_model(names.model)
    name = _named(names.reranker, "WEBMINE_RERANKER") or (DEFAULT_RERANKER if model else _NONE)
    reranker, other_warning = _load(Reranker, name, "WEBMINE_RERANKER", "graded less surely")
    return Models(model, reranker, warning or other_warning)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    floats = vectors.astype(np.float32)
    return floats / np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-9)


def _named(name: str | None, variable: str) -> str:
    return (name or os.environ.get(variable, "")).strip()


@cache
def _load(kind: type[Network], name: str, variable: str, without: str) -> tuple[Any, str | None]:
    if name.lower() == _NONE:
        return None, None
    try:
        return kind(model_folder(name)), None
    except Exception as error:  # tokenizers and onnxruntime raise plain Exceptions for damaged files
        cause = str(error).partition("\n")[0].rstrip(".")
        hint = Hint.for_the_host(f"Set {variable} to a folder that holds a model, or to none.")
        return None, Message(f"The model {name} is not available ({cause}), so pages are {without}.", hint)
