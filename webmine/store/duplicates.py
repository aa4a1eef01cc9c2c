"""Mark the pages of a collection that copy an earlier one."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, Row, bindparam, func, select, update

from webmine.outcomes import Outcome
from webmine.store.database import Collection, Store
from webmine.store.frontier import link_crawls, queue
from webmine.store.pages import delete_pages
from webmine.store.schema import frontier, is_live, pages
from webmine.text.fingerprint import near_duplicates


def mark_duplicates(collection: Collection, *, near: bool) -> int:
    """Without `near`, only identical texts get a new mark. Returns the number of copies."""
    with collection.read() as connection:
        rows = _in_order(connection, (pages.c.collection == collection.name) & is_live)
    if near:
        originals = near_duplicates([row.signature for row in rows])
    else:
        originals = _identical(rows) | _marks_that_hold(rows)
    with collection.write() as connection:
        _save_marks(connection, rows, originals)
    return len(originals)


def mark_orphans(connection: Connection, collection: str) -> None:
    """Compare the copies of removed pages with each other, so that the first takes its original's place."""
    original = select(pages.alias()).filter_by(collection=collection, url=pages.c.duplicate_of)
    orphans = (pages.c.collection == collection) & pages.c.duplicate_of.is_not(None) & ~original.exists()
    rows = _in_order(connection, orphans & is_live)
    _save_marks(connection, rows, near_duplicates([row.signature for row in rows]))
    connection.execute(update(pages).where(orphans).values(duplicate_of=None))


def fold_aliases(store: Store, crawl_id: int) -> None:
    """Keep one page for each rel=canonical address.

    Some sites name their front page on every page, or page 1 on page 2, so the texts must be alike too.
    """
    with store.write() as connection:
        claims = link_crawls.claimed_aliases(connection, crawl_id)
        for alias in claims:
            if near_duplicates([alias.original_signature, alias.signature]):
                folded = {"outcome": Outcome.ALIAS, "detail": f"of {alias.original_url}", "change": None}
                queue.update_rows(connection, {alias.id: folded})
                delete_pages(connection, [alias.page_id])


def _in_order(connection: Connection, which: ColumnElement[bool]) -> Sequence[Row]:
    number = select(func.min(frontier.c.number)).where(frontier.c.page_id == pages.c.id).scalar_subquery()
    query = select(*pages.c["id", "url", "duplicate_of", "digest", "signature"]).where(which)
    return connection.execute(query.order_by(func.coalesce(number, 0), pages.c.id)).all()


def _save_marks(connection: Connection, rows: Sequence[Row], originals: dict[int, int]) -> None:
    marks = ((row, rows[originals[n]].url if n in originals else None) for n, row in enumerate(rows))
    if changed := [{"page": row.id, "duplicate_of": url} for row, url in marks if url != row.duplicate_of]:
        connection.execute(update(pages).where(pages.c.id == bindparam("page")), changed)


def _identical(rows: Sequence[Row]) -> dict[int, int]:
    first: dict[str, int] = {}
    originals = {n: first.setdefault(row.digest, n) for n, row in enumerate(rows)}
    return {n: original for n, original in originals.items() if original != n}


def _marks_that_hold(rows: Sequence[Row]) -> dict[int, int]:
    places = {row.url: n for n, row in enumerate(rows)}
    marked = {n: places[row.duplicate_of] for n, row in enumerate(rows) if row.duplicate_of in places}
    return {
        n: original
        for n, original in marked.items()
        if original < n and near_duplicates([rows[original].signature, rows[n].signature])
    }
