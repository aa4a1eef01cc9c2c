"""Read a PDF file: each page from its text layer, or by OCR if it is a picture."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from more_itertools import split_when

from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document
from webmine.pages.pdf import ocr
from webmine.pages.pdf.columns import in_reading_order
from webmine.pages.pdf.forms import read_entries, with_entries
from webmine.pages.pdf.front_page import printed_date, printed_title
from webmine.pages.pdf.handing_over import ScannedPage, scanned_pages
from webmine.pages.pdf.line_numbers import without_line_numbers
from webmine.pages.pdf.reflow import PrintedLine, paged_blocks, reflow, without_running_lines
from webmine.pages.pdf.scans import ScanFinder, picture_of
from webmine.pages.pdf.sheet import NO_RULES, Rules, upright
from webmine.pages.pdf.tables import may_hold_table, with_tables
from webmine.pages.pdf.tesseract import DOTS_PER_INCH, Tesseract
from webmine.pages.pdf.text_layer import clean, read_lines
from webmine.pages.properties import author_field, stated_title

MAX_PAGES = 3000

_LONGEST_STAMP = 400  # characters; no more beside a picture that was not read is no document
_LOCK = threading.Lock()  # PDFium must never be entered by two threads


def read_pdf(data: bytes) -> Document:
    """Raises NotRead for a broken or locked file, one over MAX_PAGES, or a scan that cannot be read.

    The field `ocr` names the pages read by OCR, and `unread` those that could not be, with the cause.
    """
    with _opened(data) as pdf, _LOCK:
        pages, rules, scans = _read_text_layer(pdf)
        info = _read_info(pdf)
    typed = [line.text for line in pages[0]] if 0 in scans else []
    fields = _add_scans(pages, _read_scans(data, scans))
    if not any(pages):
        raise NotRead(Outcome.SCAN, "the PDF has no text, and no picture of any")
    lines = [line for page in map(_as_read, without_running_lines(pages), rules) for line in page]
    unstamped = [line for line in lines if line.text not in typed]
    text, starts = reflow(lines)
    return Document.of(
        paged_blocks(text, starts),
        title=stated_title(clean(info.get("Title", ""))) or printed_title(unstamped or lines),
        published=printed_date(lines),
        fields=fields | author_field([clean(info.get("Author", ""))], text),
    )


def _read_scans(data: bytes, numbers: list[int]) -> dict[int, ScannedPage]:
    if not numbers:
        return {}
    try:
        Tesseract()
    except NotRead as lack:
        return dict.fromkeys(numbers, lack.detail)
    return scanned_pages(data, numbers, read_scan)


def read_scan(data: bytes, number: int) -> ScannedPage:
    """The lines that OCR finds on one page, or why it cannot be read."""
    try:
        tesseract = Tesseract()
        with _opened(data) as pdf, _LOCK, closing(pdf[number]) as page:
            pixels, scale = picture_of(page, DOTS_PER_INCH / 72)
        return without_line_numbers(ocr.recognise(tesseract, pixels, scale, number))
    except NotRead as failure:
        return failure.detail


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


def _read_text_layer(
    pdf: pdfium.PdfDocument,
) -> tuple[list[list[PrintedLine]], list[Rules | None], list[int]]:
    """The lines of each page, its rules if it may have a table, and the numbers of the scans."""
    if len(pdf) > MAX_PAGES:
        raise NotRead(Outcome.TOO_LARGE, f"{len(pdf):,} pages; the limit is {MAX_PAGES:,}")
    if pdf.get_formtype() == pdfium_c.FORMTYPE_ACRO_FORM:
        pdf.init_forms()
    pages, rules, scans, finder = [], [], [], ScanFinder()
    for number in range(len(pdf)):
        with upright(pdf, number) as sheet:
            entries = read_entries(sheet)
            lines = without_line_numbers(read_lines(sheet, bool(entries)))
            if finder.is_scan(sheet, lines):
                scans.append(number)
            pages.append(lines := with_entries(lines, entries, number))
            rules.append(sheet.rules if number in scans[-1:] or may_hold_table(lines) else None)
    return pages, rules, scans


def _as_read(page: list[PrintedLine], rules: Rules | None) -> Iterator[PrintedLine]:
    """A table within one column shows only once the columns are apart."""
    lines = in_reading_order(page if rules is None else with_tables(page, rules))
    for column in split_when(lines, lambda a, b: a.column != b.column):
        yield from with_tables(column, rules or NO_RULES) if column[0].column else column


def _add_scans(pages: list[list[PrintedLine]], scans: dict[int, ScannedPage]) -> dict[str, str]:
    """Put what OCR has read into `pages`, and return the fields that tell of it."""
    recognised = []
    unread: dict[str, list[int]] = defaultdict(list)
    for number, lines in scans.items():
        if isinstance(lines, str):
            unread[lines].append(number)
        elif lines:
            pages[number] = _with_stamps(lines, pages[number])
            recognised.append(number)
    failures = "; ".join(f"{_named(failed)}: {cause}" for cause, failed in unread.items())
    has_text = any(
        sum(len(line.text) for line in lines) > _LONGEST_STAMP * (number in scans)
        for number, lines in enumerate(pages)
    )
    if failures and not recognised and not has_text:
        raise NotRead(Outcome.SCAN, failures)
    fields = {"ocr": _named(recognised) if recognised else "", "unread": failures}
    return {name: value for name, value in fields.items() if value}


def _with_stamps(seen: list[PrintedLine], typed: list[PrintedLine]) -> list[PrintedLine]:
    """The lines of the text layer go above or below the picture's, unless they only repeat it."""
    words = {word for line in seen for word in line.text.split()}
    own = [
        line
        for line in typed
        if sum(word in words for word in line.text.split()) <= 0.8 * len(line.text.split())
    ]
    top = min(line.y for line in seen)
    return [*(line for line in own if line.y < top), *seen, *(line for line in own if line.y >= top)]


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
