"""A crawl's life: joined by one run or several, closed by exactly one, and run again in a new round."""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, exists, func, select, update

from webmine.errors import InputError
from webmine.outcomes import PASSING_FAILURES
from webmine.store.database import upsert
from webmine.store.frontier import held, queue
from webmine.store.frontier.queue import State
from webmine.store.schema import crawls, frontier, is_running, runs

_OPEN, _CLOSING, _FINISHED = "open", "closing", "finished"


class Arrival(StrEnum):
    """How a run came to its crawl."""

    NEW_ROUND = "new round"
    RESUMED = "resumed"
    SHARED = "shared"


class CrawlIdentity(NamedTuple):
    collection: str
    spider: str
    key: str
    scope: str


class Crawl(NamedTuple):
    id: int
    round: int
    entry: Arrival


def join(connection: Connection, identity: CrawlIdentity, run_id: int, batch: str | None = None) -> Crawl:
    """Workers that were submitted together share a `batch`, with which their job ids begin."""
    first = upsert(connection, crawls).values(**identity._asdict(), round=0, state=_FINISHED, spent=0)
    connection.execute(first.on_conflict_do_nothing())
    same_crawl = select(crawls).filter_by(
        collection=identity.collection, spider=identity.spider, key=identity.key
    )
    found = connection.execute(same_crawl.with_for_update(key_share=True)).one()
    others = exists().where(runs.c.crawl_id == found.id, is_running, runs.c.id != run_id)
    connection.execute(update(runs).where(runs.c.id == run_id).values(crawl_id=found.id))
    if found.state != _FINISHED and connection.scalar(select(others)):
        if found.scope != identity.scope:
            raise InputError(
                f"This crawl is running now with other limits ({found.scope}). "
                "Give the same ones to share the work, or wait until it has ended."
            )
        return Crawl(found.id, found.round, Arrival.SHARED)
    if found.state == _FINISHED and batch and _is_done_by(connection, found.id, batch):
        return Crawl(
            found.id, found.round, Arrival.SHARED
        )  # it waited in a queue while the others did it all
    this_crawl = update(crawls).where(crawls.c.id == found.id).values(state=_OPEN, closer=None)
    queue.requeue(connection, queue.in_state(found.id, State.LEASED))
    held.fetch_again(connection, found.id)
    if found.state != _FINISHED and found.scope == identity.scope:
        connection.execute(this_crawl)
        retry_failures(connection, found.id)
        return Crawl(found.id, found.round, Arrival.RESUMED)
    connection.execute(this_crawl.values(round=found.round + 1, scope=identity.scope, spent=0))
    return Crawl(found.id, found.round + 1, Arrival.NEW_ROUND)


def change_key(connection: Connection, collection: str, spider: str, old: str, new: str) -> None:
    """No migration can do this for a key that was made from a secret, since no run recorded that."""
    alike = {"collection": collection, "spider": spider}
    if not connection.scalar(select(crawls.c.id).filter_by(**alike, key=new)):
        connection.execute(update(crawls).filter_by(**alike, key=old).values(key=new))


def _is_done_by(connection: Connection, crawl_id: int, batch: str) -> bool:
    closers = select(runs.c.job).join(crawls, crawls.c.closer == runs.c.id).where(crawls.c.id == crawl_id)
    return (connection.scalar(closers) or "").startswith(f"{batch}-")


def retry_failures(connection: Connection, crawl_id: int) -> None:
    queue.requeue(connection, queue.in_state(crawl_id, State.DONE) & frontier.c.outcome.in_(PASSING_FAILURES))


def retry_at_hosts(connection: Connection, crawl_id: int, hosts: list[str], detail: str) -> None:
    """Queue again those addresses of the hosts that ended with this detail."""
    ended = queue.in_state(crawl_id, State.DONE) & frontier.c.host.in_(hosts)
    queue.requeue(connection, ended & (frontier.c.detail == detail))


def lock(connection: Connection, crawl_id: int) -> None:
    """Make other workers that ask for this lock wait until the transaction ends."""
    connection.execute(select(crawls.c.id).where(crawls.c.id == crawl_id).with_for_update(key_share=True))


def spend(connection: Connection, crawl_id: int, pages: int) -> None:
    connection.execute(update(crawls).where(crawls.c.id == crawl_id).values(spent=crawls.c.spent + pages))


def spent(connection: Connection, crawl_id: int) -> int:
    return connection.execute(select(crawls.c.spent).where(crawls.c.id == crawl_id)).scalar_one()


def unclaimed_budget(connection: Connection, crawl_id: int, max_pages: int) -> int:
    """Pages that may still be leased. Locks the crawl, so that two workers cannot claim the same ones."""
    lock(connection, crawl_id)
    left = max_pages - spent(connection, crawl_id)
    return left - queue.count(connection, crawl_id, State.LEASED, at_most=max_pages)


def has_work(connection: Connection, crawl: Crawl, max_pages: int | None) -> bool:
    """Whether anything waits, or is leased to a worker that may yet add links."""
    if connection.scalar(select(crawls.c.round).where(crawls.c.id == crawl.id)) != crawl.round:
        return False
    if max_pages is not None and spent(connection, crawl.id) >= max_pages:
        return False
    return queue.count(connection, crawl.id, State.WAITING, State.LEASED, at_most=1) > 0


def claim_closing(connection: Connection, crawl: Crawl, run_id: int) -> bool:
    """True for the one run that is to do the closing analysis."""
    claim = update(crawls).where(crawls.c.id == crawl.id, crawls.c.round == crawl.round)
    claim = claim.where((crawls.c.state == _OPEN) | (crawls.c.closer == run_id))
    return connection.execute(claim.values(state=_CLOSING, closer=run_id)).rowcount == 1


def finish(connection: Connection, crawl: Crawl) -> None:
    this_round = (crawls.c.id == crawl.id) & (crawls.c.round == crawl.round)
    connection.execute(update(crawls).where(this_round).values(state=_FINISHED))


def outcome_counts(connection: Connection, crawl_id: int, round_: int | None = None) -> dict[str, int]:
    """How the addresses ended, commonest first: those fetched in one round, or else all."""
    query = select(frontier.c.outcome, func.count()).where(queue.in_state(crawl_id, State.DONE))
    if round_ is not None:
        query = query.where(frontier.c.round == round_)
    query = query.where(frontier.c.outcome.is_not(None)).group_by(frontier.c.outcome)
    return dict(connection.execute(query.order_by(func.count().desc(), frontier.c.outcome)).all())


def example_of(connection: Connection, crawl: Crawl, outcome: str) -> tuple[str, str | None]:
    """The address and detail of the round's first row with this outcome."""
    rows = select(frontier.c.url, frontier.c.detail).filter_by(crawl_id=crawl.id, round=crawl.round)
    url, detail = connection.execute(rows.filter_by(outcome=outcome).order_by(frontier.c.id).limit(1)).one()
    return url, detail
