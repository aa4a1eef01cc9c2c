"""Saving and loading pages with their sources, segments and records."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from more_itertools import sliced
from sqlalchemy import Connection, Row, delete, func, select, union

from webmine.errors import Hint, InputError
from webmine.outcomes import NotRead
from webmine.pages.document import Record
from webmine.pages.reading import FileType, kind_of, read_page
from webmine.store import hooks, packing
from webmine.store.database import now, replace_into, upsert
from webmine.store.fulltext.fields import index_fields
from webmine.store.fulltext.index import Index
from webmine.store.prepared import PreparedPage, Source
from webmine.store.schema import all_tables, is_live, page_parts, pages, searches, sources
from webmine.text.differences.fields import stated
from webmine.text.outline import Landmark

_REPLACED = ("site", "title", "published", "word_count", "digest", "signature", "language", "fields", "text")
_KEPT_UNLESS_GIVEN = ("label", "pipelines")
_PARTS = ("segments", "records", "outline")
_COMPARED = ("title", "published", "text", "outline")
_ANNOUNCED_AT_ONCE = 200


def save_pages(
    connection: Connection, collection: str, prepared: Sequence[PreparedPage], *, revive: bool = True
) -> dict[str, int]:
    """Add pages, or replace those with the same URL. Returns each URL's page id.

    Without `revive`, a page that is gone stays so.
    """
    latest = {page.url: page for page in prepared}
    if not latest:
        return {}
    announce_change(connection, list(_differing(connection, collection, latest, revive)))
    insert = upsert(connection, pages).values(collection=collection, stored_at=now(connection))
    replaced: dict[str, Any] = {name: insert.excluded[name] for name in (*_REPLACED, "reader", "stored_at")}
    replaced |= {name: func.coalesce(insert.excluded[name], pages.c[name]) for name in _KEPT_UNLESS_GIVEN}
    if revive:
        replaced["gone_at"] = None
    saved = connection.execute(
        insert.on_conflict_do_update(index_elements=["collection", "url"], set_=replaced).returning(
            *pages.c["id", "url", "label", "fields"]
        ),
        [
            {name: getattr(page, name) for name in (*_REPLACED, "reader", "url", *_KEPT_UNLESS_GIVEN)}
            for page in latest.values()
        ],
    ).all()
    ids = {row.url: row.id for row in saved}
    index_fields(connection, saved)
    connection.execute(
        replace_into(connection, page_parts),
        [{"page_id": ids[url]} | {name: getattr(p, name) for name in _PARTS} for url, p in latest.items()],
    )
    save_sources(connection, collection, {url: page.source for url, page in latest.items() if page.source})
    Index(connection, collection).add({ids[url]: page.terms for url, page in latest.items()})
    for note in hooks.pages_saved:
        note(connection, {ids[url]: page for url, page in latest.items()})
    return ids


def _differing(
    connection: Connection, collection: str, latest: dict[str, PreparedPage], revive: bool
) -> Iterator[int]:
    stored = select(*pages.c["id", "url", "gone_at", "label", "fields", "title", "published", "text"])
    stored = stored.add_columns(page_parts.c.outline).outerjoin_from(pages, page_parts)
    for old in connection.execute(stored.where(pages.c.collection == collection, pages.c.url.in_(latest))):
        new = latest[old.url]
        if (
            (revive and old.gone_at)
            or new.label not in (None, old.label)
            or stated(new.fields) != stated(old.fields)
            or any(getattr(new, name) != getattr(old, name) for name in _COMPARED)
        ):
            yield old.id


def announce_change(connection: Connection, page_ids: Sequence[int]) -> None:
    for some in sliced(page_ids, _ANNOUNCED_AT_ONCE):
        for note in hooks.pages_changing:
            note(connection, some)


def save_sources(connection: Connection, collection: str, by_url: dict[str, Source]) -> None:
    if not by_url:
        return
    connection.execute(
        replace_into(connection, sources).values(collection=collection),
        [
            {"url": url, "content_type": s.content_type, "body": s.packed_body, "reading": s.reading}
            for url, s in by_url.items()
        ],
    )


def delete_pages(connection: Connection, page_ids: Sequence[int]) -> None:
    announce_change(connection, page_ids)
    for collection, members in by_collection(connection, page_ids).items():
        Index(connection, collection).remove(members)
    removed = connection.execute(
        delete(pages).where(pages.c.id.in_(page_ids)).returning(pages.c.collection, pages.c.url)
    )
    for collection, url in removed.all():
        connection.execute(delete(sources).where(sources.c.collection == collection, sources.c.url == url))


def by_collection(connection: Connection, page_ids: Sequence[int]) -> dict[str, list[int]]:
    grouped = defaultdict(list)
    for page in connection.execute(select(*pages.c["id", "collection"]).where(pages.c.id.in_(page_ids))):
        grouped[page.collection].append(page.id)
    return grouped


def find_page(connection: Connection, collection: str, url: str) -> Row[Any] | None:
    return connection.execute(
        select(pages).where(pages.c.collection == collection, pages.c.url == url)
    ).first()


def find_pages(
    connection: Connection, collection: str, urls: Iterable[str], ids: Iterable[int], last_id: int
) -> Sequence[Row[Any]]:
    """Return the texts of the pages with one of these addresses or ids, up to the page `last_id`."""
    texts = select(*pages.c["id", "url", "digest", "text"])
    by_url = texts.where(pages.c.collection == collection, pages.c.url.in_(urls))
    rows = [*connection.execute(by_url)]
    if others := set(ids) - {row.id for row in rows}:
        rows += connection.execute(texts.where(pages.c.id.in_(others)))
    return [row for row in rows if row.id <= last_id]


def last_id(connection: Connection, collection: str) -> int:
    return connection.scalar(select(func.max(pages.c.id)).where(pages.c.collection == collection)) or 0


def load_source(connection: Connection, collection: str, url: str) -> Source | None:
    """The bytes as fetched. A row imported from a table has none."""
    row = connection.execute(
        select(*sources.c["content_type", "body", "reading"]).where(
            sources.c.collection == collection, sources.c.url == url
        )
    ).first()
    return Source(*row) if row else None


def whole_outline(
    connection: Connection, collection: str, url: str, stored: list[Landmark]
) -> list[Landmark]:
    """An outline of the first two formats lacks code, tables, lists and links. An HTML source has them."""
    if not any(landmark.checksum for landmark in stored) and (
        source := load_source(connection, collection, url)
    ):
        with suppress(NotRead):
            if kind_of(body := source.body, source.content_type) is FileType.HTML:
                return read_page(body, url, source.content_type).outline
    return stored


def load_records(connection: Connection, page_id: int) -> list[Record]:
    return packing.unpack_records(packed_records(connection, page_id))


def packed_records(connection: Connection, page_id: int) -> bytes | None:
    return connection.scalar(select(page_parts.c.records).where(page_parts.c.page_id == page_id))


def stream_pages(connection: Connection, collection: str, *columns: str) -> Iterator[Row[Any]]:
    """The named columns of a collection's live pages, oldest first, without holding them all in memory."""
    query = select(*(pages.c[name] for name in columns)).where(pages.c.collection == collection, is_live)
    yield from connection.execute(query.order_by(pages.c.id).execution_options(yield_per=200))


