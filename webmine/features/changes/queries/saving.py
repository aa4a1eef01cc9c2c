"""Putting down what a crawl saves, so that its closing step can tell what is new and what has changed."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from webmine.features.changes.comparing import Wording
from webmine.features.changes.news import NewsKind
from webmine.features.changes.schema import changes, page_versions, uncompared_pages
from webmine.store.database import upsert
from webmine.store.hooks import PagesById
from webmine.store.packing import compress, decompress
from webmine.store.prepared import Source
from webmine.store.schema import pages, sources
from webmine.text.differences.edits import Edit
from webmine.text.differences.fields import stated

# Pages with their sources, as `wording_of` takes them.
WORDINGS = select(
    *pages.c["id", "url", "digest", "title", "text", "fields", "reader"],
    *sources.c["content_type", "body", "reading"],
).outerjoin_from(
    pages, sources, (sources.c.collection == pages.c.collection) & (sources.c.url == pages.c.url)
)


def note_added(connection: Connection, crawl_id: int, added: PagesById) -> None:
    _put_down(connection, crawl_id, added, dict.fromkeys(added))


def note_replaced(connection: Connection, crawl_id: int, new: PagesById) -> None:
    """Of a page that is replaced twice before the closing step, the oldest text counts."""
    states = connection.execute(select(*pages.c["id", "digest", "fields"]).where(pages.c.id.in_(new)))
    differing = [
        page_id
        for page_id, digest, fields in states
        if (digest, stated(fields)) != (new[page_id].digest, stated(new[page_id].fields))
    ]
    earlier = {}
    for row in connection.execute(WORDINGS.where(pages.c.id.in_(differing))):
        old, page = wording_of(row), new[row.id]
        if row.reader and page.reader and row.reader != page.reader and not (old.source and page.source):
            # Without both sources, nothing tells the site's change from the new reader's.
            old = Wording(page.title, page.text, page.source, page.fields)
        earlier[row.id] = _pack_wording(old)
    _put_down(connection, crawl_id, new, earlier)


def forget_past(connection: Connection, _collection: str, page_ids: Sequence[int]) -> None:
    connection.execute(delete(page_versions).where(page_versions.c.page_id.in_(page_ids)))
    waiting = delete(uncompared_pages).where(uncompared_pages.c.page_id.in_(page_ids))
    connection.execute(waiting.where(uncompared_pages.c.earlier.is_not(None)))
    connection.execute(
        delete(changes).filter_by(kind=NewsKind.CHANGED).where(changes.c.page_id.in_(page_ids))
    )
    connection.execute(update(changes).where(changes.c.page_id.in_(page_ids)).values(edits=None))


def count_waiting(connection: Connection, collection: str) -> int:
    waiting = select(func.count()).join_from(uncompared_pages, pages)
    return connection.scalars(waiting.where(waits_in(collection))).one()


def waits_in(collection: str) -> ColumnElement[bool]:
    """Hidden from the indexes, so that the few waiting rows are searched and not the collection's pages."""
    return pages.c.collection.concat("") == collection


def _put_down(
    connection: Connection, crawl_id: int, new: PagesById, earlier: Mapping[int, bytes | None]
) -> None:
    if rows := [
        {"page_id": page_id, "is_judgment": new[page_id].citations is not None, "earlier": packed}
        for page_id, packed in earlier.items()
    ]:
        insert = upsert(connection, uncompared_pages).values(crawl_id=crawl_id)
        connection.execute(insert.on_conflict_do_nothing(), rows)


def wording_of(row: Any) -> Wording:
    source = None if row.body is None else Source(row.content_type, row.body, row.reading)
    return Wording(row.title, row.text, source, row.fields)


def pack_edits(edits: Sequence[Edit]) -> bytes:
    return compress(json.dumps(edits, ensure_ascii=False).encode())


def unpack_edits(packed: bytes) -> list[Edit]:
    return [Edit(*values) for values in json.loads(decompress(packed))]


def _pack_wording(wording: Wording) -> bytes:
    """The length of a compressed head, the head, and the source's body, which is compressed already."""
    title, text, source, fields = wording
    head = compress(
        json.dumps([title, text, source and [source.content_type, source.reading], fields]).encode()
    )
    return len(head).to_bytes(4) + head + (source.packed_body if source else b"")


def unpack_wording(packed: bytes) -> Wording:
    end = 4 + int.from_bytes(packed[:4])
    title, text, source, *fields = json.loads(decompress(packed[4:end]))
    return Wording(title, text, source and Source(source[0], packed[end:], source[1]), *fields)
