"""Find a model's files: in a folder, in Hugging Face's cache, or by one download that cannot hang."""

import io
import logging
import threading
import time
from collections import deque
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import logging as hub_logging
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn
from tqdm import tqdm

from webmine.errors import WebmineError

TOKENIZER, CARD, POOLING, CONFIG = "tokenizer.json", "README.md", "1_Pooling/config.json", "config.json"
# The first of these that a model has is used.
WEIGHTS = (
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model.onnx",
    "model.safetensors",
)
PATIENCE_SECONDS = 8.0
_LEAST_BYTES = 500_000  # in any stretch of PATIENCE_SECONDS
_POLL_SECONDS = 0.1


class NoModel(WebmineError):
    """The embedding model cannot be had. The message says why."""


def model_folder(name: str) -> Path:
    """The folder with the files of a model, which is named by its path or as on Hugging Face."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    try:
        cached = try_to_load_from_cache(name, TOKENIZER)
    except HFValidationError:
        raise NoModel("it is neither a folder nor the name of a model on Hugging Face") from None
    if isinstance(cached, str) and weights_in(Path(cached).parent):
        return Path(cached).parent
    return _Download(name).wait()


def weights_in(folder: Path) -> Path | None:
    return next((folder / file for file in WEIGHTS if (folder / file).is_file()), None)


class _Download(threading.Thread):
    """The library's timeouts yield to the environment and are retried, so a thread is left behind instead."""

    def __init__(self, model: str) -> None:
        super().__init__(daemon=True)
        self._model = model
        self._arrived = self._expected = 0
        self._outcome: Path | Exception | None = None

    def wait(self) -> Path:
        hub_logging.set_verbosity_error()
        for client in ("httpx", "httpx2"):  # whichever the library uses, it logs each request
            logging.getLogger(client).setLevel(logging.WARNING)
        console = Console(stderr=True)
        columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
        patience = round(PATIENCE_SECONDS / _POLL_SECONDS)
        history: deque[int] = deque(maxlen=patience)
        self.start()
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task(f"Downloading {self._model}, once", total=None)
            tick = time.monotonic()
            while self.is_alive():
                if len(history) == patience and self._arrived - history[0] < _LEAST_BYTES:
                    raise NoModel("Hugging Face does not answer, or too slowly")
                history.append(self._arrived)
                bar.update(task, completed=self._arrived, total=self._expected or None)
                tick += _POLL_SECONDS
                self.join(max(0.0, tick - time.monotonic()))
        if isinstance(self._outcome, Path):
            console.print(f"Downloaded the model {self._model}.", markup=False, highlight=False)
            return self._outcome
        raise _explained(self._outcome)

    def run(self) -> None:
        try:
            self._outcome = self._fetch()
        except Exception as error:  # whatever the network did, the waiting thread reports it
            self._outcome = error

    def _fetch(self) -> Path:
        offered = {file.rfilename for file in HfApi().model_info(self._model).siblings or ()}
        weights = next((file for file in WEIGHTS if file in offered), None)
        if weights is None or TOKENIZER not in offered:
            raise NoModel(f"it lacks {TOKENIZER}, or weights as ONNX or safetensors")
        counter = self._counter()
        # The tokenizer comes last: a model whose tokenizer is in the cache is whole.
        for file in [weights, *offered.intersection([CARD, POOLING, CONFIG]), TOKENIZER]:
            path = hf_hub_download(self._model, file, tqdm_class=counter)
        return Path(path).parent

    def _counter(self) -> type[tqdm]:
        download = self

        class Counter(tqdm):
            def __init__(self, *arguments: Any, **options: Any) -> None:
                download._expected += (options.get("total") or 0) - options.get("initial", 0)
                super().__init__(total=options.get("total"), file=io.StringIO(), disable=True)

            def update(self, n: float | None = 1) -> None:
                download._arrived += int(n or 0)

        return Counter


def _explained(error: Exception | None) -> NoModel:
    if isinstance(error, NoModel):
        return error
    if isinstance(error, HfHubHTTPError):
        return NoModel(f"Hugging Face answered HTTP {error.response.status_code}")
    if isinstance(error, OSError) and error.filename:
        return NoModel(f"{error.filename} cannot be written: {error.strerror}")
    return NoModel("Hugging Face cannot be reached")
