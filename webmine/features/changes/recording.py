"""Writing a run's digest."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    case,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    update,
)

from webmine.features.changes.kinds import ARRIVALS, Kind
from webmine.features.changes.packing import Wording, pack_edits
from webmine.features.changes.schema import changes, digests, page_versions, uncompared_pages
from webmine.features.changes.uncompared import wordings
from webmine.store.database import now
from webmine.store.packing import compress
from webmine.store.runs import Status
from webmine.store.schema import frontier, pages, runs
from webmine.text.differences.edits import Edit

_SHORTEST_INTERVAL, _LONGEST_INTERVAL = 3600.0, 90 * 24 * 3600.0


class Closing(NamedTuple):
    """The run that writes a digest."""

    collection: str
    run_id: int
    crawl_id: int
    round: int


def open_digest(connection: Connection, run: Closing) -> int:
    """Start the run's digest, with its new pages."""
    is_new = uncompared_pages.c.earlier.is_(None)
    is_old = ~exists().where(uncompared_pages.c.page_id == pages.c.id, is_new)
    had_pages = connection.scalar(select(exists().where(pages.c.collection == run.collection, is_old)))
    digest = insert(digests).values(
        collection=run.collection, run_id=run.run_id, at=now(connection), is_first=not had_pages
    )
    digest_id = connection.execute(digest.returning(digests.c.id)).scalar_one()
    kind = case((uncompared_pages.c.is_judgment, Kind.JUDGMENT.value), else_=Kind.NEW.value)
    copy = case((pages.c.duplicate_of.is_not(None), "a copy of another page"))
    new = select(literal(digest_id), kind, pages.c.url, pages.c.id, copy).join_from(uncompared_pages, pages)
    new = new.where(_is_due(run), is_new).order_by(pages.c.id).with_for_update(of=uncompared_pages)
    connection.execute(insert(changes).from_select(["digest_id", "kind", "url", "page_id", "detail"], new))
    noted = select(changes.c.page_id).filter_by(digest_id=digest_id)
    connection.execute(delete(uncompared_pages).where(uncompared_pages.c.page_id.in_(noted)))
    return digest_id


def replaced_pages(connection: Connection, run: Closing) -> Sequence[int]:
    waiting = select(pages.c.id).join_from(uncompared_pages, pages).order_by(pages.c.id)
    return connection.scalars(waiting.where(_is_due(run), uncompared_pages.c.earlier.is_not(None))).all()


def load_replaced(connection: Connection, page_ids: Sequence[int]) -> Sequence[Row[*tuple[Any, ...]]]:
    """Return each page as it is now, with its `earlier` self."""
    query = wordings().add_columns(uncompared_pages.c.earlier)
    query = query.join(uncompared_pages, uncompared_pages.c.page_id == pages.c.id)
    return connection.execute(query.where(pages.c.id.in_(page_ids)).order_by(pages.c.id)).all()


def claim(connection: Connection, page_id: int, digest: str) -> bool:
    """Take a page off the list, unless another run has done so, or has replaced the page meanwhile."""
    same = select(pages.c.id).filter_by(id=page_id, digest=digest).with_for_update(skip_locked=True)
    taken = delete(uncompared_pages).where(uncompared_pages.c.page_id.in_(same))
    return connection.execute(taken).rowcount == 1


def add_change(
    connection: Connection, digest_id: int, page_id: int, url: str, edits: Sequence[Edit], earlier_text: str
) -> None:
    # Until now, these rows could stand on the page's own text.
    without_text = update(changes).filter_by(page_id=page_id, edits=None)
    for kinds, whole in ((ARRIVALS, Edit("", earlier_text)), ((Kind.GONE,), Edit(earlier_text, ""))):
        connection.execute(without_text.where(changes.c.kind.in_(kinds)).values(edits=pack_edits([whole])))
    row = {"kind": Kind.CHANGED, "url": url, "page_id": page_id, "edits": pack_edits(edits)}
    add_rows(connection, digest_id, [row])


def add_rows(connection: Connection, digest_id: int, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        connection.execute(insert(changes).values(digest_id=digest_id), rows)


def keep_version(connection: Connection, page_id: int, earlier: Wording, most: int) -> None:
    """Add an earlier text with its fields, and delete those before the `most` newest."""
    replaced_at = select(pages.c.stored_at).filter_by(id=page_id).scalar_subquery()
    text = compress(earlier.text.encode(errors="replace"))
    version = {"page_id": page_id, "title": earlier.title, "text": text, "fields": earlier.fields}
    connection.execute(insert(page_versions).values(replaced_at=replaced_at), version)
    newest = select(page_versions.c.id).filter_by(page_id=page_id).order_by(page_versions.c.id.desc())
    older = delete(page_versions).filter_by(page_id=page_id)
    connection.execute(older.where(page_versions.c.id.not_in(newest.limit(most))))


def correct_flags(connection: Connection, run: Closing, page_ids: Sequence[int], *, changed: bool) -> None:
    """A fetch is flagged by its text alone. Where that was wrong, turn the flag and the interval round."""
    wrong, right, factor = ("unchanged", "changed", 0.25) if changed else ("changed", "unchanged", 4)
    interval = factor * frontier.c.revisit_after
    flagged = update(frontier).where(
        frontier.c.page_id.in_(page_ids),
        # With the crawl's id as it is, SQLite would search the whole crawl instead of the pages' rows.
        frontier.c.crawl_id + 0 == run.crawl_id,
        frontier.c.change == wrong,
    )
    capped = case(
        (interval < _SHORTEST_INTERVAL, _SHORTEST_INTERVAL),
        (interval < _LONGEST_INTERVAL, interval),
        else_=_LONGEST_INTERVAL,
    )
    connection.execute(flagged.values(change=right, revisit_after=capped))


def digest_of_run(connection: Connection, run_id: int) -> int | None:
    return connection.scalar(select(digests.c.id).filter_by(run_id=run_id))


def set_failure(connection: Connection, digest_id: int, failure: str) -> None:
    connection.execute(update(digests).filter_by(id=digest_id).values(failure=failure))


def count_uncompared(connection: Connection, collection: str) -> int:
    waiting = select(func.count()).join_from(uncompared_pages, pages)
    return connection.execute(waiting.where(_in(collection))).scalar_one()


def _is_due(run: Closing) -> ColumnElement[bool]:
    """What a stopped crawl has left is due too. What another is still storing is for that one to tell."""
    others = select(runs.c.crawl_id).where(runs.c.status == Status.RUNNING, runs.c.crawl_id != run.crawl_id)
    return _in(run.collection) & uncompared_pages.c.crawl_id.not_in(others)


def _in(collection: str) -> ColumnElement[bool]:
    """Hidden from the indexes, so that the few waiting rows are searched and not the collection's pages."""
    return pages.c.collection.concat("") == collection
