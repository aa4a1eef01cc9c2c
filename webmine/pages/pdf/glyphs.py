"""The characters of a PDF page with their places, and the accents that are drawn over them."""

import re
import unicodedata
from ctypes import CFUNCTYPE, byref, c_double, c_int, cast
from math import hypot
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

LINE_END_HYPHEN = "\ufffe"
_COMBINING = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_COMBINING))}]")
_DOTTED = {"ı": "i", "ȷ": "j"}
_REACH = 120  # characters; PDFium may put an accent at the end of its letter's line
# The commonest call by far. Without the declared types of its arguments, it takes half the time.
_measure = cast(pdfium_c.FPDFText_GetLooseCharBox, CFUNCTYPE(c_int))


class Box(NamedTuple):
    """In points from the bottom left of the page."""

    left: float
    bottom: float
    right: float
    top: float


class Glyphs:
    """A page's characters. A position in `text` is also the position that the methods take."""

    def __init__(self, layer: pdfium.PdfTextPage) -> None:
        self._layer = layer.raw
        self._rectangle = pdfium_c.FS_RECTF()
        self._into_rectangle = byref(self._rectangle)
        self.text: str = layer.get_text_range()
        if len(self.text) != (count := layer.count_chars()):  # PDFium left control characters out
            codes = (pdfium_c.FPDFText_GetUnicode(self._layer, index) for index in range(count))
            self.text = "".join(chr(min(code, 0x10FFFF)) for code in codes).replace("\x02", LINE_END_HYPHEN)

    def box(self, position: int) -> Box:
        """The room that the character takes in its line, which is as high as the type."""
        found = self._rectangle
        _measure(self._layer, position, self._into_rectangle)
        return Box(found.left, found.bottom, found.right, found.top)

    def bounds(self, first: int, last: int) -> tuple[float, float, float, float]:
        """The box of one character, widened to the end of another."""
        found = self._rectangle
        _measure(self._layer, last, self._into_rectangle)
        right = found.right
        _measure(self._layer, first, self._into_rectangle)
        return found.left, found.bottom, right, found.top

    def gap(self, first: int, second: int) -> float:
        """The distance from the end of one character to the start of another, in heights of the type."""
        found = self._rectangle
        _measure(self._layer, first, self._into_rectangle)
        end, height = found.right, found.top - found.bottom
        _measure(self._layer, second, self._into_rectangle)
        return abs(found.left - end) / height if height else 0

    def font_size(self, position: int) -> float:
        matrix = pdfium_c.FS_MATRIX()
        pdfium_c.FPDFText_GetMatrix(self._layer, position, matrix)
        return abs(pdfium_c.FPDFText_GetFontSize(self._layer, position)) * hypot(matrix.c, matrix.d)

    def baseline(self, position: int) -> float:
        return self.origin(position)[1]

    def origin(self, position: int) -> tuple[float, float]:
        """Where the pen stood to draw the character."""
        x, y = c_double(), c_double()
        pdfium_c.FPDFText_GetCharOrigin(self._layer, position, x, y)
        return x.value, y.value

    def is_drawn(self, position: int) -> bool:
        """False for the spaces and line breaks that PDFium guessed."""
        return not pdfium_c.FPDFText_IsGenerated(self._layer, position)


def accent_edits(glyphs: Glyphs) -> dict[int, str]:
    """What to write in place of the characters at some positions. An accent over no letter stays."""
    text = glyphs.text
    edits: dict[int, str] = {}
    for accent in _ACCENT.finditer(text):
        at = accent.start()
        if (letter := _letter_under(glyphs, at)) is None:
            continue
        base = edits.get(letter) or _DOTTED.get(text[letter], text[letter])
        edits[letter] = unicodedata.normalize("NFC", base + _COMBINING[accent[0]])
        edits[at] = ""
    for at in list(edits):
        for space in (at - 1, at + 1):
            if text[space : space + 1] == " " and _is_inside_word(glyphs, space, edits):
                edits[space] = ""
    return edits


def _letter_under(glyphs: Glyphs, at: int) -> int | None:
    accent = glyphs.box(at)
    reach = 2 if glyphs.text[at].isascii() else _REACH  # ` ^ and ~ are common in code
    for distance in range(1, reach + 1):
        for position in (at + distance, at - distance):
            character = glyphs.text[position : position + 1]
            if character.isalpha() and character not in _COMBINING and _covers(accent, glyphs.box(position)):
                return position
    return None


def _covers(accent: Box, letter: Box) -> bool:
    overlap = min(accent.right, letter.right) - max(accent.left, letter.left)
    narrower = min(accent.right - accent.left, letter.right - letter.left)
    return overlap > 0.6 * narrower > 0 and abs(accent.bottom - letter.bottom) < 0.5 * (
        letter.top - letter.bottom
    )


def _is_inside_word(glyphs: Glyphs, space: int, edits: dict[int, str]) -> bool:
    """PDFium takes the step to or from an accent for a space."""
    kept = [
        position
        for position in range(max(0, space - 4), min(len(glyphs.text), space + 5))
        if edits.get(position, glyphs.text[position]).strip()
    ]
    before, after = [at for at in kept if at < space], [at for at in kept if at > space]
    if not before or not after:
        return False
    first, second = glyphs.box(before[-1]), glyphs.box(after[0])
    return abs(second.left - first.right) < 0.1 * (first.top - first.bottom)
