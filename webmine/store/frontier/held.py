"""New versions of stored pages, held back until the end of a round shows whether they are true."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, case, delete, func, select, update

from webmine.outcomes import Outcome
from webmine.store.database import replace_into
from webmine.store.frontier import queue
from webmine.store.frontier.queue import State
from webmine.store.prepared import PreparedPage, pack_page, unpack_page
from webmine.store.saving import erase_pages, save_crawled_pages
from webmine.store.schema import crawls, frontier, held_changes, pages, results, searches
from webmine.text.notices import Replacement, Sketch

# Without validators, so that a 304 cannot confirm a version that was never stored.
PENDING_ROW = {"outcome": Outcome.PENDING, **dict.fromkeys(("detail", "change", "etag", "last_modified"))}
_UNMEASURED = dict.fromkeys(("keyword_count", "word_count", "density", "stuffed", "subjectivity"))


class HeldChange(NamedTuple):
    """What storing an answer would do."""

    replacement: Replacement
    page: PreparedPage | None
    deletes_page: bool
    frontier_row: dict[str, Any]


def hold(connection: Connection, crawl_id: int, changes: dict[int, HeldChange]) -> None:
    """Keep the changes, each under its row of the frontier. Their search results are pending meanwhile."""
    rows = [
        {
            "frontier_id": row_id,
            "pairs": array("I", replacement.new.pairs).tobytes(),
            "words": array("I", replacement.new.words).tobytes(),
            "old_words": array("I", replacement.old_words).tobytes(),
            "old_digest": replacement.old_digest,
            "is_absence": replacement.is_absence,
            "deletes_page": deletes_page,
            "frontier_row": frontier_row,
            "url": page and page.url,
            "page": page and pack_page(page),
        }
        for row_id, (replacement, page, deletes_page, frontier_row) in changes.items()
    ]
    connection.execute(replace_into(connection, held_changes), rows)
    _update_results(connection, crawl_id, list(changes), outcome=Outcome.PENDING)


def forget(connection: Connection, row_ids: Sequence[int]) -> None:
    connection.execute(delete(held_changes).where(held_changes.c.frontier_id.in_(row_ids)))


def fetch_again(connection: Connection, crawl_id: int) -> None:
    """Queue what an earlier run left undecided or took for a notice, since the site may be back now."""
    of_crawl = held_changes.c.frontier_id.in_(select(frontier.c.id).where(frontier.c.crawl_id == crawl_id))
    _release_redirect_targets(connection, crawl_id, select(held_changes.c.url).where(of_crawl))
    connection.execute(delete(held_changes).where(of_crawl))
    is_unsettled = frontier.c.outcome.in_((Outcome.PENDING, Outcome.SITE_NOTICE))
    which = queue.in_state(crawl_id, State.DONE) & is_unsettled
    if count := connection.execute(select(func.count()).where(which)).scalar_one():
        queue.requeue(connection, which)
        refunded = case((crawls.c.spent > count, crawls.c.spent - count), else_=0)
        connection.execute(update(crawls).where(crawls.c.id == crawl_id).values(spent=refunded))


def replacements(connection: Connection, crawl_id: int) -> dict[int, Replacement]:
    columns = held_changes.c["frontier_id", "pairs", "words", "old_words", "old_digest", "is_absence"]
    query = select(frontier.c.host, *columns).join_from(held_changes, frontier)
    return {
        row.frontier_id: Replacement(
            row.host,
            Sketch(array("I", row.pairs), array("I", row.words)),
            array("I", row.old_words),
            row.old_digest,
            row.is_absence,
        )
        for row in connection.execute(query.where(frontier.c.crawl_id == crawl_id).order_by(frontier.c.id))
    }


def revisits_by_host(connection: Connection, crawl_id: int, round_: int, last_old_id: int) -> dict[str, int]:
    """Count the round's addresses whose pages were stored before."""
    counts = select(frontier.c.host, func.count()).filter_by(crawl_id=crawl_id, round=round_)
    counts = counts.where(frontier.c.page_id <= last_old_id).group_by(frontier.c.host)
    return dict(connection.execute(counts).all())


