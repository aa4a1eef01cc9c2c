"""What all workers of a crawl know of each host: its fetches, its copies and the shapes of its addresses."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, select, update

from webmine.store.database import upsert
from webmine.store.frontier import queue
from webmine.store.frontier.queue import State
from webmine.store.schema import crawl_hosts, frontier

_OF_CRAWL = crawl_hosts.c.crawl_id == bindparam("crawl")
_OF_HOST = _OF_CRAWL & (crawl_hosts.c.host == bindparam("name"))
_NAMED = _OF_CRAWL & crawl_hosts.c.host.in_(bindparam("names", expanding=True))
_KNOWN = select(crawl_hosts.c.host).where(_NAMED)
_LOCKED = select(crawl_hosts).where(_NAMED).order_by(crawl_hosts.c.host).with_for_update()
_SAVE = update(crawl_hosts).where(_OF_HOST)
_AT_HOST = (frontier.c.crawl_id == bindparam("crawl")) & (frontier.c.host == bindparam("name"))
_FETCHES = select(
    select(crawl_hosts.c.fetches).where(_OF_HOST).scalar_subquery(),
    select(func.count()).where(_AT_HOST, frontier.c.state == State.LEASED).scalar_subquery(),
)
_NOW = bindparam("now", type_=frontier.c.cost.type)
_STRETCH = (
    update(frontier)
    .where(_AT_HOST, frontier.c.state == State.WAITING)
    .where(frontier.c.shape == bindparam("stretched"), frontier.c.cost > _NOW)
    .values(cost=_NOW + (frontier.c.cost - _NOW) * bindparam("factor"))
)
_WITH_TEXTS = select(*frontier.c["id", "url", "host", "digest", "page_id"]).where(
    frontier.c.crawl_id == bindparam("crawl"), frontier.c.digest.in_(bindparam("digests", expanding=True))
)


def lock(connection: Connection, crawl_id: int, hosts: Collection[str]) -> dict[str, Row[Any]]:
    """Return the hosts' rows, which no other worker can change until the transaction ends."""
    named = {"crawl": crawl_id, "names": sorted(hosts)}
    if new := sorted(set(hosts).difference(connection.scalars(_KNOWN, named))):
        first = [{"crawl_id": crawl_id, "host": host, "fetches": 0, "copies": 0} for host in new]
        connection.execute(upsert(connection, crawl_hosts).on_conflict_do_nothing(), first)
    return {row.host: row for row in connection.execute(_LOCKED, named)}


def save(connection: Connection, crawl_id: int, values_by_host: Mapping[str, dict[str, Any]]) -> None:
    if rows := [{"crawl": crawl_id, "name": host, **values} for host, values in values_by_host.items()]:
        connection.execute(_SAVE, rows)


def begin_round(connection: Connection, crawl_id: int) -> None:
    connection.execute(update(crawl_hosts).filter_by(crawl_id=crawl_id).values(fetches=0, copies=0))


def fetches_at(connection: Connection, crawl_id: int, host: str) -> tuple[int, int]:
    """Return the addresses that all workers have fetched in this round, and those that they have leased."""
    fetched, leased = connection.execute(_FETCHES, {"crawl": crawl_id, "name": host}).one()
    return fetched or 0, leased


def count_full(connection: Connection, crawl_id: int, max_per_host: int) -> int:
    full = select(func.count()).where(_OF_CRAWL, crawl_hosts.c.fetches >= max_per_host)
    return connection.execute(full, {"crawl": crawl_id}).scalar_one()


def count_copies(connection: Connection, crawl_id: int) -> int:
    copies = select(func.sum(crawl_hosts.c.copies)).where(_OF_CRAWL)
    return connection.scalar(copies, {"crawl": crawl_id}) or 0


def rows_with_texts(connection: Connection, crawl_id: int, digests: Collection[str]) -> list[Row[Any]]:
    return list(connection.execute(_WITH_TEXTS, {"crawl": crawl_id, "digests": list(digests)}))


def stretch_queues(
    connection: Connection, crawl_id: int, host: str, now: float, factors: Mapping[str, float]
) -> None:
    """Multiply, for the waiting addresses of each shape, the part of their cost that lies past `now`."""
    common = {"crawl": crawl_id, "name": host, "now": now}
    if rows := [common | {"stretched": shape, "factor": factor} for shape, factor in factors.items()]:
        connection.execute(_STRETCH, rows)


def waiting_by_shape(connection: Connection, crawl_id: int) -> list[tuple[str, str | None, int]]:
    """Return the host, the shape and the number of waiting addresses, the most numerous first."""
    counts = select(frontier.c.host, frontier.c.shape, func.count()).group_by("host", "shape")
    counts = counts.where(queue.in_state(crawl_id, State.WAITING)).order_by(func.count().desc())
    return [(host, shape, count) for host, shape, count in connection.execute(counts)]
