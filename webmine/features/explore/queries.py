"""The queries behind searching and browsing a collection."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, Text, and_, cast, func, select, true

from webmine.features.categories import page_categories
from webmine.features.reading_lists import chosen_tier, listed
from webmine.store.database import is_sqlite
from webmine.store.schema import is_live, page_parts, pages, results, searches
from webmine.text.tokens import tokenize

LABEL = "label"  # an import's label is filtered as if it were a field
_SAMPLE = 500
_SUGGESTIONS = 100
_SIEVE_WORDS = 5
_DECODED_AT_ONCE = 1000
_LONGEST_SUGGESTION = 80


class Suggestions(NamedTuple):
    sites: list[str]
    fields: dict[str, list[str]]


def in_tier(collection: str, tier: str) -> Select[Any]:
    """A subquery: the pages that have this tier for some keyword."""
    shown = select(results.c.page_id).join_from(results, searches).where(listed(collection))
    return shown.where(func.coalesce(chosen_tier(), results.c.tier) == tier)


def having_field(
    connection: Connection, found: Select[Any], name: str, words: str, *, exactly: bool = False
) -> list[int]:
    """The found pages whose field, or one entry of its list, holds all the words, or equals them.

    Without a name, any field will do.
    """
    wanted = set(tokenize(words))
    accepts = cache(lambda value: value == words if exactly else wanted.issubset(tokenize(value)))
    held = []
    if name in (LABEL, ""):
        labelled = connection.execute(found.add_columns(pages.c.label)).all()
        held = [page_id for page_id, label in labelled if label and accepts(label)]
    if name == LABEL:
        return held
    # A quick first sieve. The JSON spells all that is beyond ASCII as escapes, which may fold to anything.
    encoded = cast(pages.c.fields, Text)
    like = encoded.like if is_sqlite(connection) else encoded.ilike  # SQLite's ignores case, and is quicker
    sieve = [like(f"%{word}%") for word in sorted(wanted, key=len)[-_SIEVE_WORDS:]]
    likely = found.where(and_(true(), *sieve) | like("%\\u%", escape="/"))
    for rows in connection.execute(likely.add_columns(encoded)).partitions(_DECODED_AT_ONCE):
        decoded = json.loads(f"[{','.join([row[1] for row in rows])}]")
        for row, fields in zip(rows, decoded, strict=True):
            values = [fields.get(name)] if name else fields.values()
            if any(accepts(entry) for value in values for entry in _entries(value)):
                held.append(row[0])
    return held


def suggestions(connection: Connection, collection: str) -> Suggestions:
    """The most frequent sites and short values of fields, in the oldest and the newest pages."""
    sites: Counter[str] = Counter()
    values: dict[str, Counter[str]] = defaultdict(Counter)
    sample = select(*pages.c["site", "label", "fields"]).where(pages.c.collection == collection, is_live)
    for order in (pages.c.id, pages.c.id.desc()):
        for site, label, fields in connection.execute(sample.order_by(order).limit(_SAMPLE)).all():
            sites.update(_entries(site))
            for name, value in {**fields, LABEL: label}.items():
                if entries := _entries(value):
                    values[name].update(entry for entry in entries if len(entry) <= _LONGEST_SUGGESTION)
    return Suggestions(_commonest(sites), {name: _commonest(values[name]) for name in sorted(values)})


def filings_of(
    connection: Connection, collection: str, taxonomy: str | None, page_ids: Sequence[int]
) -> dict[int, Row[Any]]:
    filed = page_categories(connection, collection, taxonomy)
    return {
        row.page_id: row for row in connection.execute(select(filed).where(filed.c.page_id.in_(page_ids)))
    }


def having_records(connection: Connection, collection: str) -> Sequence[int]:
    listings = select(pages.c.id).join(page_parts).where(page_parts.c.records.is_not(None), is_live)
    return connection.scalars(listings.where(pages.c.collection == collection).order_by(pages.c.id)).all()


def has_searches(connection: Connection, collection: str) -> bool:
    return connection.scalar(select(searches.c.id).filter_by(collection=collection).limit(1)) is not None


def _commonest(counts: Counter[str]) -> list[str]:
    return [value for value, _ in counts.most_common(_SUGGESTIONS)]


def _entries(value: Any) -> list[str]:
    listed = value if isinstance(value, list) else [value]
    return [str(entry) for entry in listed if entry not in (None, "")]
