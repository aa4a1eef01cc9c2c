"""Search a stored collection."""

from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, case, false, func, select

from webmine.errors import InputError
from webmine.library.explore.criteria import Criteria, conditions, with_field
from webmine.library.prepare import storable
from webmine.library.search.likeness import likeness_query
from webmine.store import browsing
from webmine.store.database import Store
from webmine.store.fulltext.index import Index
from webmine.store.pages import find_page
from webmine.store.schema import pages
from webmine.store.sets import members_of
from webmine.text.density import FUNCTION_WORDS
from webmine.text.query import Phrase, Query, parse_query, wanted_phrases
from webmine.text.snippets import Piece, highlight, snippet

MOST_ALIKE = 50
ALWAYS_RANKED = 10_000  # matches
_BY_DATE = {"newest": pages.c.published.desc(), "oldest": pages.c.published.asc()}
ORDERS = ("best", *_BY_DATE)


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


class _Selections(NamedTuple):
    """Two ways to select the same page ids."""

    plain: Select[Any]
    ranked: Select[Any]  # the best first, at the cost of scoring them all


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
    if order not in ORDERS:
        raise InputError(f"There is no order {order!r}. The orders are: {', '.join(ORDERS)}.")
    with store.read() as connection:
        plain, ranked = _selections(connection, collection, criteria)
        total = connection.scalars(plain.with_only_columns(func.count(pages.c.id))).one()
        if total > ALWAYS_RANKED and not _is_telling(criteria.query):
            ranked = plain
        ordered = ranked if order == "best" else plain.order_by(_BY_DATE[order].nulls_last())
        stretch = ordered.order_by(pages.c.id).offset(min(offset, total)).limit(min(limit, total))
        shown = browsing.load_summaries(connection, connection.scalars(stretch).all(), text=True)
        phrases = wanted_phrases(Index(connection, collection).parse(criteria.query))
    matches = [
        Match(
            page.id,
            page.url,
            page.site,
            highlight(page.title, phrases, page.language),
            page.published,
            page.word_count,
            page.duplicate_of,
            snippet(page.text, phrases, page.language),
        )
        for page in shown
    ]
    return Found(total, matches)


def matching_ids(connection: Connection, collection: str, criteria: Criteria) -> list[int]:
    """Every page that meets the criteria. Of pages like others, there are MOST_ALIKE at most."""
    return list(connection.scalars(_selections(connection, collection, criteria).plain.order_by(pages.c.id)))


def phrases_of(query: str) -> list[Phrase]:
    """What to mark in the pages that a query found."""
    parsed = parse_query(query)
    return wanted_phrases(parsed) if parsed else []


def _selections(connection: Connection, collection: str, criteria: Criteria) -> _Selections:
    plain = filtered = select(pages.c.id).where(*conditions(connection, collection, criteria))
    index = Index(connection, collection)
    query = index.parse(criteria.query)
    if criteria.query.strip():
        plain = plain.where(index.is_match(query) if query else false())
    for name, words in criteria.fields:
        plain = filtered = with_field(connection, collection, plain, name, words)
    ranked = _best_first(index, filtered, query) if query else plain
    if criteria.like_page or criteria.like_set:
        examples = _examples(connection, collection, criteria)
        others = plain.where(~browsing.among(examples))
        ranked = _best_first(index, others, likeness_query(index, examples))
        closest = connection.scalars(ranked.order_by(pages.c.id).limit(MOST_ALIKE)).all()
        plain = select(pages.c.id).where(browsing.among(closest))
        places = {page_id: place for place, page_id in enumerate(closest)}
        ranked = plain.order_by(case(places, value=pages.c.id)) if places else plain
    return _Selections(plain, ranked)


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


def _is_telling(query: str) -> bool:
    """Words such as "the" and "of" say nothing of which page is best, and are the slowest to score."""
    return any(not FUNCTION_WORDS.issuperset(phrase.stems) for phrase in phrases_of(query))


def _best_first(index: Index, found: Select[Any], query: Query | None) -> Select[Any]:
    if query is None:
        return found.where(false())
    hits = index.matching(query)
    return found.join(hits, hits.c.page_id == pages.c.id).order_by(hits.c.score.desc())
