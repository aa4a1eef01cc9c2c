"""Find a model's files: in a folder, in Hugging Face's cache, or by one download."""

import logging
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download, model_info, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from webmine.errors import WebmineError

TOKENIZER, CARD, POOLING, CONFIG = "tokenizer.json", "README.md", "1_Pooling/config.json", "config.json"
LENGTH, PROMPTS = "sentence_bert_config.json", "config_sentence_transformers.json"
# The first of these that a model has is used.
WEIGHTS = (
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model.onnx",
    "model.safetensors",
)
_PATIENCE_SECONDS = 8


class NoModel(WebmineError):
    """A model cannot be had. The message says why."""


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
    try:
        return _download(name)
    except NoModel:
        raise
    except HfHubHTTPError as error:
        raise NoModel(f"Hugging Face answered HTTP {error.response.status_code}") from error
    except Exception as error:  # the library passes on whatever its HTTP client raises
        if isinstance(error, OSError) and error.filename:
            raise NoModel(f"{error.filename} cannot be written: {error.strerror}") from error
        raise NoModel("Hugging Face cannot be reached") from error


def weights_in(folder: Path) -> Path | None:
    return next((folder / file for file in WEIGHTS if (folder / file).is_file()), None)


def _download(name: str) -> Path:
    for library in ("huggingface_hub", "httpx", "httpx2"):  # they would log each request
        logging.getLogger(library).setLevel(logging.ERROR)
    offered = {file.rfilename for file in model_info(name, timeout=_PATIENCE_SECONDS).siblings or ()}
    weights = next((file for file in WEIGHTS if file in offered), None)
    if weights is None or TOKENIZER not in offered:
        raise NoModel(f"it lacks {TOKENIZER}, or weights as ONNX or safetensors")
    beside = [CARD, POOLING, CONFIG, LENGTH, PROMPTS, f"{weights}_data", f"{weights}.data"]
    # The tokenizer comes last: a model whose tokenizer is in the cache is whole.
    for file in [weights, *offered.intersection(beside), TOKENIZER]:
        path = hf_hub_download(name, file)
    print(f"Downloaded the model {name}.", file=sys.stderr)
    return Path(path).parent
