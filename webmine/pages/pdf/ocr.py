"""Read a picture of a page with Tesseract, whichever way it is turned and whatever its language."""

from itertools import groupby
from statistics import fmean, median

import numpy as np
from more_itertools import split_when

from webmine.pages.pdf.ocr_languages import OF_SCRIPTS, language_of, package_of
from webmine.pages.pdf.reflow import PrintedLine, joined
from webmine.pages.pdf.scans import Pixels
from webmine.pages.pdf.tesseract import Tesseract, Word, unread

_SOUND = 70  # Tesseract's confidence, of 100
_SAMPLE = 500  # pixels each way, on which to try a turn


def recognise(tesseract: Tesseract, pixels: Pixels, scale: float, number: int) -> list[PrintedLine]:
    """The lines in reading order; none for a picture without print. Raises NotRead with the cause."""
    languages = tesseract.languages
    pixels, words = _read_upright(tesseract, pixels, languages)
    if words and _confidence(words) < _SOUND and (other := OF_SCRIPTS.get(tesseract.script(pixels) or "")):
        languages = _installed(tesseract, other)
        pixels, words = _read_upright(tesseract, pixels, languages)
    if (other := language_of(" ".join(word.text for word in words))) and other not in languages.split("+"):
        words = tesseract.words(pixels, _installed(tesseract, other))
    if words and _confidence(words) < _SOUND:
        raise unread("Tesseract is unsure of the text; if the scan is clear, check WEBMINE_OCR_LANGUAGES")
    return _lines(words, scale, number)


def _confidence(words: list[Word]) -> float:
    """Long words count for more than specks. Tesseract can read down a page, but jumbles the lines."""
    if not words or sum(word.height > word.width for word in words if len(word.text) > 3) > len(words) / 4:
        return 0
    return fmean([word.confidence for word in words], [len(word.text) for word in words])


def _read_upright(tesseract: Tesseract, pixels: Pixels, languages: str) -> tuple[Pixels, list[Word]]:
    """In doubt, try each turn on the busiest part. Tesseract's own test of orientation needs much text."""
    words = tesseract.words(pixels, languages)
    if _confidence(words) >= _SOUND:
        return pixels, words
    edges = np.abs(np.diff(pixels.astype(np.int16))) > 60
    top, left = (int(np.convolve(edges.sum(axis), np.ones(_SAMPLE), "valid").argmax()) for axis in (1, 0))
    sample = pixels[top : top + _SAMPLE, left : left + _SAMPLE]

    def sure_letters(turns: int) -> int:
        found = tesseract.words(np.rot90(sample, turns), languages, is_one_block=True)
        return sum(len(word.text) for word in found if word.confidence > _SOUND and len(word.text) > 2)

    if turns := max(range(4), key=sure_letters) if edges.any() else 0:
        again = tesseract.words(turned := np.rot90(pixels, turns), languages)
        if _confidence(again) > _confidence(words):
            return turned, again
    return pixels, words


def _installed(tesseract: Tesseract, language: str) -> str:
    if not tesseract.has(language):
        advice = f"install the scan's language for Tesseract (Debian: {package_of(language)})"
        raise unread(f"{advice}, then run `webmine reread`")
    return language


def _lines(words: list[Word], scale: float, number: int) -> list[PrintedLine]:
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
