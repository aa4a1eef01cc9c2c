"""The frontier of a crawl that follows links."""

from typing import Any

from sqlalchemy import Connection, Result, Row, func, select

from webmine.outcomes import ABSENCES, PASSING_FAILURES, Outcome, http_outcome
from webmine.store.database import now, upsert
from webmine.store.frontier import queue
from webmine.store.frontier.queue import ADDRESS, NewTask, State, Task
from webmine.store.schema import frontier, is_live, pages
from webmine.urls import host_of

# Below the cost of any link, so that a limited round spends its pages on what it has first.
_REVISIT_COST = -1e10
_WORTH_A_RETRY = (*PASSING_FAILURES, Outcome.NEEDS_BROWSER, Outcome.PRIVATE_ADDRESS)
_JUDGED = select(*frontier.c["id", "relevance", "links"]).where(frontier.c.relevance.is_not(None))
FROM_FEED = "from_feed"  # a hint: a feed led to it


def queue_revisits(connection: Connection, crawl_id: int, only_due: bool) -> None:
    """The longest overdue go first. What a feed led to is fetched again only if it has failed."""
    fetched = queue.in_state(crawl_id, State.DONE) & frontier.c.outcome.is_not(None)
    fetched &= frontier.c.fetched_at.is_not(None)
    fetched &= frontier.c.hints[FROM_FEED].as_boolean().is_(None) | frontier.c.outcome.in_(_WORTH_A_RETRY)
    due_at = frontier.c.fetched_at + func.coalesce(frontier.c.revisit_after, 0)
    is_due = fetched & (due_at <= now(connection)) if only_due else fetched
    queue.requeue(connection, is_due, cost=_REVISIT_COST + due_at)


def note_unsupported(
    connection: Connection, crawl_id: int, round_: int, depth_by_url: dict[str, int]
) -> None:
    """Give an outcome to links that are never fetched, because their type is not read."""
    rows = [{"url": url, "host": host_of(url), "depth": depth} for url, depth in sorted(depth_by_url.items())]
    if rows:
        ended = {"outcome": Outcome.UNSUPPORTED_TYPE, "detail": "not fetched, for its file ending"}
        insert = upsert(connection, frontier).values(
            crawl_id=crawl_id, state=State.DONE, cost=0, round=round_, **ended
        )
        connection.execute(insert.on_conflict_do_nothing(), rows)


def claim_redirect_target(connection: Connection, task: Task, crawl_id: int, url: str) -> bool:
    """Keep the page at the end of a redirect from being fetched again. False if it has its own fetch."""
    seen = upsert(connection, frontier).values(
        crawl_id=crawl_id, url=url, host=host_of(url), state=State.DONE, cost=0, depth=task.depth
    )
    never_fetched = frontier.c.outcome.is_(None) & (frontier.c.state != State.LEASED)
    claim = seen.on_conflict_do_update(
        index_elements=["crawl_id", "url"], set_={"state": State.DONE}, where=never_fetched
    )
    return connection.scalar(claim.returning(frontier.c.id)) is not None


def retry_as_written(connection: Connection, crawl_id: int, found: list[NewTask]) -> None:
    """Where the server did not know an address in its tidied form, try it as a page has now written it."""
    written = {task.url: task.hints[ADDRESS] for task in found if task.hints and ADDRESS in task.hints}
    unknown = {
        row.id: {"hints": {**(row.hints or {}), ADDRESS: written[row.url]}}
        for row in queue.look_up(connection, crawl_id, list(written), "id", "url", "outcome", "hints")
        if row.outcome in (*ABSENCES, http_outcome(400), http_outcome(403))
        and ADDRESS not in (row.hints or {})
    }
    if unknown:
        queue.update_rows(connection, unknown)
        queue.requeue(connection, queue.in_state(crawl_id, State.DONE) & frontier.c.id.in_(unknown))


def pages_with_texts(connection: Connection, collection: str, digests: set[str]) -> list[Row[Any]]:
    same = select(pages.c.url, pages.c.digest).filter_by(collection=collection)
    return list(connection.execute(same.where(pages.c.digest.in_(digests), is_live)))


def drop_waiting_at(connection: Connection, crawl_id: int, host: str) -> None:
    queue.discard(connection, crawl_id, (frontier.c.state == State.WAITING) & (frontier.c.host == host))


def claimed_aliases(connection: Connection, crawl_id: int) -> list[Row[Any]]:
    """Stored pages whose rel=canonical names another stored page, which in turn names no third."""
    named, alias, original = frontier.alias("named"), pages.alias("alias"), pages.alias("original")
    query = (
        select(
            frontier.c.id,
            frontier.c.page_id,
            original.c.url.label("original_url"),
            alias.c.signature,
            original.c.signature.label("original_signature"),
        )
        .join(alias, alias.c.id == frontier.c.page_id)
        .join(
            original, (original.c.collection == alias.c.collection) & (original.c.url == frontier.c.canonical)
        )
        .outerjoin(named, (named.c.crawl_id == crawl_id) & (named.c.url == frontier.c.canonical))
        .where(frontier.c.crawl_id == crawl_id, frontier.c.outcome == Outcome.OK, named.c.canonical.is_(None))
        .where(alias.c.id != original.c.id)
    )
    return list(connection.execute(query))


def judged(connection: Connection, crawl_id: int) -> Result[Any]:
    """The pages that a focused crawl has given a relevance."""
    return connection.execute(_JUDGED.filter_by(crawl_id=crawl_id))


def latest_judged(connection: Connection, crawl_id: int, most: int) -> list[Row[Any]]:
    rows = _JUDGED.add_columns(frontier.c.hints).filter_by(crawl_id=crawl_id)
    return list(connection.execute(rows.order_by(frontier.c.fetched_at.desc()).limit(most)))


def head_of_queue(connection: Connection, crawl_id: int, also: list[int], most: int) -> list[Row[Any]]:
    """The cheapest waiting rows, and those with the ids in `also`: at most so many of each."""
    rows = select(*frontier.c["id", "state", "outcome", "hints"])
    head = rows.where(queue.in_state(crawl_id, State.WAITING)).order_by(frontier.c.cost).limit(most)
    return [*connection.execute(head), *connection.execute(rows.where(frontier.c.id.in_(also[:most])))]


def change_counts(connection: Connection, crawl_id: int, round_: int) -> dict[str, int]:
    changes = select(frontier.c.change, func.count()).filter_by(crawl_id=crawl_id, round=round_)
    return dict(
        connection.execute(changes.where(frontier.c.change.is_not(None)).group_by(frontier.c.change)).all()
    )
