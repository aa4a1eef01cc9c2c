"""Read the text layer of a PDF file."""

import re
import threading
import unicodedata
from collections import Counter
from contextlib import closing
from datetime import date
from itertools import groupby
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document, Segment
from webmine.pages.pdf.reflow import PARAGRAPH_BREAK, Line, paragraphs

MAX_PAGES = 3000

_LOCK = threading.Lock()  # PDFium must never be entered by two threads
_LINE = re.compile(r"[^\r\n\ufffe]+\ufffe?")  # PDFium puts U+FFFE for a hyphen that ends a line
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\ue000-\uf8ff\ufeff\ufffd\uffff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_PAGE_NUMBER = re.compile(r"[-–(\[ ]*(?:page ?)?(\d{1,4})(?: ?(?:of|/) ?\d{1,4})?[-–)\] ]*", re.I)
_NOT_A_TITLE = re.compile(r"^(?:microsoft \w+ -|untitled|document\d*$|\S*\d\S*$)|[_\\]|\.\w{3,4}$", re.I)
_SCANNER = re.compile(r"scan|capture|\bocr|finereader|tesseract", re.I)
_EDGE_LINES = 3  # the most that a running header or footer may have
_STAMP_LENGTH = 60  # characters a page; an archive's stamp on a scan is no text layer
_LONGEST_TITLE = 200


def read_pdf(data: bytes) -> Document:
    """Raises NotRead for a scan, a broken or locked file, or one of more than MAX_PAGES pages."""
    try:
        with _LOCK, closing(pdfium.PdfDocument(data[max(0, data.find(b"%PDF-")) :])) as pdf:
            if len(pdf) > MAX_PAGES:
                raise NotRead(Outcome.TOO_LARGE, f"{len(pdf):,} pages; the limit is {MAX_PAGES:,}")
            pages = [_read_page(pdf, number) for number in range(len(pdf))]
            if _is_scan(pdf, pages):
                raise NotRead(Outcome.SCAN, "the PDF has no text layer; run OCR on it first")
            info = _read_info(pdf)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY)
        why = "the PDF is encrypted" if is_locked else "the file is damaged, or is not a PDF"
        raise NotRead(Outcome.UNREADABLE, why) from error
    lines = _without_running_lines(pages)
    texts = paragraphs(lines)
    return Document(
        text=PARAGRAPH_BREAK.join(texts),
        title=_stated_title(info) or _printed_title(lines),
        published=_creation_date(info),
        segments=[Segment(text) for text in texts],
    )


def _read_page(pdf: pdfium.PdfDocument, number: int) -> list[Line]:
    lines: list[Line] = []
    with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
        for match in _LINE.finditer(layer.get_text_range()):
            if not (text := _clean(match[0])):
                continue
            start = match.end() - len(match[0].lstrip())
            left, bottom, _, top = _character_box(layer, start)
            right = _character_box(layer, match.start() + len(match[0].rstrip()) - 1)[2]
            line = Line(text, left, right, page.get_height() - bottom, top - bottom, number)
            if lines and _is_same_row(lines[-1], line):
                lines[-1].text += text if left - lines[-1].right < line.size / 6 else f" {text}"
                lines[-1].right = right
            else:
                lines.append(line)
    return lines


def _character_box(layer: pdfium.PdfTextPage, position: int) -> tuple[float, float, float, float]:
    return layer.get_charbox(max(0, pdfium_c.FPDFText_GetCharIndexFromTextIndex(layer, position)), loose=True)


def _clean(text: str) -> str:
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return " ".join(_UNPRINTABLE.sub("", text).replace("\ufffe", "-").split())


def _is_same_row(first: Line, second: Line) -> bool:
    """PDFium starts a new line at a superscript."""
    return abs(first.y - second.y) < 0.6 * first.size and -1 < second.left - first.right < first.size


def _is_scan(pdf: pdfium.PdfDocument, pages: list[list[Line]]) -> bool:
    length = sum(len(line.text) for page in pages for line in page)
    if length == 0 or length > _STAMP_LENGTH * len(pages):
        return length == 0
    with closing(pdf[0]) as page:
        pictures = (picture.get_bounds() for picture in page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE]))
        area = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
        return area > 0.8 * page.get_width() * page.get_height()


def _read_info(pdf: pdfium.PdfDocument) -> dict[str, str]:
    try:
        return pdf.get_metadata_dict()
    except UnicodeDecodeError:
        return {}


def _without_running_lines(pages: list[list[Line]]) -> list[Line]:
    """Drop page numbers, and what many pages repeat at the same height of their top or bottom."""
    seen = Counter(key for page in pages for key in set(map(_running_key, page)))
    often = max(2, len(pages) // 3)  # left and right pages may differ

    def is_running(line: Line) -> bool:
        number = _PAGE_NUMBER.fullmatch(line.text)
        if number and int(number[1]) == line.page + 1:
            return True
        is_sentence = line.text.endswith(".") and not line.text.isupper()
        return seen[_running_key(line)] >= often and (not is_sentence or len(pages[line.page]) > 10)

    kept = []
    for page in pages:
        downward = sorted(page, key=lambda line: line.y)
        running: set[int] = set()
        for edge in (downward, downward[::-1]):
            depth = next((index for index, line in enumerate(edge) if not is_running(line)), len(edge))
            if depth <= _EDGE_LINES:  # a deeper likeness is a form or a table, not a header
                running.update(map(id, edge[:depth]))
        kept += [line for line in page if id(line) not in running]
    return kept or [line for page in pages for line in page]


def _running_key(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "#", line.text), round(line.y / 4)


def _stated_title(info: dict[str, str]) -> str:
    title = _clean(info.get("Title", ""))
    return "" if len(title) > _LONGEST_TITLE or _NOT_A_TITLE.search(title) else title


def _printed_title(lines: list[Line]) -> str:
    """The largest type at the top of the first page, or else a short first line."""
    opening = [line for line in lines[:15] if line.page == lines[0].page and len(line.text) > 3]
    if not opening:
        return ""
    largest = max(line.size for line in opening)
    if largest > 1.2 * median(line.size for line in lines):
        runs = groupby(opening, key=lambda line: line.size > 0.95 * largest)
        title = next(" ".join(line.text for line in run) for is_large, run in runs if is_large)
    else:
        title = paragraphs(opening)[0].partition("\n")[0]
    return title if len(title) <= _LONGEST_TITLE and not title.endswith((".", ":")) else ""


def _creation_date(info: dict[str, str]) -> date | None:
    """When the file was made; for scanned paper that says nothing of the text's age."""
    stamp = re.match(r"(?:D:)?(\d{8})", info.get("CreationDate", ""))
    if not stamp or _SCANNER.search(f"{info.get('Creator')} {info.get('Producer')}"):
        return None
    try:
        created = date.fromisoformat(stamp[1])
    except ValueError:
        return None
    return created if date(1993, 1, 1) <= created <= date.today() else None  # PDF is no older
