"""The frontier of an archive. A day's number is its ordinal."""

from collections.abc import Iterator

from sqlalchemy import Connection, exists, func, select, update

from webmine.outcomes import Outcome
from webmine.store import pages
from webmine.store.frontier import queue
from webmine.store.frontier.queue import State
from webmine.store.prepared import Source
from webmine.store.schema import crawls, frontier, page_parts, sources

_KEPT = (Outcome.OK, Outcome.SCAN, Outcome.BLOCKED)


def highest_kept(
    connection: Connection, crawl_id: int, first: int = 0, last: int | None = None
) -> int | None:
    number = frontier.c.number
    is_held = (frontier.c.outcome == Outcome.PENDING) & frontier.c.page_id.is_not(None)
    kept = select(number).where(
        frontier.c.crawl_id == crawl_id,
        frontier.c.outcome.in_((*_KEPT, Outcome.INDEX)) | is_held,
        number >= first,
    )
    if last is not None:
        kept = kept.where(number <= last)
    return connection.scalar(kept.order_by(number.desc()).limit(1))


def forget_unkept(connection: Connection, crawl_id: int, first: int, last: int) -> None:
    """Leave only what is stored in the range, and no number waiting outside it. Indexes are read anew."""
    unkept = frontier.c.number.between(first, last) & frontier.c.outcome.not_in(_KEPT)
    is_waiting = (frontier.c.state != State.DONE) & (frontier.c.depth == 0)
    queue.discard(connection, crawl_id, unkept | is_waiting)


def fetched_at(connection: Connection, crawl_id: int, number: int) -> float:
    own_page = select(func.max(frontier.c.fetched_at)).filter_by(crawl_id=crawl_id, number=number, depth=0)
    return connection.scalar(own_page) or 0


def fetch_number_again(connection: Connection, crawl_id: int, number: int) -> None:
    """Queue its own page, and the next pages of its index."""
    is_own = (frontier.c.number == number) & ((frontier.c.depth == 0) | (frontier.c.outcome == Outcome.INDEX))
    queue.requeue(connection, queue.in_state(crawl_id, State.DONE) & is_own, stock_reply=None)


def known_stock_replies(connection: Connection, crawl_id: int) -> set[str]:
    replies = select(frontier.c.stock_reply).filter_by(crawl_id=crawl_id, outcome=Outcome.MISSING)
    return set(connection.scalars(replies.where(frontier.c.stock_reply.is_not(None)).distinct()))


def fetch_stored_again(connection: Connection, crawl_id: int, round_: int, how_many: int) -> None:
    """Queue the highest numbers that earlier rounds stored."""
    stored = select(frontier.c.id).filter_by(crawl_id=crawl_id, state=State.DONE, outcome=Outcome.OK)
    highest = stored.where(frontier.c.round < round_).order_by(frontier.c.number.desc()).limit(how_many)
    queue.requeue(connection, frontier.c.id.in_(list(connection.scalars(highest))), stock_reply=None)


def fetch_listing_again(connection: Connection, crawl_id: int, first: int, last: int) -> None:
    """If most of the numbers are pages of a listing, queue them all: what they list changes."""
    stored = queue.in_state(crawl_id, State.DONE) & frontier.c.number.between(first, last)
    stored &= (frontier.c.outcome == Outcome.OK) & (frontier.c.depth == 0)
    lists = exists().where(page_parts.c.page_id == frontier.c.page_id, page_parts.c.records.is_not(None))
    total, listing = connection.execute(select(func.count(), func.count().filter(lists)).where(stored)).one()
    if listing and 2 * listing >= total - 2:  # a short last page and an empty one have no records
        queue.requeue(connection, stored, stock_reply=None)


def first_to_reply(connection: Connection, crawl_id: int, stock_reply: str, number: int) -> int:
    """The lowest number that got this answer, which may be the given one."""
    same = select(func.min(frontier.c.number)).filter_by(crawl_id=crawl_id, stock_reply=stock_reply)
    lowest = connection.scalar(same)
    return number if lowest is None else min(lowest, number)


def count_stock_reply(connection: Connection, crawl_id: int, stock_reply: str, at_most: int) -> int:
    same = select(frontier.c.id).filter_by(crawl_id=crawl_id, stock_reply=stock_reply).limit(at_most)
    return connection.execute(select(func.count()).select_from(same.subquery())).scalar_one()


def mark_stock_reply_missing(connection: Connection, crawl_id: int, stock_reply: str, detail: str) -> None:
    """The first few answers of a kind were taken for documents; now they are known to be misses."""
    mistaken = (
        (frontier.c.crawl_id == crawl_id)
        & (frontier.c.stock_reply == stock_reply)
        & (frontier.c.outcome == Outcome.OK)
    )
    if page_ids := list(connection.scalars(select(frontier.c.page_id).where(mistaken))):
        connection.execute(update(frontier).where(mistaken).values(outcome=Outcome.MISSING, detail=detail))
        pages.delete_pages(connection, page_ids)


def scans(connection: Connection, crawl_id: int) -> Iterator[tuple[int, int, Source]]:
    """Yield the number, the id in the frontier and the file of each scan."""
    rows = connection.execute(
        select(frontier.c.number, frontier.c.id, sources.c.content_type, sources.c.body)
        .join(crawls, crawls.c.id == frontier.c.crawl_id)
        .join(sources, (sources.c.collection == crawls.c.collection) & (sources.c.url == frontier.c.url))
        .where(frontier.c.crawl_id == crawl_id, frontier.c.outcome == Outcome.SCAN)
        .execution_options(yield_per=10)
    )
    for number, row_id, *source in rows:
        yield number, row_id, Source(*source)
