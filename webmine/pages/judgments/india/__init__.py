"""All that is particular to the Supreme Court of India: its layouts, law reports and statutes."""

from webmine.pages.judgments.court import Court
from webmine.pages.judgments.india import layouts
from webmine.pages.judgments.india.law_reports import find_citations, typed_citation, year_reported
from webmine.pages.judgments.india.sections import find_law
from webmine.pages.markup.selection import Selector


def _text_area(body: bytes) -> Selector | None:
    """The old JUDIS site shows a judgment in a text area."""
    return Selector("css", "textarea#txtqrydsp") if b"txtqrydsp" in body else None


SUPREME_COURT = Court(
    layouts.recognises, _text_area, layouts.read, find_citations, typed_citation, year_reported, find_law
)
