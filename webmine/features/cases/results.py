"""Judgments among the results of a search: those that a query names, their copies, and how they ended."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from sqlalchemy import Connection

from webmine.features.cases import queries
from webmine.pages.judgments.fields import is_judgment, listed
from webmine.pages.judgments.judges import typed_judge
from webmine.text.tokens import tokenize

_MAY_CITE = re.compile(r"\d.*[A-Za-z].*\d|[A-Za-z].*\d\D+\d")
_NAMES_A_JUDGE = re.compile(
    r"(?:(?:hon\W?ble|mrs?|ms|dr|chief)\W+)*justice [^\d]+|[^\d]+[ ,](?:C\.? ?)?J\.?I?\.?", re.I
)
_LONGEST_QUERY = 300  # characters


class Named(NamedTuple):
    """The judgments that a query means, whatever their words."""

    quotes: dict[int, str]  # by page, in their order: the sentence that cites the case, or ""
    note: str = ""
    phrase: str = ""  # what other pages must hold, in place of the query's loose words


class Copy(NamedTuple):
    page_id: int
    url: str


class JudgmentFacts(NamedTuple):
    disposition: str | None
    disposition_sentence: str | None
    closing_lines: str | None
    overruled_by: list[str]
    copies: list[Copy]  # other matches, for which this one stands

    def lines(self) -> Iterator[str]:
        if self.overruled_by:
            yield f"Warning: the archive marks it as overruled by {'; '.join(self.overruled_by)}."
        if self.disposition:
            yield f"Outcome: {self.disposition}. {self.disposition_sentence or ''}"
        elif self.closing_lines:
            yield f"The outcome is not clear. It closes: {self.closing_lines}"
        if self.copies:
            yield f"Copies and other files of this case: {', '.join(copy.url for copy in self.copies)}"


def named_by(connection: Connection, collection: str, query: str) -> Named:
    """For a citation, its judgment and then those that cite it. For "Justice X", that judge's judgments."""
    query = " ".join(query.split()).strip('"“”') if len(query) <= _LONGEST_QUERY else ""
    if _NAMES_A_JUDGE.fullmatch(query):
        return _of_judge(connection, collection, query)
    if _MAY_CITE.search(query) and queries.has_citations(connection, collection):
        return _of_citation(connection, collection, query)
    return Named({})


def _of_citation(connection: Connection, collection: str, query: str) -> Named:
    from webmine.pages.judgments.citations import typed_citation  # its patterns are slow to compile

    if not (citation := typed_citation(query)):
        return Named({})
    rows = queries.with_citation(connection, collection, citation)
    reported = [row.page_id for row in rows if row.is_own] or [row.cited_id for row in rows if row.cited_id]
    citing = queries.citing(connection, collection, reported, {row.main_citation for row in rows})
    quotes = dict.fromkeys(reported, "") | {page: quote for page, quote in citing if page not in reported}
    note = (
        f"First comes the judgment reported at {citation}, then any that cite it."
        if reported
        else f"No stored judgment is known to be {citation}." + " These cite it." * bool(quotes)
    )
    return Named(quotes, note, f'"{" ".join(tokenize(query))}"')


def _of_judge(connection: Connection, collection: str, query: str) -> Named:
    words = tokenize(typed_judge(query))
    names = {
        page.id: name
        for page in queries.with_word_in_fields(connection, collection, words[-1] if words else query)
        for name in listed(page.fields, "judges")
        if words and {*words} <= {*tokenize(name)}
    }
    judges = " or ".join(sorted({*names.values()}))
    return Named(
        dict.fromkeys(names, ""), f"First come the judgments with {judges} on the bench." if names else ""
    )


def fold_copies(page_ids: Iterable[int], groups: Mapping[int, int]) -> dict[int, list[int]]:
    """The first page of each judgment, with its other pages.

    >>> fold_copies([7, 2, 5], {5: 5, 7: 5})
    {7: [5], 2: []}
    """
    together: dict[int, list[int]] = {}
    for page_id in page_ids:
        together.setdefault(-groups[page_id] if page_id in groups else page_id, []).append(page_id)
    return {first: others for first, *others in together.values()}


def judgment_facts(connection: Connection, shown: Mapping[int, list[int]]) -> dict[int, JudgmentFacts]:
    """For the judgments among some pages, each given with its copies."""
    pages = queries.fields_of(connection, [*shown, *(copy for copies in shown.values() for copy in copies)])
    found = {}
    for page_id, copies in shown.items():
        if page_id in pages and is_judgment(fields := pages[page_id].fields):
            # Only the archive's own file of a judgment has its citator.
            overruling = (
                one for each in (page_id, *copies) for one in listed(pages[each].fields, "overruled_by")
            )
            found[page_id] = JudgmentFacts(
                fields.get("disposition"),
                fields.get("disposition_sentence"),
                fields.get("closing_lines"),
                list(dict.fromkeys(overruling)),
                [Copy(copy, pages[copy].url) for copy in copies],
            )
    return found
