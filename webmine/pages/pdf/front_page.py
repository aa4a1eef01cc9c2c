"""The title of a PDF, and the date that its first page prints."""

import re
from datetime import date
from itertools import groupby
from statistics import median

from webmine.pages.metadata.published import parse_date
from webmine.pages.pdf.reflow import PrintedLine, paragraphs
from webmine.pages.properties import LONGEST_TITLE

_OPENING_LINES = 15
_PUBLISHED = re.compile(
    r"(?:^|[;/(] ?)(?:first )?(?:published|publication date|issued|date of issue)\b", re.I
)
_DATE_ALONE = re.compile(
    r"(?:dated?:? |[^\W\d]+, )?(?:\d\S{0,4} (?:of |de )?[^\W\d]+[.,]? (?:de )?\d{4}"
    r"|[^\W\d]+\.? \d\S{0,4} \d{4}|\d[-\d./]{7,9})",
    re.I,
)


def printed_date(lines: list[PrintedLine]) -> date | None:
    """The date that the first page calls published, or else one that stands alone near its top.

    The day on which the file was made is no evidence: old papers are printed to PDF every day.
    """
    texts = [line.text for line in lines if line.page == lines[0].page]
    labelled = [text[label.end() :][:35] for text in texts if (label := _PUBLISHED.search(text))]
    alone = [text for text in texts[:_OPENING_LINES] if _DATE_ALONE.fullmatch(text)]
    return next(filter(None, map(parse_date, labelled + (alone if len(alone) == 1 else []))), None)


def printed_title(lines: list[PrintedLine]) -> str:
    """The largest type at the top of the first page, or else a short first line."""
    opening = [line for line in lines[:_OPENING_LINES] if line.page == lines[0].page and len(line.text) > 3]
    if not opening or opening[0].cells:
        return ""
    largest = max(line.size for line in opening)
    if largest > 1.2 * median(line.size for line in lines):
        runs = groupby(opening, key=lambda line: line.size > 0.95 * largest)
        title = next(" ".join(line.text for line in run) for is_large, run in runs if is_large)
    else:
        title = paragraphs(opening)[0].partition("\n")[0]
    return title if len(title) <= LONGEST_TITLE and not title.endswith((".", ":")) else ""
