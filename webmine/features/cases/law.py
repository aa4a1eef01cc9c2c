"""Who cites whom in a collection of judgments, and which judges and sections it has most."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

from webmine.features.cases import queries
from webmine.features.cases.linking import link_judgments
from webmine.features.categories import name_key, page_values
from webmine.pages.judgments.fields import is_judgment
from webmine.store.database import Collection
from webmine.store.pages import stream_pages
from webmine.store.summaries import load_summaries


class Reference(NamedTuple):
    """The other end of a citation: a stored judgment, or a case that only has a name."""

    page_id: int | None
    url: str | None
    title: str
    published: date | None
    citations: list[str]
    sentence: str


class LeadingCase(NamedTuple):
    page_id: int
    url: str
    title: str
    published: date | None
    cited_by: int
    pagerank: float  # 1 is the average judgment's


class MissingCase(NamedTuple):
    citations: list[str]  # none for a case that is only named
    name: str
    cited_by: int


@dataclass(frozen=True)
class CaseLaw:
    judgments: int
    cases_cited: int
    cases_stored: int  # of those
    leading: list[LeadingCase]
    missing: list[MissingCase]
    judges: list[tuple[str, int]]
    sections: list[tuple[str, int]]


def references(collection: Collection, page_id: int) -> tuple[list[Reference], list[Reference]]:
    """The cases that a judgment cites, in its order, and the judgments that cite it, oldest first."""
    link_judgments(collection)
    with collection.read() as connection:
        made = queries.cited_by_page(connection, collection.name, page_id)
        received = queries.cited_by_originals(connection, collection.name, page_id)
        cites = _references(connection, ((row.cited_id or row.main_citation, row) for row in made))
        cited_by = _references(connection, ((row.page_id, row) for row in received))
    return cites, sorted(cited_by, key=lambda one: one.published or date.max)


def _references(connection: Connection, keyed: Iterable[tuple[int | str, Row[Any]]]) -> list[Reference]:
    """One for each key, which is a page's id, or else a case's main citation."""
    grouped = defaultdict(list)
    for key, row in keyed:
        grouped[key].append(row)
    stored = {
        page.id: page for page in load_summaries(connection, [k for k in grouped if isinstance(k, int)])
    }
    found = []
    for key, rows in grouped.items():
        quoted = [row.citation for row in rows if row.citation], rows[0].sentence
        if page := stored.get(key):
            found.append(Reference(page.id, page.url, page.title, page.published, *quoted))
        else:
            found.append(Reference(None, None, _commonest_name(rows), None, *quoted))
    return found


def case_law(collection: Collection, limit: int = 20) -> CaseLaw | None:
    """The first entries of each list; None without judgments."""
    link_judgments(collection)
    judges: Counter[str] = Counter()
    sections: Counter[str] = Counter()
    judgments = []
    spellings: dict[tuple[str, str], str] = {}

    @cache
    def spelled(name: str, value: str) -> str:
        return spellings.setdefault((name, name_key(value)), value)

    with collection.read() as connection:
        for page in stream_pages(connection, collection.name, "id", "fields"):
            if is_judgment(page.fields):
                judgments.append(page.id)
            for name, counts in (("judges", judges), ("sections", sections)):
                counts.update(sorted({spelled(name, value) for value in page_values(page, name)}))
        if not judgments:
            return None
        rows = queries.cited_by_originals(connection, collection.name)
        links = {(row.page_id, row.cited_id) for row in rows if row.cited_id}
        leading = _leading(connection, judgments, sorted(links), limit)
    missing, stored = _missing([row for row in rows if not row.cited_id]), len({cited for _, cited in links})
    most = judges.most_common(limit), sections.most_common(limit)
    return CaseLaw(len(judgments), stored + len(missing), stored, leading, missing[:limit], *most)


def _leading(
    connection: Connection, judgments: list[int], links: list[tuple[int, int]], limit: int
) -> list[LeadingCase]:
    from webmine.crawling.focus.links import pagerank

    page_ids = dict.fromkeys([*judgments, *(end for link in links for end in link)])
    numbers = {page_id: number for number, page_id in enumerate(page_ids)}
    ranks = pagerank([numbers[a] for a, _ in links], [numbers[b] for _, b in links], len(numbers))
    counts = Counter(cited for _, cited in links)
    scores = {page_id: round(float(ranks[numbers[page_id]]) * len(numbers), 6) for page_id in counts}
    best = sorted(counts, key=lambda page_id: (-scores[page_id], -counts[page_id], page_id))[:limit]
    return [
        LeadingCase(page.id, page.url, page.title, page.published, counts[page.id], scores[page.id])
        for page in load_summaries(connection, best)
    ]


def _missing(rows: Sequence[Row[Any]]) -> list[MissingCase]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.main_citation].append(row)
    cases = [
        MissingCase(
            sorted({row.citation for row in own} - {""}, key=lambda citation: (citation != main, citation)),
            _commonest_name(own) if any(row.citation for row in own) else main,
            len({row.page_id for row in own}),
        )
        for main, own in grouped.items()
    ]
    return sorted(cases, key=lambda case: (-case.cited_by, not case.citations, not case.name, case))


def _commonest_name(rows: Sequence[Row[Any]]) -> str:
    names = Counter(row.name for row in rows if row.name)
    return max(names, key=names.__getitem__, default="")
