"""The characters of a PDF page with their places, as PDFium gives them."""

from ctypes import c_double
from math import hypot
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

LINE_END_HYPHEN = "\ufffe"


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
        self.text: str = layer.get_text_range()
        if len(self.text) != (count := layer.count_chars()):  # PDFium left control characters out
            codes = (pdfium_c.FPDFText_GetUnicode(self._layer, index) for index in range(count))
            self.text = "".join(chr(min(code, 0x10FFFF)) for code in codes).replace("\x02", LINE_END_HYPHEN)

    def box(self, position: int) -> Box:
        """The room that the character takes in its line, which is as high as the type."""
        found = self._rectangle
        pdfium_c.FPDFText_GetLooseCharBox(self._layer, position, found)
        return Box(found.left, found.bottom, found.right, found.top)

    def gap(self, first: int, second: int) -> float:
        """The distance from the end of one character to the start of another, in heights of the type."""
        found = self._rectangle
        pdfium_c.FPDFText_GetLooseCharBox(self._layer, first, found)
        end, height = found.right, found.top - found.bottom
        pdfium_c.FPDFText_GetLooseCharBox(self._layer, second, found)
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
