"""Read a judgment of any court that webmine knows. A new court is a package beside `india`, listed here."""

import re
from itertools import pairwise
from typing import Any

from webmine.pages.document import Document
from webmine.pages.judgments import india
from webmine.pages.judgments.court import Court
from webmine.pages.judgments.disposition import ending_fields
from webmine.pages.judgments.fields import is_judgment, listed
from webmine.pages.judgments.judges import judges_of, typed_judge
from webmine.pages.judgments.speakers import in_turns
from webmine.pages.markup.selection import Selector
from webmine.pages.pdf.reflow import paged_blocks
from webmine.text.blocks import placed
from webmine.text.outline import CUE_CHARACTERS, blocks_of

COURTS = (india.SUPREME_COURT,)  # the first also reads what none recognises

_SECTION_NUMBER = re.compile(r"^(?:s|sec|u/s)\b\.?|(?<=\d)[- ](?=[A-Za-z]{1,2}\b(?<!of))|\(\w{1,4}\)", re.I)
_LINES_TRIED = 20
_SHORTEST_CUE = 15  # characters
_SLACK = 100  # characters


def opens_as_judgment(text: str) -> bool:
    return any(court.recognises(text) for court in COURTS)


def text_selector(body: bytes) -> Selector | None:
    """Where the judgment is, if this is a web page of a court's archive."""
    return next(filter(None, (court.text_selector(body) for court in COURTS)), None)


def read_judgment(document: Document) -> Document:
    """Add a judgment's fields to the text of its PDF or web page. What it does not state is left out."""
    court = _court_of(document.text)
    judgment = court.read(document)
    judgment.fields |= derived_fields(judgment.text, judgment.fields, court)
    if document.blocks and document.blocks[0].anchor.startswith("page="):
        judgment.blocks = paged_blocks(judgment.text, _pages_in(judgment.text, document))
    else:
        judgment.blocks = blocks_of(judgment.text, document.outline)
    if is_judgment(judgment.fields):
        judgment.blocks = in_turns(judgment.blocks, judgment.fields.get("headnote", ""))
    return judgment


def derived_fields(text: str, fields: dict[str, Any], court: Court = COURTS[0]) -> dict[str, Any]:
    """The fields that need no header, where a judgment has them."""
    derived = court.find_law(text)._asdict() | {"judges": judges_of(listed(fields, "bench"))}
    if is_judgment(fields):
        derived = ending_fields(text) | derived
    return {name: value for name, value in derived.items() if value}


def _pages_in(text: str, pdf: Document) -> dict[int, int]:
    """Where each page begins now that the headers are gone: at the first of its lines that is left."""
    printed = {
        at: int(block.anchor.removeprefix("page=")) - 1 for at, block in placed(pdf.blocks) if block.anchor
    }
    pages = {0: printed[min(printed)]}
    for start, end in pairwise([*list(printed)[1:], len(pdf.text)]):
        lines = pdf.text[start:end].split("\n")[:_LINES_TRIED]
        cues = (line[:CUE_CHARACTERS] for line in lines if len(line) >= _SHORTEST_CUE)
        # The text has only become shorter, so no page begins later than it did.
        places = (text.rfind(cue, max(pages), start + _SLACK) for cue in cues)
        if (place := next((place for place in places if place >= 0), None)) is not None:
            pages[place] = printed[start]
    return {page: place for place, page in pages.items()}


def _court_of(text: str) -> Court:
    return next((court for court in COURTS if court.recognises(text)), COURTS[0])


def usual_entry(field: str, typed: str) -> str:
    """The spelling that a field has for what a lawyer types, or for as much as is typed.

    >>> usual_entry("sections", "302 IPC"), usual_entry("sections", "s. 25-F(b)")
    ('Section 302, Indian Penal Code', '25F')
    """
    if field == "disposition":
        return " ".join(typed.lower().split())
    if field in ("judges", "bench"):
        return typed_judge(typed)
    readings = (form for case in (typed, typed.upper(), typed.title()) for form in (case, f"s. {case}"))
    found = (court.find_law(text).sections for text in readings for court in COURTS)
    return next((one[0] for one in found if len(one) == 1), _SECTION_NUMBER.sub("", typed).strip())
