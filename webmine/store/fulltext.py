"""BM25 search over stems from our own tokeniser, so that C++ is not C on either database.

SQLite uses FTS5. PostgreSQL's tsvector has no BM25 and forgets positions in long pages, so there
each page's term counts go under a GIN index, and the same formula is written in SQL.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Integer,
    Subquery,
    Text,
    and_,
    cast,
    column,
    delete,
    func,
    insert,
    literal,
    literal_column,
    or_,
    select,
    table,
)
from sqlalchemy.dialects.postgresql import JSONB

from webmine.store.database import is_sqlite
from webmine.store.prepared import Terms
from webmine.store.schema import pages
from webmine.text.query import AllOf, Not, Phrase, Query, wanted_phrases

_TITLE_WEIGHT = 3
_K1, _B = 1.2, 0.75  # fixed in FTS5

# `length` and `counts` exist on PostgreSQL only.
page_terms = table(
    "page_terms",
    column("rowid", Integer),
    column("title", Text),
    column("body", Text),
    column("length", Integer),
    column("counts", JSONB),
)


def index(connection: Connection, by_page: dict[int, Terms]) -> None:
    remove(connection, list(by_page))
    rows: list[dict[str, Any]] = [{"rowid": id_, **terms._asdict()} for id_, terms in by_page.items()]
    if not is_sqlite(connection):
        for row in rows:
            title, body = row["title"].split(), row["body"].split()
            row.update(length=len(title) + len(body), counts=Counter(title * _TITLE_WEIGHT + body))
    connection.execute(insert(page_terms), rows)


def remove(connection: Connection, page_ids: Sequence[int]) -> None:
    connection.execute(delete(page_terms).where(page_terms.c.rowid.in_(page_ids)))


def matching(connection: Connection, query: Query) -> Subquery:
    """Rows of `page_id` and `score` (higher is better), over all collections. Join it to `pages`."""
    page_id = page_terms.c.rowid.label("page_id")
    if not is_sqlite(connection):
        return select(page_id, _bm25(query).label("score")).where(_condition(query)).subquery()
    expression, negated = _fts5_expression(query)
    matches = select(page_id).where(_fts5_match(expression))
    if negated:
        others = select(pages.c.id.label("page_id"), literal(0.0).label("score"))
        return others.where(pages.c.id.not_in(matches)).correlate(None).subquery()
    score = -func.bm25(literal_column("page_terms"), _TITLE_WEIGHT, 1, type_=Double)
    # The OFFSET stops SQLite from flattening this into the join and matching once for each page.
    return matches.add_columns(score.label("score")).offset(0).subquery()


def is_match(connection: Connection, query: Query) -> ColumnElement[bool]:
    """A condition on `pages`. It computes no score, so it is much cheaper than `matching`."""
    if not is_sqlite(connection):
        return pages.c.id.in_(select(page_terms.c.rowid).where(_condition(query)))
    expression, negated = _fts5_expression(query)
    is_found = pages.c.id.in_(select(page_terms.c.rowid).where(_fts5_match(expression)))
    return ~is_found if negated else is_found


def count_holders(connection: Connection, stems: Sequence[str]) -> tuple[int, dict[str, int]]:
    """The number of pages in the store, and how many of them hold each stem."""
    counted = select(func.count()).select_from(page_terms)
    holders = {
        word: connection.scalar(counted.where(_holds(connection, Phrase((word,))))) or 0 for word in stems
    }
    return connection.scalar(select(func.count()).select_from(pages)) or 0, holders


def _holds(connection: Connection, phrase: Phrase) -> ColumnElement[bool]:
    return _fts5_match(_fts5_expression(phrase)[0]) if is_sqlite(connection) else _condition(phrase)


def _fts5_match(expression: str) -> ColumnElement[bool]:
    return literal_column("page_terms").op("MATCH", is_comparison=True)(expression)


def _fts5_expression(query: Query) -> tuple[str, bool]:
    """An expression, and whether its complement is meant: FTS5's NOT needs something on its left."""
    if isinstance(query, Phrase):
        return '"' + " ".join(query.stems) + '"', False
    if isinstance(query, Not):
        expression, negated = _fts5_expression(query.part)
        return expression, not negated
    flipped = not isinstance(query, AllOf)  # a OR b is NOT (NOT a AND NOT b)
    parts = [_fts5_expression(part) for part in query.parts]
    required = " AND ".join(expression for expression, negated in parts if negated == flipped)
    excluded = " OR ".join(expression for expression, negated in parts if negated != flipped)
    if required and excluded:
        return f"(({required}) NOT ({excluded}))", flipped
    return f"({required or excluded})", flipped if required else not flipped


def _condition(query: Query) -> ColumnElement[bool]:
    if isinstance(query, Not):
        return ~_condition(query.part)
    if not isinstance(query, Phrase):
        return (and_ if isinstance(query, AllOf) else or_)(*map(_condition, query.parts))
    has_words = and_(*(page_terms.c.counts.has_key(word) for word in set(query.stems)))
    if len(query.stems) == 1:
        return has_words
    padded = " " + page_terms.c.title + " | " + page_terms.c.body + " "
    return has_words & (func.strpos(padded, f" {' '.join(query.stems)} ") > 0)


def _bm25(query: Query) -> ColumnElement[float]:
    everything = page_terms.alias("everything")
    counted = select(cast(func.count(), Double)).select_from(everything)
    total = counted.scalar_subquery()
    usual_length = select(cast(func.greatest(func.avg(everything.c.length), 1), Double)).scalar_subquery()
    damping = _K1 * (1 - _B + _B * cast(page_terms.c.length, Double) / usual_length)
    score: ColumnElement[float] = literal(0.0)
    for word in dict.fromkeys(word for phrase in wanted_phrases(query) for word in phrase.stems):
        holders = cast(func.count(), Double)
        rarity = counted.with_only_columns(
            func.greatest(func.ln((total - holders + 0.5) / (holders + 0.5)), 1e-6)
        ).where(everything.c.counts.has_key(word))
        count = page_terms.c.counts[word].as_float()
        score += func.coalesce(rarity.scalar_subquery() * (_K1 + 1) / (1 + damping / count), 0)
    return score
