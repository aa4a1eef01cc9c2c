"""Read a picture of a page with Tesseract."""

import os
import shutil
import subprocess
from itertools import groupby
from statistics import fmean, median
from typing import NamedTuple

import pypdfium2 as pdfium

from webmine.outcomes import NotRead, Outcome
from webmine.pages.pdf.ocr_settings import read_settings, time_listeners
from webmine.pages.pdf.reflow import PrintedLine

_DOTS_PER_INCH = 200
_LONGEST_SIDE = 3600  # pixels
_DOUBTFUL = 50  # Tesseract's confidence, of 100; photographs and pages on their side score less
_NOT_INSTALLED = "install Tesseract (Debian: tesseract-ocr), then run `webmine reread`"


class Picture(NamedTuple):
    image: bytes  # in the PGM format
    scale: float  # pixels to a point


class _Word(NamedTuple):
    line: tuple[str, ...]  # the numbers of its block, paragraph and line
    left: int
    top: int
    width: int
    height: int
    confidence: float
    text: str


def require_tesseract() -> None:
    if not shutil.which("tesseract"):
        raise NotRead(Outcome.SCAN, _NOT_INSTALLED)


def picture_of(page: pdfium.PdfPage) -> Picture:
    scale = min(_DOTS_PER_INCH / 72, _LONGEST_SIDE / max(*page.get_size(), 1))
    bitmap = page.render(scale, grayscale=True)
    picture = Picture(b"P5 %d %d 255\n" % (bitmap.width, bitmap.height) + bitmap.to_numpy().tobytes(), scale)
    bitmap.close()
    return picture


def recognise(picture: Picture, number: int) -> list[PrintedLine]:
    """The lines in reading order; none for a picture without print. Raises NotRead with the cause."""
    words = _run_tesseract(picture)
    if _is_doubtful(words):
        words = _run_tesseract(picture, "--psm", "1")  # finds out which way is up, at twice the cost
    if _is_doubtful(words):
        raise NotRead(Outcome.SCAN, "Tesseract made out no text; check WEBMINE_OCR_LANGUAGES")
    return _lines(words, picture.scale, number)


def _is_doubtful(words: list[_Word]) -> bool:
    is_sideways = sum(word.height > word.width for word in words if len(word.text) > 3) > len(words) / 4
    return bool(words) and (is_sideways or fmean(word.confidence for word in words) < _DOUBTFUL)


def _run_tesseract(picture: Picture, *options: str) -> list[_Word]:
    languages, timeout = read_settings()
    for listener in time_listeners:
        listener(timeout)
    command = ["tesseract", "stdin", "stdout", "-l", languages, "--dpi", str(_DOTS_PER_INCH), *options]
    try:
        done = subprocess.run(
            [*command, "-c", "tessedit_create_tsv=1"],
            input=picture.image,
            capture_output=True,
            timeout=timeout,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # the workers fill the cores already
        )
    except subprocess.TimeoutExpired:
        raise NotRead(Outcome.SCAN, f"OCR took over WEBMINE_OCR_TIMEOUT ({timeout:g} s)") from None
    messages = done.stderr.decode(errors="replace").splitlines()
    if missing := [line.split()[-1] for line in messages if line.startswith("Failed loading language")]:
        raise NotRead(Outcome.SCAN, f"Tesseract lacks the language {missing[0]} of WEBMINE_OCR_LANGUAGES")
    if done.returncode:
        raise NotRead(Outcome.SCAN, f"Tesseract failed: {' '.join(messages[-1:]) or done.returncode}")
    rows = [row.split("\t") for row in done.stdout.decode(errors="replace").splitlines()[1:]]
    return [_word(*row[2:]) for row in rows if len(row) == 12 and row[11].strip()]


def _word(*cells: str) -> _Word:
    left, top, width, height = map(int, cells[4:8])
    return _Word(cells[:3], left, top, width, height, float(cells[8]), cells[9].strip())


def _lines(words: list[_Word], scale: float, number: int) -> list[PrintedLine]:
    usual = median([word.height for word in words] or [0])
    lines = []
    for _, run in groupby(words, key=lambda word: word.line):
        row = list(run)
        left, right = min(word.left for word in row), max(word.left + word.width for word in row)
        bottom = median(word.top + word.height for word in row)
        # Heights vary with the letters, so only a line that is clearly larger counts as another size.
        height = median(word.height for word in row)
        size = 1.4 * (height if height > 1.6 * usual else usual)
        text = " ".join(word.text for word in row)
        lines.append(PrintedLine(text, left / scale, right / scale, bottom / scale, size / scale, number))
    return lines
