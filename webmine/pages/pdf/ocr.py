"""Read a picture of a page with Tesseract, whichever way it is turned and whatever its language."""

import os
import re
import shutil
import subprocess
from itertools import groupby
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from more_itertools import split_when

from webmine.outcomes import NotRead, Outcome
from webmine.pages.pdf.ocr_languages import OF_SCRIPTS, language_of, package_of
from webmine.pages.pdf.ocr_settings import read_settings, time_listeners
from webmine.pages.pdf.reflow import PrintedLine, joined
from webmine.pages.pdf.scans import Pixels

DOTS_PER_INCH = 200
_SOUND = 70  # Tesseract's confidence, of 100
_SAMPLE = 500  # pixels each way, on which to try a turn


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
        raise _unread("install Tesseract (Debian: tesseract-ocr), then run `webmine reread`")


def recognise(pixels: Pixels, scale: float, number: int) -> list[PrintedLine]:
    """The lines in reading order; none for a picture without print. Raises NotRead with the cause."""
    require_tesseract()
    languages = read_settings().languages
    words = _read(pixels, languages)
    if _confidence(words) < _SOUND:
        pixels, words = _turned_upright(pixels, words, languages)
    if words and _confidence(words) < _SOUND and (other := _language_of_script(pixels)):
        languages = _installed(other)
        pixels, words = _turned_upright(pixels, _read(pixels, languages), languages)
    if (other := language_of(" ".join(word.text for word in words))) and other not in languages.split("+"):
        words = _read(pixels, _installed(other))
    if words and _confidence(words) < _SOUND:
        raise _unread("Tesseract is unsure of the text; if the scan is clear, check WEBMINE_OCR_LANGUAGES")
    return _lines(words, scale, number)


def _unread(cause: str) -> NotRead:
    return NotRead(Outcome.SCAN, cause)


def _confidence(words: list[_Word]) -> float:
    """Long words count for more than specks. Tesseract can read down a page, but jumbles the lines."""
    if not words or sum(word.height > word.width for word in words if len(word.text) > 3) > len(words) / 4:
        return 0
    return fmean([word.confidence for word in words], [len(word.text) for word in words])


def _turned_upright(pixels: Pixels, words: list[_Word], languages: str) -> tuple[Pixels, list[_Word]]:
    """Try each turn on the busiest part. Tesseract's own test of orientation needs much text, and errs."""
    if _confidence(words) >= _SOUND:
        return pixels, words
    edges = np.abs(np.diff(pixels.astype(np.int16))) > 60
    top, left = (int(np.convolve(edges.sum(axis), np.ones(_SAMPLE), "valid").argmax()) for axis in (1, 0))
    sample = pixels[top : top + _SAMPLE, left : left + _SAMPLE]

    def sure_letters(turns: int) -> int:
        found = _read(np.rot90(sample, turns), languages, "--psm", "6")
        return sum(len(word.text) for word in found if word.confidence > _SOUND and len(word.text) > 2)

    if turns := max(range(4), key=sure_letters) if edges.any() else 0:
        again = _read(turned := np.rot90(pixels, turns), languages)
        if _confidence(again) > _confidence(words):
            return turned, again
    return pixels, words


def _language_of_script(pixels: Pixels) -> str | None:
    if "osd" not in _languages_installed():
        return None
    said = _tesseract(pixels, "--psm", "0", "-c", "min_characters_to_try=20", may_fail=True)
    script = re.search(r"Script: (\w+)\s+Script confidence: ([\d.]+)", said)
    return OF_SCRIPTS.get(script[1]) if script and float(script[2]) > 1 else None


def _languages_installed() -> list[str]:
    return _tesseract(None, "--list-langs").splitlines()[1:]


def _installed(language: str) -> str:
    if language not in _languages_installed():
        package = package_of(language)
        raise _unread(
            f"install the scan's language for Tesseract (Debian: {package}), then run `webmine reread`"
        )
    return language


def _read(pixels: Pixels, languages: str, *options: str) -> list[_Word]:
    table = _tesseract(pixels, "-l", languages, *options, "-c", "tessedit_create_tsv=1")
    rows = [row.split("\t") for row in table.splitlines()[1:]]
    return [
        _Word(tuple(row[2:5]), *map(int, row[6:10]), float(row[10]), row[11].strip())  # type: ignore[call-arg, arg-type]
        for row in rows
        if len(row) == 12 and row[11].strip()
    ]


def _tesseract(pixels: Pixels | None, *options: str, may_fail: bool = False) -> str:
    timeout = read_settings().timeout
    for listener in time_listeners:
        listener(timeout)
    source = [] if pixels is None else ["stdin", "stdout", "--dpi", str(DOTS_PER_INCH)]
    try:
        done = subprocess.run(
            ["tesseract", *source, *options],
            input=b"" if pixels is None else b"P5 %d %d 255\n" % pixels.shape[::-1] + pixels.tobytes(),
            capture_output=True,
            timeout=timeout,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # the workers fill the cores already
        )
    except subprocess.TimeoutExpired:
        raise _unread(f"OCR took over WEBMINE_OCR_TIMEOUT ({timeout:g} s)") from None
    messages = done.stderr.decode(errors="replace").splitlines()
    if missing := [line.split()[-1] for line in messages if line.startswith("Failed loading language")]:
        raise _unread(f"Tesseract lacks the language {missing[0]} of WEBMINE_OCR_LANGUAGES")
    if done.returncode and not may_fail:
        raise _unread(f"Tesseract failed: {' '.join(messages[-1:]) or done.returncode}")
    return done.stdout.decode(errors="replace")


def _lines(words: list[_Word], scale: float, number: int) -> list[PrintedLine]:
    usual = median([word.height for word in words] or [0])
    lines = []
    for _, run in groupby(words, key=lambda word: word.line):
        row = list(run)
        bottom = median(word.top + word.height for word in row) / scale
        # Heights vary with the letters, so only a line that is clearly larger counts as another size.
        height = median(word.height for word in row)
        size = 1.4 * (height if height > 1.6 * usual else usual) / scale
        pieces = [
            PrintedLine(
                " ".join(word.text for word in part), left / scale, right / scale, bottom, size, number
            )
            for part in split_when(row, lambda a, b: b.left - a.left - a.width > 2 * usual)
            for left, right in [(part[0].left, part[-1].left + part[-1].width)]
        ]
        lines.append(joined(pieces))
    return lines
