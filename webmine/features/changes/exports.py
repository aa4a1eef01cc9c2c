"""The rows of the exported tables `changes` and `versions`."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import Select, select

from webmine.features.changes.history import time_of
from webmine.features.changes.kinds import ARRIVALS, Kind
from webmine.features.changes.packing import unpack_edits
from webmine.features.changes.schema import changes, digests, page_versions
from webmine.store.packing import decompress
from webmine.store.schema import pages
from webmine.text.differences.edits import Edit


def changes_query(collection: str) -> Select[*tuple[Any, ...]]:
    """The query whose rows `change_rows` takes."""
    columns = (
        *changes.c["url", "kind", "detail", "edits"],
        *digests.c["at", "run_id"],
        *pages.c["title", "text"],
    )
    query = select(*columns).join_from(changes, digests).outerjoin(pages, pages.c.id == changes.c.page_id)
    of_pages = changes.c.kind.in_((*ARRIVALS, Kind.CHANGED, Kind.GONE))
    return query.where(digests.c.collection == collection, of_pages).order_by(changes.c.id)


def change_rows(rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Yield the exported table. A new page has added its whole text, and a gone one removed it."""
    for row in rows:
        text = row["text"] or ""
        whole = Edit(text, "") if row["kind"] == Kind.GONE else Edit("", text)
        edits = unpack_edits(row["edits"]) if row["edits"] else [whole]
        yield {
            "url": row["url"],
            "change": Kind.NEW.value if row["kind"] in ARRIVALS else row["kind"],
            "at": time_of(row["at"]),
            "added": "\n".join(edit.added for edit in edits if edit.added),
            "removed": "\n".join(edit.removed for edit in edits if edit.removed),
            "title": row["title"],
            "detail": "judgment" if row["kind"] == Kind.JUDGMENT else row["detail"],
            "run": row["run_id"],
        }


def versions_query(collection: str) -> Select[*tuple[Any, ...]]:
    """The query whose rows `version_rows` takes."""
    query = select(pages.c.url, *page_versions.c["title", "replaced_at", "text", "fields"]).join_from(
        page_versions, pages
    )
    return query.where(pages.c.collection == collection).order_by(page_versions.c.id)


def version_rows(rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for row in rows:
        text = decompress(row["text"]).decode()
        yield row | {"replaced_at": time_of(row["replaced_at"]), "text": text, "fields": row["fields"] or {}}
