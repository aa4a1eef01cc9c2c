"""Tell a page that is a picture of print from one of text, and draw it for OCR."""

from contextlib import closing
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from numpy.typing import NDArray

from webmine.pages.pdf.reflow import PrintedLine
from webmine.pages.pdf.sheet import Sheet, drawn, placed

Pixels = NDArray[np.uint8]  # grey, by rows

_MARGIN = 0.12  # of the page's height; whatever stands there may be a stamp
_LONGEST_STAMP, _LONGEST_CAPTION = 1500, 600  # characters elsewhere, on a full-page picture and on a smaller
_SHORT_STAMP = 120
_TALLEST_STAMP = 0.25  # of the page; small print may be longer than the longest stamp
_LEAST_PICTURE = 0.02  # of the page
_MANY_SHAPES = 100  # a page of so many and no text may have its letters drawn as outlines
_TELLING_SCANS = 10
_LONGEST_SIDE = 3600  # pixels
_STRIP = 96  # points; so narrow that a slanting line stays level within it
_CONTRAST, _EDGES = 25, 16  # of grey, and the changes by so much in a row of print across a strip


class ScanFinder:
    """For the pages of one file, in which a background or a logo is looked at only once."""

    def __init__(self) -> None:
        self._print_in: dict[tuple[Any, ...], int] = {}
        self._has_text, self._full_page_scans = False, 0

    def is_scan(self, sheet: Sheet, lines: list[PrintedLine]) -> bool:
        top, bottom = _MARGIN * sheet.height, (1 - _MARGIN) * sheet.height
        body = [line for line in lines if top < line.y < bottom]
        self._has_text |= bool(body)
        length, height = sum(len(line.text) for line in body), sum(line.size for line in body)
        if length > _LONGEST_STAMP and height > _TALLEST_STAMP * sheet.height:
            return False
        page, share, sizes = sheet.page, 0.0, []
        for image, outer in drawn(page, pdfium_c.FPDF_PAGEOBJ_IMAGE):
            matrix = placed(image, outer)
            share += abs(matrix.a * matrix.d - matrix.b * matrix.c) / max(
                page.get_width() * page.get_height(), 1
            )
            sizes.append(pdfium_c.FPDFImageObj_GetImageDataRaw(image, None, 0))
        if not lines and not (self._has_text and 0 < share < 0.5):  # which may be a blank page's watermark
            return bool(sizes) or pdfium_c.FPDFPage_CountObjects(page) >= _MANY_SHAPES
        if share < _LEAST_PICTURE or (share < 0.5 and length > _LONGEST_CAPTION) or _is_searchable(page):
            return False
        is_bare = not self._has_text and sum(len(line.text) for line in lines) <= _SHORT_STAMP
        # To draw each page of a long scan would take longer than a file may.
        if share >= 0.5 and (is_bare or self._full_page_scans >= _TELLING_SCANS):
            return True
        if (key := (round(share, 4), *sizes)) not in self._print_in:
            with closing(page.pdf[sheet.number]) as unturned:
                pixels, _ = picture_of(unturned, 1)
            self._print_in[key] = max(count_print(pixels), count_print(pixels.T))
            self._full_page_scans += share >= 0.5 and self._print_in[key] > 1
        return self._print_in[key] >= (max(2, len(body) / 2 * (share < 0.5)) if body or not lines else 1)


def _is_searchable(page: pdfium.PdfPage) -> bool:
    """Whether it has been through OCR already, which writes its words in invisible ink."""
    modes = (
        pdfium_c.FPDFTextObj_GetTextRenderMode(text) for text, _ in drawn(page, pdfium_c.FPDF_PAGEOBJ_TEXT)
    )
    return pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE in modes


def picture_of(page: pdfium.PdfPage, scale: float) -> tuple[Pixels, float]:
    """The page without its text layer, and the pixels to a point, which are fewer for a huge page."""
    for text, _ in drawn(page, pdfium_c.FPDF_PAGEOBJ_TEXT):
        pdfium_c.FPDFPageObj_SetIsActive(text, False)
    scale = min(scale, _LONGEST_SIDE / max(*page.get_size(), 1))
    bitmap = page.render(scale, grayscale=True, draw_annots=False, may_draw_forms=False)
    pixels = bitmap.to_numpy().copy()
    bitmap.close()
    return pixels, scale


def count_print(pixels: Pixels) -> int:
    """The level lines of print, as busy rows between quiet ones. The picture has a pixel to a point."""
    edges = np.abs(np.diff(pixels.astype(np.int16))) > _CONTRAST
    most = 0
    for left in range(0, edges.shape[1], _STRIP // 2):
        counts = edges[:, left : left + _STRIP].sum(axis=1)
        is_busy = counts[(counts >= _EDGES) | (counts <= _EDGES // 4)] >= _EDGES
        starts, ends = np.flatnonzero(np.diff(is_busy, prepend=False, append=False)).reshape(-1, 2).T
        most = max(most, int(((ends - starts >= 2) & (ends - starts <= 30)).sum()))
    return most