def example(connection: Connection, row_id: int) -> tuple[str, PreparedPage | None]:
    """Return a held change's address, and its page if it has one."""
    query = select(frontier.c.url, held_changes.c.page).join_from(held_changes, frontier)
    url, packed = connection.execute(query.where(frontier.c.id == row_id)).one()
    return url, packed and unpack_page(packed)


def outcomes(connection: Connection, row_ids: Sequence[int]) -> list[str]:
    """Return the outcomes that the changes would give."""
    rows = select(held_changes.c.frontier_row).where(held_changes.c.frontier_id.in_(row_ids))
    return [row["outcome"] for row in connection.scalars(rows)]


def new_pages(
    connection: Connection, crawl_id: int, last_old_id: int, hosts: Iterable[str], most_words: int
) -> Iterator[Row[int, int, str]]:
    """Yield the frontier's id, the page's id and the text of the short pages that this run has added."""
    query = select(frontier.c.id, frontier.c.page_id, pages.c.text).join_from(frontier, pages)
    query = query.where(frontier.c.crawl_id == crawl_id, frontier.c.host.in_(hosts))
    query = query.where(pages.c.id > last_old_id, pages.c.word_count <= most_words)
    yield from connection.execute(query.execution_options(yield_per=200))


def reject(connection: Connection, crawl_id: int, row_ids: Sequence[int], detail: str) -> None:
    """Give the addresses the outcome `site notice`, and leave their stored pages as they are."""
    targets = select(held_changes.c.url).where(held_changes.c.frontier_id.in_(row_ids))
    _release_redirect_targets(connection, crawl_id, targets)
    forget(connection, row_ids)
    values = {"outcome": Outcome.SITE_NOTICE, "detail": detail}
    connection.execute(update(frontier).where(frontier.c.id.in_(row_ids)).values(PENDING_ROW | values))
    old_title = select(pages.c.title).where(pages.c.id == results.c.page_id).scalar_subquery()
    title = func.coalesce(old_title, results.c.title)
    _update_results(connection, crawl_id, row_ids, title=title, **values, **_UNMEASURED)


def accept(connection: Connection, crawl_id: int, collection: str, row_ids: Sequence[int]) -> None:
    """Do what the changes would have done when they were fetched."""
    query = select(held_changes, frontier.c.page_id).join_from(held_changes, frontier)
    rows = connection.execute(query.where(frontier.c.id.in_(row_ids))).all()
    page_ids = save_crawled_pages(
        connection, collection, crawl_id, [unpack_page(r.page) for r in rows if r.page]
    )
    values = {
        row.frontier_id: row.frontier_row | ({"page_id": page_ids[row.url]} if row.page else {})
        for row in rows
    }
    queue.update_rows(connection, values)
    for row in rows:
        shown = {"outcome": row.frontier_row["outcome"], "page_id": page_ids.get(row.url)}
        _update_results(connection, crawl_id, [row.frontier_id], **shown)
    if deleted := [row.page_id for row in rows if row.deletes_page and row.page_id]:
        erase_pages(connection, deleted)
    forget(connection, row_ids)


def _update_results(connection: Connection, crawl_id: int, row_ids: Sequence[int], **values: Any) -> None:
    this_round = select(searches.c.id).join(crawls).where(crawls.c.id == crawl_id)
    this_round = this_round.where(searches.c.round == crawls.c.round)
    urls = select(frontier.c.url).where(frontier.c.id.in_(row_ids))
    connection.execute(
        update(results).where(results.c.search_id.in_(this_round), results.c.url.in_(urls)).values(values)
    )


def _release_redirect_targets(connection: Connection, crawl_id: int, urls: Any) -> None:
    """The end of a redirect counts as fetched. If its page is not stored, a link must be able to queue it."""
    is_claimed = (frontier.c.state == State.DONE) & frontier.c.outcome.is_(None)
    queue.discard(connection, crawl_id, is_claimed & frontier.c.url.in_(urls))
