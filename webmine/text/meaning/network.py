"""Run a transformer on tokens. Weights that are published without ONNX are made into an 8-bit graph first."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import constants, metadata_load
from tokenizers import Tokenizer, Truncation

from webmine import __version__
from webmine.text.meaning.download import CARD, CONFIG, LENGTH, TOKENIZER, NoModel, weights_in

_LONGEST = 512  # tokens; no passage is longer
_CHARACTERS_A_TOKEN = 10  # at most, so that a huge text is not tokenised in vain
_MULTILINGUAL_VOCABULARY = 100_000  # tokens; models of one language have 30,000 to 50,000
_THREADS = 4


class Network:
    """A model's tokenizer and weights."""

    def __init__(self, folder: Path) -> None:
        weights = weights_in(folder)
        if weights is None or not (folder / TOKENIZER).is_file():
            raise NoModel(f"its folder needs {TOKENIZER}, and onnx/model.onnx or model.safetensors")
        self.folder, self.weights = folder, weights
        config = self.settings(CONFIG)
        self.length = self.settings(LENGTH).get("max_seq_length") or _LONGEST
        self.length = min(self.length, _LONGEST, config.get("max_position_embeddings", _LONGEST))
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=self.length)
        self._tokenizer = tokenizer.compile()
        self._session = _session(weights if weights.suffix == ".onnx" else _graph_of(weights, config))
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._languages = _languages(folder)

    def settings(self, file: str) -> dict[str, Any]:
        return json.loads((self.folder / file).read_bytes()) if (self.folder / file).is_file() else {}

    def knows(self, language: str | None) -> bool:
        """Whether it has a say in a language, given as ISO 639-1. It has where the language is not known."""
        return not language or self._languages is None or language in self._languages

    def run(self, text: str, second: str | None = None) -> np.ndarray:
        """The output for a text or a pair. Each is run alone, so that it depends on no other."""
        most = self.length * _CHARACTERS_A_TOKEN
        tokens = self._tokenizer.encode(text[:most] if second is None else (text[:most], second[:most]))
        ids, types = np.array([tokens.ids], np.int64), np.array([tokens.type_ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": types}
        return self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]


def in_parallel(function: Callable[[str], Any], texts: Iterable[str]) -> list[Any]:
    with ThreadPoolExecutor(min(_THREADS, os.cpu_count() or 1)) as threads:
        return list(threads.map(function, texts))


def _graph_of(weights: Path, config: dict[str, Any]) -> Path | bytes:
    """It takes a second to make, so it is kept beside Hugging Face's cache, where that can be written."""
    stamp = f"{__version__} {weights.resolve()} {weights.stat().st_mtime_ns}"
    kept = Path(
        constants.HF_ASSETS_CACHE, "webmine", f"{hashlib.sha256(stamp.encode()).hexdigest()[:16]}.onnx"
    )
    if kept.is_file():
        return kept
    from webmine.text.meaning.bert import bert_graph

    graph = bert_graph(weights, config)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        draft = kept.with_suffix(f".{os.getpid()}")
        draft.write_bytes(graph)
        draft.replace(kept)
    return graph


def _session(graph: Path | bytes) -> Any:
    # Unless told before it is imported, onnxruntime makes a device id and reports its use to Microsoft.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a text to a thread wastes less than all threads on one text
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _languages(folder: Path) -> set[str] | None:
    """Those that the model's card names, else a guess by the size of its vocabulary. None stands for all."""
    stated = (metadata_load(folder / CARD) or {}).get("language") if (folder / CARD).is_file() else None
    if not stated:
        vocabulary = json.loads((folder / TOKENIZER).read_bytes())["model"]["vocab"]
        return None if len(vocabulary) >= _MULTILINGUAL_VOCABULARY else {"en"}
    languages = {str(code).partition("-")[0] for code in ([stated] if isinstance(stated, str) else stated)}
    return None if "multilingual" in languages else languages
