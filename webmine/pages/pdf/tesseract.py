"""Tesseract's engine, loaded once for all pages, with the languages that the system has installed.

The library in tesserocr's wheel reads a page in much less time than the `tesseract` command, which only
says where those languages are.
"""

import os
import shutil
import subprocess
import threading
import time
from functools import cache, lru_cache
from typing import Any, NamedTuple

from webmine.outcomes import NotRead, Outcome
from webmine.pages.pdf.ocr_settings import read_settings
from webmine.pages.pdf.scans import Pixels

DOTS_PER_INCH = 200
_LOCK = threading.Lock()  # an engine holds the page that it is reading
_LONGEST_WAIT = 2**31 - 1  # milliseconds


class Word(NamedTuple):
    line: tuple[str, ...]  # the numbers of its block, paragraph and line
    left: int
    top: int
    width: int
    height: int
    confidence: float  # of 100
    text: str


def unread(cause: str) -> NotRead:
    return NotRead(Outcome.SCAN, cause)


class Tesseract:
    """For one page, whose time limit begins now. Raises NotRead with the cause, as its methods do."""

    def __init__(self) -> None:
        if not (program := shutil.which("tesseract")):
            raise unread("install Tesseract (Debian: tesseract-ocr), then run `webmine reread`")
        self.languages, self._timeout = read_settings()
        self._deadline = time.monotonic() + self._timeout
        self._folder = _language_folder(program, os.environ.get("TESSDATA_PREFIX"))
        if missing := [name for name in self.languages.split("+") if not self.has(name)]:
            raise unread(f"Tesseract lacks the language '{missing[0]}' of WEBMINE_OCR_LANGUAGES")

    def has(self, language: str) -> bool:
        return os.path.isfile(os.path.join(self._folder, f"{language}.traineddata"))

    def words(self, pixels: Pixels, languages: str, is_one_block: bool = False) -> list[Word]:
        with _LOCK:
            engine = self._shown(pixels, languages, mode=6 if is_one_block else 3)
            is_done = engine.Recognize(min(self._milliseconds_left(), _LONGEST_WAIT))
            self._milliseconds_left()
            if not is_done:
                raise unread("Tesseract failed")
            rows = [row.split("\t") for row in engine.GetTSVText(0).splitlines()]
        return [_word(*row[2:]) for row in rows if len(row) == 12 and row[11].strip()]

    def script(self, pixels: Pixels) -> str | None:
        """Such as "Cyrillic", whichever way the page is turned."""
        if not self.has("osd"):
            return None
        with _LOCK:
            found = self._shown(pixels, "osd", mode=0).DetectOrientationScript()
        return found["script_name"] if found and found["script_conf"] > 1 else None

    def _shown(self, pixels: Pixels, languages: str, mode: int) -> Any:
        self._milliseconds_left()
        engine, (height, width) = _engine(self._folder, languages), pixels.shape
        engine.SetPageSegMode(mode)
        engine.SetImageBytes(pixels.tobytes(), width, height, 1, width)
        engine.SetSourceResolution(DOTS_PER_INCH)
        return engine

    def _milliseconds_left(self) -> int:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise unread(f"OCR took over WEBMINE_OCR_TIMEOUT ({self._timeout:g} s)")
        return int(1000 * left) + 1


def _word(*cells: str) -> Word:
    left, top, width, height = map(int, cells[4:8])
    return Word(cells[:3], left, top, width, height, float(cells[8]), cells[9].strip())


@cache
def _language_folder(program: str, prefix: str | None) -> str:
    """It depends on the prefix, which the program takes from the environment."""
    said = subprocess.run([program, "--list-langs"], capture_output=True, text=True, errors="replace").stdout
    if said.count('"') < 2:
        raise unread("install Tesseract 5 or later, then run `webmine reread`")
    return said.split('"')[1]


@lru_cache(maxsize=3)
def _engine(folder: str, languages: str) -> Any:
    try:
        import tesserocr
    except ImportError:
        raise unread("install the Python package tesserocr, then run `webmine reread`") from None

    tesserocr.set_leptonica_log_level(tesserocr.LeptLogLevel.NONE)
    variables = {"debug_file": os.devnull, "min_characters_to_try": "20"}
    try:
        return tesserocr.PyTessBaseAPI(folder, languages, variables=variables)
    except RuntimeError:
        raise unread(f"Tesseract could not load the language '{languages}'") from None
