"""One page of a PDF, turned so that its text is upright, and what it draws besides text."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from ctypes import c_float, c_int
from functools import cached_property
from itertools import islice, pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

_SAMPLED = 3  # characters that tell which way the text runs
_DEEPEST_FORM = 15
_THIN = 2.5  # points
_MOST_STROKES, _MOST_POINTS = 5000, 1000  # of a page and of one path; more make a drawing, not a table
_UNTURNED = pdfium.PdfMatrix()


class Rule(NamedTuple):
    """A straight line, in points from the top left of the page."""

    at: float
    start: float
    end: float


class Rules(NamedTuple):
    across: list[Rule]
    down: list[Rule]


NO_RULES = Rules([], [])


class Sheet:
    def __init__(self, page: pdfium.PdfPage, number: int) -> None:
        self.page, self.number, self.turn = page, number, _UNTURNED
        self.layer, (width, self.height) = page.get_textpage(), page.get_size()
        if quarters := _quarter_turns(self.layer):
            self.turn = _UNTURNED.rotate(90 * quarters).translate(*_corner(quarters, width, self.height))
            self.height = width if quarters % 2 else self.height
            for index in range(pdfium_c.FPDFPage_CountObjects(page)):
                pdfium_c.FPDFPageObj_Transform(pdfium_c.FPDFPage_GetObject(page, index), *self.turn.get())
            self.layer.close()
            self.layer = page.get_textpage()

    @cached_property
    def rules(self) -> Rules:
        rules = Rules([], [])
        paths = drawn(self.page, pdfium_c.FPDF_PAGEOBJ_PATH)
        for (x, y), (x2, y2) in islice((each for path in paths for each in _strokes(*path)), _MOST_STROKES):
            (left, right), (top, bottom) = sorted((x, x2)), sorted((self.height - y, self.height - y2))
            if bottom - top < _THIN < right - left:
                rules.across.append(Rule(top, left, right))
            elif right - left < _THIN < bottom - top:
                rules.down.append(Rule(left, top, bottom))
        return Rules(*map(sorted, rules))


@contextmanager
def upright(pdf: pdfium.PdfDocument, number: int) -> Iterator[Sheet]:
    """PDFium orders the characters as the page is shown, so its /Rotate is taken off for the while."""
    with closing(pdf[number]) as page:
        if rotation := page.get_rotation():
            page.set_rotation(0)
        yield Sheet(page, number)
        if rotation:
            page.set_rotation(rotation)


def drawn(page: pdfium.PdfPage, kind: int) -> Iterator[tuple[Any, pdfium.PdfMatrix]]:
    """PDFium's objects of one kind, each with the matrix of the forms that hold it."""

    def among(parts: Iterator[Any], outer: pdfium.PdfMatrix, depth: int) -> Iterator[Any]:
        for part in parts:
            if (found := pdfium_c.FPDFPageObj_GetType(part)) == kind:
                yield part, outer
            elif found == pdfium_c.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                inner = range(pdfium_c.FPDFFormObj_CountObjects(part))
                held = (pdfium_c.FPDFFormObj_GetObject(part, index) for index in inner)
                yield from among(held, placed(part, outer), depth + 1)

    count = pdfium_c.FPDFPage_CountObjects(page)
    return among((pdfium_c.FPDFPage_GetObject(page.raw, index) for index in range(count)), _UNTURNED, 0)


def placed(part: Any, outer: pdfium.PdfMatrix) -> pdfium.PdfMatrix:
    pdfium_c.FPDFPageObj_GetMatrix(part, own := pdfium_c.FS_MATRIX())
    return pdfium.PdfMatrix.from_raw(own).multiply(outer)


def _quarter_turns(layer: pdfium.PdfTextPage) -> int:
    """How often to turn the page clockwise."""
    count, matrix, turns = layer.count_chars(), pdfium_c.FS_MATRIX(), Counter[int]()
    for position in range(count // _SAMPLED // 2, count, max(count // _SAMPLED, 1)):
        while position + 1 < count and pdfium_c.FPDFText_IsGenerated(layer.raw, position):
            position += 1
        pdfium_c.FPDFText_GetMatrix(layer.raw, position, matrix)
        sign = -1 if pdfium_c.FPDFText_GetFontSize(layer.raw, position) < 0 else 1
        heading = [sign * each for each in (matrix.a, matrix.b, -matrix.a, -matrix.b)]
        turns[heading.index(max(heading))] += 1
    return max(turns, key=turns.__getitem__, default=0)


def _corner(quarters: int, width: float, height: float) -> tuple[float, float]:
    return [(0, width), (width, height), (height, 0)][quarters - 1]


def _strokes(path: Any, outer: pdfium.PdfMatrix) -> Iterator[tuple[tuple[float, float], ...]]:
    """The straight pieces of a stroked path. Of a filled one, only slivers: the rest is shading."""
    if (count := pdfium_c.FPDFPath_CountSegments(path)) > _MOST_POINTS:
        return
    matrix, x, y, is_stroked = placed(path, outer), c_float(), c_float(), c_int()
    figures: list[list[tuple[float, float]]] = []
    for index in range(count):
        segment = pdfium_c.FPDFPath_GetPathSegment(path, index)
        if pdfium_c.FPDFPathSegment_GetType(segment) != pdfium_c.FPDF_SEGMENT_LINETO or not figures:
            figures.append([])
        pdfium_c.FPDFPathSegment_GetPoint(segment, x, y)
        figures[-1].append(matrix.on_point(x.value, y.value))
    pdfium_c.FPDFPath_GetDrawMode(path, c_int(), is_stroked)
    for points in figures:
        xs, ys = zip(*points, strict=True)
        yield from pairwise(points) if is_stroked.value else [((min(xs), min(ys)), (max(xs), max(ys)))]
