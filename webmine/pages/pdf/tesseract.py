"""Tesseract's engine, loaded once for all pages, with the languages that the system has installed.

The library in tesserocr's wheel reads a page in much less time than the `tesseract` command, which says
where those languages are. The command reads the page itself if it does not say, or if there is no wheel.
"""

import os
import re
import shutil
import subprocess
import threading
import time
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any, NamedTuple

from webmine.outcomes import NotRead, Outcome
from webmine.pages.pdf.ocr_settings import read_settings
from webmine.pages.pdf.scans import Pixels

DOTS_PER_INCH = 200
_LOCK = threading.Lock()  # an engine holds the page that it is reading
_LONGEST_WAIT = 2**31 - 1  # milliseconds
_LISTING = re.compile(r'List of [^"\n]*(?:"(?P<folder>[^"]*)")?[^\n]*(?P<names>.*)', re.DOTALL)
_LISTING_SECONDS = 5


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
        self._program = program
        self._folder, self._installed = _installation(program, os.environ.get("TESSDATA_PREFIX"))
        if missing := [name for name in self.languages.split("+") if not self.has(name)]:
            raise unread(f"Tesseract lacks the language '{missing[0]}' of WEBMINE_OCR_LANGUAGES")

    def has(self, language: str) -> bool:
        if self._folder:
            return os.path.isfile(os.path.join(self._folder, f"{language}.traineddata"))
        return self._installed is None or language in self._installed

    def words(self, pixels: Pixels, languages: str, is_one_block: bool = False) -> list[Word]:
        read = self._by_library if self._folder else self._by_command
        rows = [row.split("\t") for row in read(pixels, languages, 6 if is_one_block else 3).splitlines()]
        return [_word(*row[2:]) for row in rows if len(row) == 12 and row[0] == "5" and row[11].strip()]

    def _by_command(self, pixels: Pixels, languages: str, mode: int) -> str:
        options = ["-l", languages, "--dpi", str(DOTS_PER_INCH), "--psm", str(mode)]
        try:
            done = subprocess.run(
                [self._program, "stdin", "stdout", *options, "-c", "tessedit_create_tsv=1"],
                input=b"P5 %d %d 255\n" % pixels.shape[::-1] + pixels.tobytes(),
                capture_output=True,
                timeout=min(self._milliseconds_left(), _LONGEST_WAIT) / 1000,
                env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # the workers fill the cores already
            )
        except subprocess.TimeoutExpired:
            raise self._too_slow() from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").splitlines()[-1:]
            raise unread(f"Tesseract failed: {''.join(said) or done.returncode}")
        return done.stdout.decode(errors="replace")

    def _by_library(self, pixels: Pixels, languages: str, mode: int) -> str:
        with _LOCK:
            engine = self._shown(pixels, languages, mode)
            is_done = engine.Recognize(min(self._milliseconds_left(), _LONGEST_WAIT))
            self._milliseconds_left()
            if not is_done:
                raise unread("Tesseract failed")
            return str(engine.GetTSVText(0))

    def script(self, pixels: Pixels) -> str | None:
        """Such as "Cyrillic", whichever way the page is turned."""
        if not self._folder or not self.has("osd"):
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
            raise self._too_slow()
        return int(1000 * left) + 1

    def _too_slow(self) -> NotRead:
        return unread(f"OCR took over WEBMINE_OCR_TIMEOUT ({self._timeout:g} s)")


def _word(*cells: str) -> Word:
    left, top, width, height = map(int, cells[4:8])
    return Word(cells[:3], left, top, width, height, float(cells[8]), cells[9].strip())


@cache
def _installation(program: str, prefix: str | None) -> tuple[str, list[str] | None]:
    """The folder for the library, which Tesseract 4 does not name, and the languages if they are listed.

    They depend on the prefix, which the program takes from the environment.
    """
    try:
        command = [program, "--list-langs"]
        said = subprocess.run(command, input=b"", capture_output=True, timeout=_LISTING_SECONDS).stdout
    except subprocess.TimeoutExpired:
        return "", None
    if not (listing := _LISTING.match(os.fsdecode(said))):
        return "", None
    return (find_spec("tesserocr") and listing["folder"]) or "", listing["names"].split()


@lru_cache(maxsize=3)
def _engine(folder: str, languages: str) -> Any:
    import tesserocr

    tesserocr.set_leptonica_log_level(tesserocr.LeptLogLevel.NONE)
    variables = {"debug_file": os.devnull, "min_characters_to_try": "20"}
    try:
        return tesserocr.PyTessBaseAPI(folder, languages, variables=variables)
    except RuntimeError:
        raise unread(f"Tesseract could not load the language '{languages}'") from None
