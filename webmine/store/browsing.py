"""The queries behind searching and browsing a collection."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, Text, bindparam, cast, func, select

from webmine.store.schema import page_parts, pages, results, runs, searches
from webmine.store.searches import latest_search_ids
from webmine.store.taxonomies import page_categories

LABEL = "label"  # an import's label is filtered as if it were a field
_FIELD_SAMPLE = 500
_LONGEST_SUGGESTION = 80
_READ_CHARACTERS = 300_000


def among(page_ids: Sequence[int]) -> ColumnElement[bool]:
    """The ids are written into the statement, as there may be more than a database takes as parameters."""
    return pages.c.id.in_(bindparam(None, list(page_ids), expanding=True, literal_execute=True))


def in_tier(collection: str, tier: str) -> Select[Any]:
    """A subquery: the pages that have this tier for some keyword."""
    latest = results.c.search_id.in_(latest_search_ids(collection))
    return select(results.c.page_id).where(latest, results.c.tier == tier)


def having_field(
    connection: Connection, collection: str, name: str, accepts: Callable[[str], bool]
) -> list[int]:
    """The pages in which the field's value, or any entry of a list, is accepted."""
    # SQLite's JSON paths cannot spell every name.
    spellable = name.isascii() and name.isprintable() and not {'"', "\\"} & set(name)

    @cache
    def holds(encoded: str | None) -> bool:
        value = json.loads(encoded or "null")
        return any(map(accepts, _entries(value if spellable else value.get(name))))

    in_collection = select(pages.c.id).where(pages.c.collection == collection)
    if name == LABEL:
        labelled = connection.execute(in_collection.add_columns(pages.c.label)).all()
        return [page_id for page_id, label in labelled if label and accepts(label)]
    column = pages.c.fields[name] if spellable else pages.c.fields
    rows = connection.execute(in_collection.add_columns(cast(column, Text))).all()
    return [page_id for page_id, encoded in rows if holds(encoded)]


def common_sites(connection: Connection, collection: str, limit: int) -> list[tuple[str, int]]:
    counted = select(pages.c.site, func.count()).where(pages.c.collection == collection, pages.c.site != "")
    ranked = counted.group_by(pages.c.site).order_by(func.count().desc(), pages.c.site)
    return [(site, size) for site, size in connection.execute(ranked.limit(limit))]


def common_field_values(connection: Connection, collection: str, limit: int) -> dict[str, list[str]]:
    """Each field's name and its most frequent short values, in the oldest and the newest pages."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    sample = select(pages.c.label, pages.c.fields).where(pages.c.collection == collection)
    for order in (pages.c.id, pages.c.id.desc()):
        for label, fields in connection.execute(sample.order_by(order).limit(_FIELD_SAMPLE)):
            for name, value in {**fields, LABEL: label}.items():
                if entries := _entries(value):
                    found[name].update(entry for entry in entries if len(entry) <= _LONGEST_SUGGESTION)
    return {name: [value for value, _ in found[name].most_common(limit)] for name in sorted(found)}


def load_summaries(connection: Connection, page_ids: Sequence[int], text: bool = False) -> list[Row[Any]]:
    """What a list of pages shows, in the order of the ids."""
    shown = select(*pages.c["id", "url", "site", "title", "published", "word_count", "duplicate_of"])
    if text:
        shown = shown.add_columns(func.substr(pages.c.text, 1, _READ_CHARACTERS).label("text"))
    by_id = {row.id: row for row in connection.execute(shown.where(among(page_ids)))}
    return [by_id[page_id] for page_id in page_ids if page_id in by_id]


def load_page(connection: Connection, collection: str, page_id: int) -> Row[Any] | None:
    if not 0 < page_id < 2**31:
        return None
    return connection.execute(select(pages).filter_by(collection=collection, id=page_id)).first()


def filings_of(
    connection: Connection, collection: str, taxonomy: str | None, page_ids: Sequence[int]
) -> dict[int, Row[Any]]:
    filed = page_categories(connection, collection, taxonomy)
    return {
        row.page_id: row for row in connection.execute(select(filed).where(filed.c.page_id.in_(page_ids)))
    }


def least_sure(
    connection: Connection, collection: str, taxonomy: str | None, limit: int
) -> Sequence[Row[Any]]:
    """The pages that the classifier filed with the lowest confidence."""
    filed = page_categories(connection, collection, taxonomy)
    guessed = select(filed, pages.c.url, pages.c.title).join_from(filed, pages, pages.c.id == filed.c.page_id)
    guessed = guessed.where(filed.c.confidence.is_not(None)).order_by(filed.c.confidence, filed.c.page_id)
    return connection.execute(guessed.limit(limit)).all()


def having_records(connection: Connection, collection: str) -> Sequence[int]:
    listings = select(pages.c.id).join(page_parts).where(page_parts.c.records.is_not(None))
    return connection.scalars(listings.where(pages.c.collection == collection).order_by(pages.c.id)).all()


def has_searches(connection: Connection, collection: str) -> bool:
    return connection.scalar(select(searches.c.id).filter_by(collection=collection).limit(1)) is not None


def crawled_collections(connection: Connection) -> Sequence[str]:
    return connection.scalars(select(runs.c.collection).distinct()).all()


def _entries(value: Any) -> list[str]:
    listed = value if isinstance(value, list) else [value]
    return [str(entry) for entry in listed if entry not in (None, "")]