def collection_sizes(connection: Connection) -> dict[str, int]:
    """Live pages by collection. A search whose results were all unreadable is a collection too."""
    sizes = dict.fromkeys(connection.scalars(select(searches.c.collection).distinct()), 0)
    counted = connection.execute(
        select(pages.c.collection, func.count().filter(is_live)).group_by(pages.c.collection)
    )
    return dict(sorted((sizes | dict(counted.all())).items()))


def collection_names(connection: Connection) -> list[str]:
    """Every name under which anything is stored, even if no page is."""
    named = (select(table.c.collection).distinct() for table in all_tables() if "collection" in table.c)
    return sorted(connection.scalars(union(*named)))


def require_collection(connection: Connection, name: str) -> None:
    """Raise InputError unless anything is stored under this name."""
    if not connection.scalar(select(1).where(pages.c.collection == name).limit(1)):
        choose_collection(connection, name, collection_names(connection))


def choose_collection(connection: Connection, name: str | None, known: Sequence[str] = ()) -> str:
    """The named collection, or the only one there is when none is named."""
    known = known or list(collection_sizes(connection))
    if name is not None and name in known:
        return name
    if not known:
        hint = Hint(
            "Run a crawl or `webmine import` first, or check WEBMINE_DIR.", "Start a collection first."
        )
        raise InputError("The store is empty.", hint)
    if name is None and len(known) == 1:
        return known[0]
    problem = "Name a collection with --collection" if name is None else f"There is no collection {name!r}"
    raise InputError(f"{problem}. The store has: {', '.join(known)}.")
