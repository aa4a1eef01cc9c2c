"""What an update of the items reads and writes."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from more_itertools import chunked
from sqlalchemy import Connection, bindparam, delete, exists, insert, select, tuple_, update

from webmine.features.tables.listing import Listing
from webmine.features.tables.schema import feed_entries, item_changes, items, listings
from webmine.store.database import now, replace_into
from webmine.store.packing import unpack_records
from webmine.store.prepared import digest_of
from webmine.store.schema import frontier, is_live, page_parts, pages, sources

if TYPE_CHECKING:
    from webmine.features.tables.joining import OwnPages

_AT_ONCE = 2000
_OWN_SOURCE = (sources.c.collection == pages.c.collection) & (sources.c.url == pages.c.url)
_WITH_RECORDS = (
    select(pages.c.url, page_parts.c.records).join(page_parts).where(page_parts.c.records.is_not(None))
)
_READ_ANEW = (
    "listing_id",
    "key",
    "url",
    "listed_on",
    "page_id",
    "own_page_id",
    "written",
    "joined",
    "gone_at",
)


@dataclass(slots=True, eq=False)
class Item:
    """A row of `items`."""

    listing_id: int
    key: str
    url: str | None
    listed_on: str
    page_id: int | None
    own_page_id: int | None
    written: dict[str, Any]
    joined: list[str]
    cells: list[Any] = field(default_factory=list)
    first_seen: float = 0
    gone_at: float | None = None
    id: int | None = None
    stored: Any = field(default_factory=dict)  # the row as it was loaded

    def take(self, new: "Item") -> None:
        for name in _READ_ANEW:
            setattr(self, name, getattr(new, name))

    def as_row(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*_READ_ANEW, "cells", "first_seen")}


def may_have_items(connection: Connection, collection: str) -> bool:
    some = [select(table).filter_by(collection=collection) for table in (listings, feed_entries)]
    some.append(_WITH_RECORDS.where(pages.c.collection == collection))
    return any(connection.scalar(select(query.exists())) for query in some)


def clock(connection: Connection) -> float:
    return connection.scalars(select(now(connection))).one()


def fetches(connection: Connection, crawl_id: int) -> Iterable[Any]:
    is_edited = pages.c.id.is_not(None) & ~exists().where(_OWN_SOURCE)
    query = select(*frontier.c["url", "state", "round", "outcome"], pages.c.url.label("page_url"))
    query = query.add_columns(is_edited.label("is_edited")).outerjoin_from(frontier, pages)
    return connection.execute(query.where(frontier.c.crawl_id == crawl_id))


def layouts_shown(connection: Connection, collection: str) -> Iterator[tuple[str, str]]:
    """Each address with the layouts of its records, and with those of the items that it has listed."""
    query = _WITH_RECORDS.where(pages.c.collection == collection, is_live)
    for url, packed in connection.execute(query.execution_options(yield_per=200)):
        yield from ((url, layout) for layout in {record.layout for record in unpack_records(packed)})
    for listing in connection.execute(select(listings).filter_by(collection=collection)).all():
        for url in connection.scalars(select(items.c.listed_on).filter_by(listing_id=listing.id).distinct()):
            yield from ((url, layout) for layout in listing.learnt["layouts"])


def live_pages(connection: Connection, collection: str, site: str) -> Sequence[Any]:
    query = select(*pages.c["id", "url", "language"]).filter_by(collection=collection, site=site)
    return connection.execute(query.where(is_live)).all()


def own_pages(connection: Connection, collection: str, links: Collection[str]) -> "OwnPages":
    from webmine.features.housekeeping import redirects_and_aliases
    from webmine.features.tables.joining import OwnPage

    targets = redirects_and_aliases(connection, collection, links, backwards=True)
    query = select(*pages.c["id", "url", "title", "fields", "reader", "pipelines"], sources.c.reading)
    query = query.outerjoin_from(pages, sources, _OWN_SOURCE).where(pages.c.collection == collection)
    found = {}
    for some in chunked({*links, *targets.values()}, _AT_ONCE):
        for row in connection.execute(query.where(pages.c.url.in_(some))):
            selectors = (row.reading or {}).get("options", {}).get("fields", [])
            manner = digest_of(json.dumps([row.reader, row.pipelines, selectors]))[:8]
            found[row.url] = OwnPage(*row[:4], [name for name, _ in selectors], manner)
    return found | {link: found[url] for link, url in targets.items() if url in found}


def save_feed_entries(connection: Connection, collection: str, feed: str, entries: Sequence[Any]) -> None:
    """Each is the address of its page, and its values."""
    rows = [
        {"id": digest_of(f"{feed} {written['id']}"), "url": url, "position": position, "written": written}
        for position, (url, written) in enumerate(entries)
    ]
    if rows:
        saving = replace_into(connection, feed_entries).values(collection=collection, feed=feed)
        connection.execute(saving, list({row["id"]: row for row in reversed(rows)}.values()))


def load_feed_entries(connection: Connection, collection: str) -> Iterable[Any]:
    query = select(*feed_entries.c["feed", "written"]).filter_by(collection=collection)
    return connection.execute(query.order_by(*feed_entries.c["feed", "position", "id"]))


def load_items(connection: Connection, listing_id: int) -> list[Item]:
    rows = connection.execute(select(items).filter_by(listing_id=listing_id).order_by(items.c.id))
    return [Item(**row, stored=row) for row in rows.mappings()]


def save_items(connection: Connection, all_items: Sequence[Item]) -> None:
    """Only those that differ from what is stored. The new ones get their ids."""
    for some in chunked((item for item in all_items if item.id is None), _AT_ONCE):
        adding = insert(items).returning(*items.c["listing_id", "key", "id"])
        ids = {tuple(row[:2]): row.id for row in connection.execute(adding, [item.as_row() for item in some])}
        for item in some:
            item.id = ids[item.listing_id, item.key]
    differing = (
        item.as_row() | {"item": item.id}
        for item in all_items
        if item.stored and any(item.stored[name] != value for name, value in item.as_row().items())
    )
    for rows in chunked(differing, _AT_ONCE):
        connection.execute(update(items).filter_by(id=bindparam("item")), rows)


def add_changes(connection: Connection, run_id: int | None, at: float, changes: Iterable[Any]) -> None:
    for some in chunked(changes, _AT_ONCE):
        rows = [
            {"item_id": item.id, "change": change, "field": name, "written": both}
            for item, change, name, both in some
        ]
        connection.execute(insert(item_changes).values(run_id=run_id, at=at), rows)


def add_listing(connection: Connection, collection: str, listing: Listing) -> int:
    adding = insert(listings).values(collection=collection, **listing.as_row())
    return connection.execute(adding.returning(listings.c.id)).scalar_one()


def save_listing(connection: Connection, listing: Listing) -> None:
    connection.execute(update(listings).filter_by(id=listing.id).values(listing.as_row()))


def drop_empty_listings(connection: Connection, collection: str) -> None:
    has_items = exists().where(items.c.listing_id == listings.c.id)
    connection.execute(delete(listings).filter_by(collection=collection).where(~has_items))


def forget_items(connection: Connection, collection: str, page_ids: Sequence[int]) -> None:
    """Delete what the pages have given. What another page lists too comes back with the next update."""
    addresses = select(pages.c.collection, pages.c.url).where(pages.c.id.in_(page_ids))
    connection.execute(
        delete(feed_entries).where(tuple_(*feed_entries.c["collection", "url"]).in_(addresses))
    )
    connection.execute(delete(items).where(items.c.page_id.in_(page_ids) | items.c.own_page_id.in_(page_ids)))
    drop_empty_listings(connection, collection)
