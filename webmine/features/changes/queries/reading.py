"""A collection's digests and a page's earlier versions, for people to read and to export."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, exists, func, select

from webmine.features.changes.news import ARRIVALS, Digest, News, NewsKind
from webmine.features.changes.queries.saving import unpack_edits
from webmine.features.changes.schema import changes, digests, page_versions
from webmine.features.tables import count_item_news, has_item_news, item_news
from webmine.files.writers import Rows
from webmine.store.packing import decompress
from webmine.store.runs import with_hint
from webmine.store.schema import pages, runs
from webmine.text.differences.edits import Edit, joined_sides
from webmine.text.differences.fields import field_lines
from webmine.toolkit.exports import Export

_NEWS = (
    select(*changes.c["kind", "url", "page_id", "keyword", "detail", "edits"], digests.c.at, pages.c.title)
    .join_from(changes, digests)
    .outerjoin(pages, pages.c.id == changes.c.page_id)
)


def list_digests(connection: Connection, collection: str, since: datetime | None = None) -> list[int]:
    """Return the ids of the digests that have news or a failure to tell, newest first."""
    has_news = exists().where(changes.c.digest_id == digests.c.id) | digests.c.failure.is_not(None)
    has_news |= has_item_news(digests.c.run_id)
    query = select(digests.c.id).where(digests.c.collection == collection, has_news)
    if since:
        query = query.where(digests.c.at >= since.timestamp())
    return list(connection.scalars(query.order_by(digests.c.id.desc())))


def last_checked(connection: Connection, collection: str) -> datetime | None:
    at = connection.scalar(select(func.max(digests.c.at)).filter_by(collection=collection))
    return at and _time_of(at)


def load_digest(connection: Connection, digest_id: int, most: int | None) -> Digest:
    """It has up to `most` entries of each kind."""
    head = connection.execute(
        select(digests, runs.c.spider, runs.c.hints).join(runs).where(digests.c.id == digest_id)
    ).one()
    grouped = select(changes.c.kind, func.count()).filter_by(digest_id=digest_id).group_by(changes.c.kind)
    found = dict(connection.execute(grouped).all())
    counts = {kind: found[kind] for kind in NewsKind if kind in found}
    entries = {kind: news_of_run(connection, digest_id, kind, most) for kind in counts}
    item_counts = count_item_news(connection, head.run_id)
    item_entries = {change: item_news(connection, head.run_id, change, most) for change in item_counts}
    failure = head.failure and with_hint(head.failure, head.hints)
    named = digest_id, _time_of(head.at), head.spider, head.is_first, failure
    return Digest(*named, counts, entries, item_counts, item_entries)


def news_of_run(
    connection: Connection, digest_id: int, kind: NewsKind, most: int | None, offset: int = 0
) -> list[News]:
    which = (changes.c.digest_id == digest_id) & (changes.c.kind == kind)
    return _news(connection, which, changes.c.id, most, offset)


def news_of_page(connection: Connection, page_id: int, most: int, offset: int) -> tuple[list[News], int]:
    """Return a stretch of a page's entries, newest first, and how many it has in all."""
    which = changes.c.page_id == page_id
    total = connection.scalars(select(func.count()).where(which)).one()
    return _news(connection, which, changes.c.id.desc(), most, offset), total


def list_versions(connection: Connection, page_id: int) -> Sequence[Any]:
    query = select(*page_versions.c["id", "title", "replaced_at"]).filter_by(page_id=page_id)
    return connection.execute(query.order_by(page_versions.c.id.desc())).all()


def version_text(connection: Connection, version_id: int) -> str:
    """Its fields come first, a line each."""
    version = connection.execute(select(page_versions).filter_by(id=version_id)).one()
    return "\n".join([*field_lines(version.fields or {}), decompress(version.text).decode()])


def change_rows(export: Export) -> Rows:
    """A new page has added its whole text, and a gone one removed it."""
    of_pages = changes.c.kind.in_((*ARRIVALS, NewsKind.CHANGED, NewsKind.GONE))
    query = _NEWS.add_columns(pages.c.text, digests.c.run_id.label("run")).order_by(changes.c.id)
    for row in export.in_set(query.where(digests.c.collection == export.collection.name, of_pages)):
        text = row["text"] or ""
        whole = Edit(text, "") if row["kind"] == NewsKind.GONE else Edit("", text)
        row |= joined_sides(unpack_edits(row["edits"]) if row["edits"] else [whole])
        row["change"] = NewsKind.NEW.value if row["kind"] in ARRIVALS else row["kind"]
        yield row | ({"detail": "judgment"} if row["kind"] == NewsKind.JUDGMENT else {})


def version_rows(export: Export) -> Rows:
    query = select(page_versions, pages.c.url).join(pages).where(pages.c.collection == export.collection.name)
    for row in export.in_set(query.order_by(page_versions.c.id)):
        yield row | {"text": decompress(row["text"]).decode(), "fields": row["fields"] or {}}


def _news(
    connection: Connection, which: ColumnElement[bool], order: Any, most: int | None, offset: int
) -> list[News]:
    query = _NEWS.add_columns(pages.c.published).where(which).order_by(order).limit(most).offset(offset)
    found = []
    for row in connection.execute(query):
        edits = unpack_edits(row.edits) if row.kind == NewsKind.CHANGED else []
        named = row.url, row.page_id, row.title, row.published, row.keyword, row.detail
        found.append(News(NewsKind(row.kind), *named, row.at, edits))
    return found


def _time_of(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
