"""The settings of OCR, which travel to worker processes in the environment."""

import math
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from webmine.errors import InputError

NAMES = ("WEBMINE_OCR_LANGUAGES", "WEBMINE_OCR_TIMEOUT")
_DEFAULT_TIMEOUT = 60  # seconds a page


class OcrSettings(NamedTuple):
    languages: str  # as Tesseract takes them: "eng+hin"
    timeout: float


def read_settings(values: Mapping[Any, Any] = os.environ) -> OcrSettings:
    """Raises InputError for a time limit that is not a positive number."""
    languages, timeout = (values.get(name) for name in NAMES)
    try:
        seconds = float(timeout or _DEFAULT_TIMEOUT)
    except ValueError:
        seconds = 0
    if not 0 < seconds < math.inf:
        raise InputError(f"WEBMINE_OCR_TIMEOUT must be a number of seconds above 0, not {timeout!r}.")
    return OcrSettings(
        "+".join((languages or "").replace(",", " ").replace("+", " ").split()) or "eng", seconds
    )


def use_settings(settings: OcrSettings) -> None:
    os.environ.update(zip(NAMES, map(str, settings), strict=True))
