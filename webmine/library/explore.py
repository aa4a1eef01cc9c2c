"""Search a stored collection."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import Connection, Select, false, select

from webmine.errors import InputError
from webmine.library.criteria import Criteria, conditions
from webmine.library.likeness import likeness_query
from webmine.library.prepare import storable
from webmine.store import browsing, fulltext
from webmine.store.database import Store
from webmine.store.pages import find_page
from webmine.store.schema import pages
from webmine.store.sets import members_of
from webmine.text.query import Phrase, parse_query, wanted_phrases
from webmine.text.snippets import Piece, highlight, snippet

MOST_ALIKE = 50
ORDERS = ("best", "newest", "oldest")


@dataclass(frozen=True)
class Match:
    page_id: int
    url: str
    site: str
    title: list[Piece]
    published: date | None
    word_count: int
    duplicate_of: str | None
    snippet: list[Piece]


@dataclass(frozen=True)
class Found:
    total: int
    matches: list[Match]


def find(
    store: Store,
    collection: str,
    criteria: Criteria,
    *,
    order: str = "best",
    limit: int = 20,
    offset: int = 0,
) -> Found:
    """A stretch of the pages that meet the criteria, with snippets, and the number of them all."""
    with store.read() as connection:
        page_ids = matching_ids(connection, collection, criteria, order)
        shown = browsing.load_summaries(connection, page_ids[offset : offset + limit], text=True)
    phrases = phrases_of(criteria.query)
    matches = [
        Match(
            page.id,
            page.url,
            page.site,
            highlight(page.title, phrases),
            page.published,
            page.word_count,
            page.duplicate_of,
            snippet(page.text, phrases),
        )
        for page in shown
    ]
    return Found(len(page_ids), matches)


def matching_ids(
    connection: Connection, collection: str, criteria: Criteria, order: str = "best"
) -> list[int]:
    """Every page that meets the criteria. Of pages like others, there are MOST_ALIKE at most."""
    if order not in ORDERS:
        raise InputError(f"There is no order {order!r}. The orders are: {', '.join(ORDERS)}.")
    found = select(pages.c.id).where(*conditions(connection, collection, criteria))
    if criteria.like_page or criteria.like_set:
        found = _alike(connection, found, _examples(connection, collection, criteria)).limit(MOST_ALIKE)
    if criteria.query.strip():
        query = parse_query(criteria.query)
        if query is None:
            return []
        hits = fulltext.matching(connection, query)
        found = found.join(hits, hits.c.page_id == pages.c.id).order_by(hits.c.score.desc())
    found = found.order_by(pages.c.id)
    if order != "best":
        if criteria.like_page or criteria.like_set:
            found = select(pages.c.id).where(browsing.among(connection.scalars(found).all()))
        by_date = pages.c.published.desc() if order == "newest" else pages.c.published.asc()
        found = found.order_by(None).order_by(by_date.nulls_last(), pages.c.id)
    return list(connection.scalars(found).all())


def phrases_of(query: str) -> list[Phrase]:
    """What to mark in the pages that a query found."""
    parsed = parse_query(query)
    return wanted_phrases(parsed) if parsed else []


def _examples(connection: Connection, collection: str, criteria: Criteria) -> list[int]:
    examples: list[int] = []
    if criteria.like_set:
        examples += sorted(connection.scalars(members_of(connection, collection, criteria.like_set)))
    if criteria.like_page:
        page = find_page(connection, collection, storable(criteria.like_page))
        if page is None:
            raise InputError(f"There is no page {criteria.like_page} in {collection}. Give its stored URL.")
        examples.append(page.id)
    return examples


def _alike(connection: Connection, found: Select[Any], examples: list[int]) -> Select[Any]:
    query = likeness_query(connection, examples)
    if query is None:
        return found.where(false())
    hits = fulltext.matching(connection, query)
    others = found.join(hits, hits.c.page_id == pages.c.id).where(~browsing.among(examples))
    return others.order_by(hits.c.score.desc())
