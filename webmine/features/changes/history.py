"""A collection's digests and a page's earlier versions, for people to read."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, exists, func, select

from webmine.features.changes.kinds import Kind
from webmine.features.changes.packing import unpack_edits
from webmine.features.changes.schema import changes, digests, page_versions
from webmine.store.packing import decompress
from webmine.store.schema import pages, runs
from webmine.text.differences.edits import Edit
from webmine.text.differences.fields import field_lines
from webmine.text.messages.wording import counted

HEADINGS = {
    Kind.CHANGED: "Changed",
    Kind.JUDGMENT: "New judgments",
    Kind.NEW: "New",
    Kind.GONE: "Gone",
    Kind.ENTERED: "Entered a high tier",
    Kind.LEFT: "Left a high tier",
}
_COUNTED_AS = {Kind.ENTERED: "entered a high tier", Kind.LEFT: "left a high tier"}


@dataclass(frozen=True)
class Entry:
    kind: Kind
    url: str
    page_id: int | None
    title: str | None
    published: date | None
    keyword: str | None
    detail: str | None
    at: datetime
    edits: list[Edit]  # of a changed page


@dataclass(frozen=True)
class Digest:
    id: int
    at: datetime
    spider: str
    is_first: bool  # the collection had no pages before
    failure: str | None
    counts: dict[Kind, int]
    entries: dict[Kind, list[Entry]]  # the first of each kind

    @property
    def news(self) -> str:
        """For example "2 changed, 1 new judgment, 1 gone"."""
        parts = [
            counted(count, "new judgment")
            if kind is Kind.JUDGMENT
            else f"{count:,} {_COUNTED_AS.get(kind, kind)}"
            for kind, count in self.counts.items()
        ]
        return ", ".join(parts) or "no news"

    @property
    def summary(self) -> str:
        return f"{self.news}; the run failed" if self.failure else self.news


@dataclass(frozen=True)
class Version:
    id: int
    title: str
    replaced_at: datetime


def list_digests(connection: Connection, collection: str, since: datetime | None = None) -> list[int]:
    """Return the ids of the digests that have news or a failure to tell, newest first."""
    has_news = exists().where(changes.c.digest_id == digests.c.id) | digests.c.failure.is_not(None)
    query = select(digests.c.id).where(digests.c.collection == collection, has_news)
    if since:
        query = query.where(digests.c.at >= since.timestamp())
    return list(connection.scalars(query.order_by(digests.c.id.desc())))


def last_checked(connection: Connection, collection: str) -> datetime | None:
    at = connection.scalar(select(func.max(digests.c.at)).filter_by(collection=collection))
    return at and time_of(at)


def load_digests(connection: Connection, ids: Collection[int], most: int | None) -> list[Digest]:
    """Return the digests, newest first, each with up to `most` entries of a kind."""
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    grouped = select(changes.c.digest_id, changes.c.kind, func.count()).where(changes.c.digest_id.in_(ids))
    for digest_id, kind, count in connection.execute(grouped.group_by(changes.c.digest_id, changes.c.kind)):
        counts[digest_id][kind] = count
    heads = select(digests, runs.c.spider).join_from(digests, runs).where(digests.c.id.in_(ids))
    loaded = []
    for head in connection.execute(heads.order_by(digests.c.id.desc())).all():
        own = {kind: counts[head.id][kind] for kind in Kind if counts[head.id][kind]}
        entries = {kind: load_entries(connection, head.id, kind, most) for kind in own}
        loaded.append(
            Digest(head.id, time_of(head.at), head.spider, head.is_first, head.failure, own, entries)
        )
    return loaded


def load_entries(
    connection: Connection, digest_id: int, kind: Kind, most: int | None, offset: int = 0
) -> list[Entry]:
    query = _entries((changes.c.digest_id == digest_id) & (changes.c.kind == kind)).order_by(changes.c.id)
    return [_entry(row) for row in connection.execute(query.limit(most).offset(offset))]


def page_history(connection: Connection, page_id: int, most: int, offset: int) -> tuple[list[Entry], int]:
    """Return a stretch of a page's entries, newest first, and how many it has in all."""
    query = _entries(changes.c.page_id == page_id).order_by(changes.c.id.desc())
    total = connection.execute(select(func.count()).where(changes.c.page_id == page_id)).scalar_one()
    return [_entry(row) for row in connection.execute(query.limit(most).offset(offset))], total


def list_versions(connection: Connection, page_id: int) -> list[Version]:
    query = select(*page_versions.c["id", "title", "replaced_at"]).filter_by(page_id=page_id)
    rows = connection.execute(query.order_by(page_versions.c.id.desc()))
    return [Version(row.id, row.title, time_of(row.replaced_at)) for row in rows]


def version_text(connection: Connection, version_id: int) -> str:
    """Its fields come first, a line each."""
    text, fields = connection.execute(
        select(*page_versions.c["text", "fields"]).filter_by(id=version_id)
    ).one()
    return "\n".join([*field_lines(fields or {}), decompress(text).decode()])


def _entries(which: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    query = select(changes, digests.c.at, pages.c.title, pages.c.published).join_from(changes, digests)
    return query.outerjoin(pages, pages.c.id == changes.c.page_id).where(which)


def _entry(row: Any) -> Entry:
    edits = unpack_edits(row.edits) if row.kind == Kind.CHANGED else []
    named = row.url, row.page_id, row.title, row.published, row.keyword, row.detail
    return Entry(Kind(row.kind), *named, time_of(row.at), edits)


def time_of(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
