"""The index on PostgreSQL.

Its tsvector has no BM25 and forgets positions in long pages, so each page's term counts go under a
GIN index, and FTS5's formula is written in SQL.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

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
    or_,
    select,
    table,
    update,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from webmine.store.prepared import TITLE_WEIGHT, Terms
from webmine.store.schema import pages
from webmine.text.matching.bm25 import K1, B, rarity
from webmine.text.matching.query import AllOf, AnyOf, Near, Not, Phrase, Query, wanted_phrases
from webmine.text.tokens import pair_characters

_SCORED_TERMS = 150  # each is an expression to compute for every match

_terms = table(
    "page_terms",
    column("rowid", Integer),
    column("collection", Text),
    column("title", Text),
    column("body", Text),
    column("length", Integer),
    column("counts", JSONB),
)


class PostgresTerms:
    def __init__(self, connection: Connection, collection: str) -> None:
        self._connection = connection
        self._collection = collection
        self._is_ours = _terms.c.collection == collection

    def add(self, by_page: Mapping[int, Terms]) -> None:
        self.remove(list(by_page))
        rows = [
            {"rowid": id_, "collection": self._collection} | _row(terms) for id_, terms in by_page.items()
        ]
        self._connection.execute(insert(_terms), rows)

    def remove(self, page_ids: Sequence[int]) -> None:
        self._connection.execute(delete(_terms).where(_terms.c.rowid.in_(page_ids)))

    def purge(self) -> set[str]:
        """Returns the terms that are left. Deleted rows need no more than a vacuum."""
        terms = select(func.jsonb_object_keys(_terms.c.counts)).where(self._is_ours)
        return set(self._connection.scalars(terms.distinct()))

    def rename(self, collection: str) -> None:
        self._connection.execute(update(_terms).where(self._is_ours).values(collection=collection))

    def drop(self) -> None:
        self._connection.execute(delete(_terms).where(self._is_ours))

    def matching(self, query: Query) -> Subquery:
        scored = select(_terms.c.rowid.label("page_id"), self._bm25(query).label("score"))
        return scored.where(self._is_ours, _condition(query)).subquery()

    def is_match(self, query: Query) -> ColumnElement[bool]:
        return pages.c.id.in_(select(_terms.c.rowid).where(self._is_ours, _condition(query)))

    def count(self, phrase: Phrase) -> int:
        keys = pair_characters(list(phrase.stems))
        return self._count(_terms.c.counts.has_key(keys[0]) if len(keys) == 1 else _condition(phrase))

    def _count(self, condition: ColumnElement[bool]) -> int:
        return self._connection.scalars(select(func.count()).where(self._is_ours, condition)).one()

    def _bm25(self, query: Query) -> ColumnElement[float]:
        sizes = select(func.count(), func.greatest(func.avg(_terms.c.length), 1)).where(self._is_ours)
        total, usual_length = self._connection.execute(sizes).one()
        damping = K1 * (1 - B) + K1 * B / float(usual_length) * cast(_terms.c.length, Double)
        keys = (key for phrase in wanted_phrases(query) for key in pair_characters(list(phrase.stems)))
        score: ColumnElement[float] = literal(0.0)
        for key in list(dict.fromkeys(keys))[:_SCORED_TERMS]:
            if holders := self._count(_terms.c.counts.has_key(key)):
                weight = rarity(holders, total) * (K1 + 1)
                score += func.coalesce(weight / (1 + damping / _terms.c.counts[key].as_float()), 0)
        return score


def _row(terms: Terms) -> dict[str, object]:
    title, body = terms.title.split(), terms.body.split()
    weighted = title * TITLE_WEIGHT + body
    counts, paired = Counter(weighted), pair_characters(weighted)
    if paired is not weighted:
        counts |= Counter(paired)
    return {"title": terms.title, "body": terms.body, "length": len(title) + len(body), "counts": counts}


def _condition(query: Query) -> ColumnElement[bool]:
    if isinstance(query, Not):
        return ~_condition(query.part)
    if isinstance(query, Near):
        return _is_near(query)
    if isinstance(query, AnyOf):
        words = [part.stems[0] for part in query.parts if _is_word(part) and isinstance(part, Phrase)]
        others = [_condition(part) for part in query.parts if not _is_word(part)]
        return or_(_terms.c.counts.has_any(cast(words, ARRAY(Text))), *others) if words else or_(*others)
    if isinstance(query, AllOf):
        return and_(*map(_condition, query.parts))
    has_words = and_(*(_terms.c.counts.has_key(word) for word in set(query.stems)))
    if len(query.stems) == 1:
        return has_words
    padded = " " + _terms.c.title + " | " + _terms.c.body + " "
    return has_words & (func.strpos(padded, f" {' '.join(query.stems)} ") > 0)


def _is_word(query: Query) -> bool:
    return isinstance(query, Phrase) and len(query.stems) == 1


def _is_near(query: Near) -> ColumnElement[bool]:
    has_both = and_(*map(_condition, query.parts))
    first, second = (re.escape(" ".join(part.stems)) for part in query.parts)
    if first == second:  # as in FTS5, where a word is near itself
        return has_both
    between = f"(?: [^ |]+){{0,{query.distance}}}"
    padded = " " + _terms.c.title + " | " + _terms.c.body + " "
    return has_both & padded.regexp_match(f" {first}{between} {second} | {second}{between} {first} ")
