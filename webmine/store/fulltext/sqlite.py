"""The index on SQLite: an FTS5 table for each collection, as FTS5 keeps BM25's statistics by table."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Integer,
    Select,
    Subquery,
    Text,
    column,
    delete,
    false,
    func,
    insert,
    literal,
    literal_column,
    select,
    table,
    text,
)

from webmine.store.prepared import TITLE_WEIGHT, Terms
from webmine.store.schema import pages
from webmine.text.matching.query import AllOf, Near, Not, Phrase, Query


class SqliteTerms:
    def __init__(self, connection: Connection, collection: str) -> None:
        self._connection = connection
        self._collection = collection
        self._name = _table_name(collection)
        self._table = table(self._name, column("rowid", Integer), column("title", Text), column("body", Text))

    @cached_property
    def _exists(self) -> bool:
        found = text("SELECT 1 FROM sqlite_master WHERE name = :name")
        return bool(self._connection.scalar(found, {"name": self._name}))

    def add(self, by_page: Mapping[int, Terms]) -> None:
        # The terms arrive tokenised, so FTS5 must split at spaces only.
        self._connection.exec_driver_sql(
            f"CREATE VIRTUAL TABLE IF NOT EXISTS {self._name}"
            " USING fts5(title, body, tokenize=\"ascii tokenchars '+#._'''\")"
        )
        self._exists = True
        self.remove(list(by_page))
        rows = [{"rowid": id_, "title": terms.title, "body": terms.body} for id_, terms in by_page.items()]
        self._connection.execute(insert(self._table), rows)

    def remove(self, page_ids: Sequence[int]) -> None:
        if self._exists:
            self._connection.execute(delete(self._table).where(self._table.c.rowid.in_(page_ids)))

    def purge(self) -> set[str]:
        """Merge the index, which alone takes deleted rows out of it. Returns the terms that are left."""
        if not self._exists:
            return set()
        run = self._connection.exec_driver_sql
        run(f"INSERT INTO {self._name}({self._name}) VALUES ('optimize')")
        run(f"CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab(main, {self._name}, row)")
        terms = set(run("SELECT term FROM temp.vocabulary").scalars())
        run("DROP TABLE temp.vocabulary")
        return terms

    def rename(self, collection: str) -> None:
        if self._exists:
            SqliteTerms(self._connection, collection).drop()
            self._connection.exec_driver_sql(f"ALTER TABLE {self._name} RENAME TO {_table_name(collection)}")

    def drop(self) -> None:
        self._connection.exec_driver_sql(f"DROP TABLE IF EXISTS {self._name}")

    def stored(self, at_once: int) -> Iterator[dict[int, Terms]]:
        """Yield all that is indexed, a few pages at a time."""
        if self._exists:
            for rows in self._connection.execute(select(self._table)).partitions(at_once):
                yield {page_id: Terms(title, body) for page_id, title, body in rows}

    def matching(self, query: Query) -> Subquery:
        expression, negated = _expression(query)
        if negated or not self._exists:
            others = select(pages.c.id.label("page_id"), literal(0.0).label("score"))
            others = others.where(pages.c.collection == self._collection, self.is_match(query))
            return others.correlate(None).subquery()
        score = -func.bm25(literal_column(self._name), TITLE_WEIGHT, 1, type_=Double)
        # The OFFSET stops SQLite from flattening this into the join and matching once for each page.
        return self._matches(expression).add_columns(score.label("score")).offset(0).subquery()

    def is_match(self, query: Query) -> ColumnElement[bool]:
        if not self._exists:
            return false()
        expression, negated = _expression(query)
        is_found = pages.c.id.in_(self._matches(expression))
        return ~is_found if negated else is_found

    def count(self, phrase: Phrase) -> int:
        counted = self._matches(_expression(phrase)[0]).with_only_columns(func.count(self._table.c.rowid))
        return self._connection.scalars(counted).one() if self._exists else 0

    def _matches(self, expression: str) -> Select[int]:
        is_match = literal_column(self._name).op("MATCH", is_comparison=True)(expression)
        return select(self._table.c.rowid.label("page_id")).where(is_match)


def _table_name(collection: str) -> str:
    return "page_terms_" + hashlib.blake2b(collection.encode(errors="replace"), digest_size=8).hexdigest()


def _expression(query: Query) -> tuple[str, bool]:
    """An expression, and whether its complement is meant: FTS5's NOT needs something on its left."""
    if isinstance(query, Phrase):
        return '"' + " ".join(query.stems) + '"', False
    if isinstance(query, Near):
        return f"NEAR({' '.join(_expression(part)[0] for part in query.parts)}, {query.distance})", False
    if isinstance(query, Not):
        expression, negated = _expression(query.part)
        return expression, not negated
    flipped = not isinstance(query, AllOf)  # a OR b is NOT (NOT a AND NOT b)
    parts = [_expression(part) for part in query.parts]
    required = " AND ".join(expression for expression, negated in parts if negated == flipped)
    excluded = " OR ".join(expression for expression, negated in parts if negated != flipped)
    if required and excluded:
        return f"(({required}) NOT ({excluded}))", flipped
    return f"({required or excluded})", flipped if required else not flipped
