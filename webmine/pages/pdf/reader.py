"""Read a PDF file: each page from its text layer, or by OCR if it is a picture."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document
from webmine.pages.pdf import ocr
from webmine.pages.pdf.columns import in_reading_order
from webmine.pages.pdf.front_page import printed_date, printed_title, stated_title
from webmine.pages.pdf.reflow import PrintedLine, paged_blocks, reflow, without_running_lines
from webmine.pages.pdf.text_layer import read_lines

MAX_PAGES = 3000

_LOCK = threading.Lock()  # PDFium must never be entered by two threads
_STAMP_LENGTH = 120  # characters a page; an archive's stamp on a scan is no text layer
_MANY_SHAPES = 100  # a page of so many and no text may have its letters drawn as outlines


def read_pdf(data: bytes) -> Document:
    """Raises NotRead for a broken or locked file, one over MAX_PAGES, or a scan that cannot be read.

    The field `ocr` names the pages read by OCR, and `unread` those that could not be, with the cause.
    """
    with _opened(data) as pdf:
        with _LOCK:
            pages, pictures = _read_text_layer(pdf)
            info = _read_info(pdf)
        fields = _read_pictures(pdf, pictures, pages)
    if not any(pages):
        raise NotRead(Outcome.SCAN, "the PDF has no text, and no picture of any")
    lines = [line for page in without_running_lines(pages) for line in in_reading_order(page)]
    title = stated_title(info) or printed_title(lines)
    return Document.of(
        paged_blocks(*reflow(lines)), title=title, published=printed_date(lines), fields=fields
    )


@contextmanager
def _opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    try:
        with _LOCK:
            pdf = pdfium.PdfDocument(data[max(0, data.find(b"%PDF-")) :])
        try:
            yield pdf
        finally:
            with _LOCK:
                pdf.close()
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY)
        why = "the PDF is encrypted" if is_locked else "the file is damaged, or is not a PDF"
        raise NotRead(Outcome.UNREADABLE, why) from error


def _read_text_layer(pdf: pdfium.PdfDocument) -> tuple[list[list[PrintedLine]], list[int]]:
    """The lines of each page, and the numbers of the pages that are pictures."""
    if len(pdf) > MAX_PAGES:
        raise NotRead(Outcome.TOO_LARGE, f"{len(pdf):,} pages; the limit is {MAX_PAGES:,}")
    pages: list[list[PrintedLine]] = []
    sparse = []
    for number in range(len(pdf)):
        with closing(pdf[number]) as page:
            pages.append(read_lines(page, number))
        if _length(pages[-1]) <= _STAMP_LENGTH:
            sparse.append(number)
    backdrop: set[float] = set()
    if 0 < len(sparse) < len(pages):
        with closing(pdf[min(set(range(len(pages))) - set(sparse))]) as page:
            backdrop = set(_image_shares(page))
    return pages, [number for number in sparse if _is_picture(pdf, number, bool(pages[number]), backdrop)]


def _length(lines: list[PrintedLine]) -> int:
    return sum(len(line.text) for line in lines)


def _is_picture(pdf: pdfium.PdfDocument, number: int, has_text: bool, backdrop: set[float]) -> bool:
    """`backdrop` has the sizes of the images on a page of text, such as a watermark or a background."""
    with closing(pdf[number]) as page:
        shares = list(_image_shares(page))
        own = sum(share for share in shares if share not in backdrop)
        if has_text:
            return own > 0.5
        return own > 0 or sum(shares) > 0.5 or pdfium_c.FPDFPage_CountObjects(page) >= _MANY_SHAPES


def _image_shares(page: pdfium.PdfPage) -> Iterator[float]:
    """The share of the page that each image covers, however many forms hold and scale it."""
    for part in page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE]):
        share = 1 / max(page.get_width() * page.get_height(), 1)
        while part is not None:
            matrix = part.get_matrix()
            share *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
            part = part.container
        yield round(share, 4)


def _read_pictures(
    pdf: pdfium.PdfDocument, numbers: list[int], pages: list[list[PrintedLine]]
) -> dict[str, str]:
    """Put what OCR reads into `pages`, and return the fields that tell of it."""
    recognised = []
    unread: dict[str, list[int]] = defaultdict(list)
    for number in numbers:
        try:
            ocr.require_tesseract()
            with _LOCK, closing(pdf[number]) as page:
                picture = ocr.picture_of(page)
            lines = ocr.recognise(picture, number)
        except NotRead as failure:
            unread[failure.detail].append(number)
            continue
        if _length(lines) > 1.5 * _length(pages[number]):  # else the text layer had it all, and exactly
            pages[number] = lines
            recognised.append(number)
    failures = "; ".join(f"{_named(failed)}: {cause}" for cause, failed in unread.items())
    if failures and not recognised and not any(lines for n, lines in enumerate(pages) if n not in numbers):
        raise NotRead(Outcome.SCAN, failures)
    fields = {"ocr": _named(recognised) if recognised else "", "unread": failures}
    return {name: value for name, value in fields.items() if value}


def _named(numbers: list[int]) -> str:
    """Pages that are counted from 0, as a reader would name them.

    >>> _named([0, 1, 2, 6])
    'pages 1-3, 7'
    """
    runs = [[n + 1 for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    named = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"pages {named}" if len(numbers) > 1 else f"page {named}"


def _read_info(pdf: pdfium.PdfDocument) -> dict[str, str]:
    try:
        return pdf.get_metadata_dict()
    except UnicodeDecodeError:
        return {}
