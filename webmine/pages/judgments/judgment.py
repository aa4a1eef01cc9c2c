"""Read a judgment of any court that webmine knows. A new court is a package beside `india`, listed here."""

from collections.abc import Mapping
from typing import Any

from webmine.pages.document import Document
from webmine.pages.judgments import india
from webmine.pages.judgments.judges import judges_of
from webmine.pages.markup.selection import Selector

COURTS = (india.SUPREME_COURT,)  # the first also reads what none recognises

_TELLING_FIELDS = ("petitioner", "respondent", "bench", "case_number", "principal_statute")


def opens_as_judgment(text: str) -> bool:
    return any(court.recognises(text) for court in COURTS)


def is_judgment(fields: Mapping[str, Any]) -> bool:
    """Whether a stored page with these fields was read as a judgment."""
    return any(name in fields for name in _TELLING_FIELDS)


def text_selector(body: bytes) -> Selector | None:
    """Where the judgment is, if this is a web page of a court's archive."""
    return next(filter(None, (court.text_selector(body) for court in COURTS)), None)


def read_judgment(document: Document) -> Document:
    """Add a judgment's fields to the text of its PDF or web page. What it does not state is left out."""
    court = next((court for court in COURTS if court.recognises(document.text)), COURTS[0])
    judgment = court.read(document)
    derived = {
        "judges": judges_of(judgment.fields.get("bench", [])),
        "sections": court.find_sections(judgment.text),
    }
    judgment.fields |= {name: value for name, value in derived.items() if value}
    return judgment


def usual_section(typed: str) -> str:
    """The spelling that `sections` has for a provision as a lawyer types it; else the words as they are.

    >>> usual_section("302 IPC"), usual_section("art. 21")
    ('Section 302, Indian Penal Code', 'Article 21, Constitution of India')
    """
    found = (court.find_sections(text) for court in COURTS for text in (typed, f"s. {typed}", f"s. {typed.upper()}"))
    return next((sections[0] for sections in found if len(sections) == 1), typed)
