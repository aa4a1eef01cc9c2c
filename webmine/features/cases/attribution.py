"""Say whose words an answer quotes from a judgment, and where a lawyer finds them."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

from webmine.features.cases import queries
from webmine.pages.judgments.fields import is_judgment, listed
from webmine.text.blocks import Speaker
from webmine.text.passages import Passage

_REPORTS = 2  # of the parallel citations
_WHOSE_WORDS = {
    None: "Speaker not known",  # it was stored by an earlier release, or a pipeline changed it
    "": "The court, so far as the text shows",
    Speaker.RULING: "The court's order",
    Speaker.HEADNOTE: "The reporter's headnote",
    Speaker.COUNSEL: "Counsel's argument, not the court's view",
    Speaker.LOWER_COURT: "The lower court's view, which may not have been upheld",
    Speaker.QUOTATION: "Quoted from a statute or an earlier case",
}


class Attribution(NamedTuple):
    whose_words: str
    is_the_courts: bool
    citation: str  # with the paragraph, or else the page
    quotation: str  # the passage with both, to be copied


def attribution_of(connection: Connection, page: Row[Any], passage: Passage) -> Attribution | None:
    """None unless the page is a judgment. `page` is its summary."""
    stored = queries.fields_of(connection, [page.id]).get(page.id)
    if not (stored and is_judgment(fields := stored.fields)):
        return None
    from webmine.pages.judgments.citations import typed_citation  # its patterns are slow to compile

    reported = (typed_citation(printed) or printed for printed in listed(fields, "citations")[:_REPORTS])
    reports = " : ".join(reported) or str(fields.get("case_number", ""))
    parts = [page.title, reports, page.published and f"decided {page.published.day} {page.published:%B %Y}"]
    if passage.paragraph:
        parts.append(f"para {passage.paragraph}")
    elif passage.anchor.startswith("page="):
        parts.append(f"page {passage.anchor.removeprefix('page=')} of the PDF")
    citation, whose = ", ".join(dict.fromkeys(filter(None, parts))), _WHOSE_WORDS[passage.speaker]
    is_the_courts = passage.speaker in ("", Speaker.RULING)
    quotation = f"“{' '.join(passage.text.split())}”\n{citation}" + ("" if is_the_courts else f" ({whose})")
    return Attribution(whose, is_the_courts, citation, quotation)
