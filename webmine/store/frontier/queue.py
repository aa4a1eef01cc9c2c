"""The frontier as a queue: add addresses, lease the cheapest, acknowledge them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple

from more_itertools import chunked
from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    Integer,
    Select,
    Update,
    bindparam,
    delete,
    func,
    literal_column,
    select,
    update,
)

from webmine.store.database import now, upsert
from webmine.store.schema import frontier
from webmine.urls import host_of

# How far past busy hosts a lease looks. They bound the cost, however large the frontier is.
_WINDOW, _MOST_HOSTS = 200, 2000
_IDS_A_QUERY = 5000
ADDRESS = "address"  # a hint: how the address was written, if not as its key


class State(StrEnum):
    WAITING = "waiting"
    LEASED = "leased"
    DONE = "done"


class NewTask(NamedTuple):
    url: str
    cost: float = 0.0
    depth: int = 0
    number: int | None = None
    hints: dict[str, Any] | None = None
    shape: str | None = None


@dataclass(frozen=True, slots=True)
class Task:
    """A leased address, with what its last fetch left behind."""

    id: int
    url: str
    host: str
    depth: int
    number: int | None
    hints: dict[str, Any] | None
    outcome: str | None
    page_id: int | None
    etag: str | None
    last_modified: str | None
    digest: str | None
    revisit_after: float | None
    cost: float = 0.0
    shape: str | None = None

    def hint(self, name: str, default: Any = None) -> Any:
        return (self.hints or {}).get(name, default)

    @property
    def address(self) -> str:
        """What is fetched: the address as it was written, of which `url` is the key."""
        return str(self.hint(ADDRESS, self.url))


def in_state(crawl_id: int, *states: State) -> ColumnElement[bool]:
    state = frontier.c.state == states[0] if len(states) == 1 else frontier.c.state.in_(states)
    return (frontier.c.crawl_id == crawl_id) & state


def add(connection: Connection, crawl_id: int, tasks: Iterable[NewTask]) -> None:
    """Queue the addresses that this crawl has not seen. Of repeats, the first counts."""
    first: dict[str, NewTask] = {}
    for task in tasks:
        first.setdefault(task.url, task)
    seen = {row.url for row in look_up(connection, crawl_id, list(first), "url")}
    add_unseen(connection, crawl_id, [task for url, task in first.items() if url not in seen])


def add_unseen(connection: Connection, crawl_id: int, tasks: Iterable[NewTask]) -> None:
    """For addresses that have just been looked up. Another worker may still have added some since."""
    common = {"crawl_id": crawl_id, "state": State.WAITING}
    if rows := [task._asdict() | common | {"host": host_of(task.url)} for task in tasks]:
        connection.execute(upsert(connection, frontier).on_conflict_do_nothing(), rows)


def discard(connection: Connection, crawl_id: int, which: ColumnElement[bool] | None = None) -> None:
    """Forget addresses, so that they count as new when they are added again."""
    rows = delete(frontier).where(frontier.c.crawl_id == crawl_id)
    connection.execute(rows if which is None else rows.where(which))


def fetch_again(connection: Connection, crawl_id: int, urls: Sequence[str]) -> None:
    requeue(connection, in_state(crawl_id, State.DONE) & frontier.c.url.in_(urls))


def look_up(connection: Connection, crawl_id: int, urls: Sequence[str], *columns: str) -> list[Any]:
    query = select(*(frontier.c[name] for name in columns)).where(frontier.c.crawl_id == crawl_id)
    queries = (query.where(frontier.c.url.in_(some)) for some in chunked(urls, _IDS_A_QUERY))
    return [row for each in queries for row in connection.execute(each)]


def lease(
    connection: Connection,
    crawl_id: int,
    run_id: int,
    wanted: int,
    room_at: Callable[[str], int],
    is_in_turn: Callable[[str, float], bool] = lambda _host, _cost: True,
) -> list[Task]:
    """Up to `wanted` of the cheapest waiting addresses.

    Of each host at most `room_at(host)` are taken, and only those for which `is_in_turn(host, cost)`.
    """
    taken: list[Task] = []
    by_host: Counter[str] = Counter()
    candidates = _candidates(connection, crawl_id)
    while len(taken) < wanted:
        chosen: dict[int, str] = {}
        for task_id, host, cost in candidates:
            if by_host[host] < room_at(host) and is_in_turn(host, cost):
                by_host[host] += 1
                chosen[task_id] = host
                if len(taken) + len(chosen) == wanted:
                    break
        if not chosen:
            break
        won = _take(connection, list(chosen), run_id)
        taken += [won[task_id] for task_id in chosen if task_id in won]
        by_host.subtract(host for task_id, host in chosen.items() if task_id not in won)
    return taken


def _candidates(connection: Connection, crawl_id: int) -> Iterator[Any]:
    """The cheapest addresses, and then the cheapest of each host that their long queues hide."""
    near = connection.execute(_cheapest(), {"crawl": crawl_id}).all()
    yield from near
    if len(near) == _WINDOW:
        seen = {row.host for row in near}
        heads = connection.execute(_cheapest_by_host(), {"crawl": crawl_id}).all()
        yield from (row for row in heads if row.host not in seen)


def _is_waiting(rows: FromClause) -> ColumnElement[bool]:
    return (rows.c.crawl_id == bindparam("crawl")) & (rows.c.state == State.WAITING)


@cache
def _cheapest() -> Select[Any]:
    waiting = select(*frontier.c["id", "host", "cost"]).where(_is_waiting(frontier))
    return waiting.order_by(frontier.c.cost, frontier.c.id).limit(_WINDOW)


@cache
def _cheapest_by_host() -> Select[Any]:
    """This steps through the index from host to host, so the lengths of their queues do not matter."""
    rows = frontier.alias()
    first = select(rows.c.host).where(_is_waiting(rows)).order_by(rows.c.host).limit(1)
    start = select(first.scalar_subquery().label("host"), literal_column("1", Integer).label("place"))
    hosts = start.cte("waiting_hosts", recursive=True)
    following = select(first.where(rows.c.host > hosts.c.host).scalar_subquery(), hosts.c.place + 1)
    hosts = hosts.union_all(following.where(hosts.c.host.is_not(None), hosts.c.place < _MOST_HOSTS))
    own = select(rows.c.id).where(_is_waiting(rows), rows.c.host == hosts.c.host)
    heads = select(own.order_by(rows.c.cost, rows.c.id).limit(1).scalar_subquery()).select_from(hosts)
    found = select(*frontier.c["id", "host", "cost"]).where(frontier.c.id.in_(heads))
    return found.order_by(frontier.c.cost, frontier.c.id)


@cache
def _taking() -> Update:
    is_free = frontier.c.id.in_(bindparam("ids", expanding=True)) & (frontier.c.state == State.WAITING)
    free = select(frontier.c.id).where(is_free).with_for_update(skip_locked=True)
    return (
        update(frontier)
        .where(frontier.c.id.in_(free.scalar_subquery()))
        .values(state=State.LEASED, owner=bindparam("run"))
        .returning(*(frontier.c[field.name] for field in fields(Task)))
    )


def _take(connection: Connection, ids: list[int], run_id: int) -> dict[int, Task]:
    """Those of the rows that no other worker has taken or is taking."""
    return {row.id: Task(*row) for row in connection.execute(_taking(), {"ids": ids, "run": run_id})}


def still_held(connection: Connection, run_id: int, task_ids: Sequence[int]) -> set[int]:
    """The leases that have not passed to another worker, locked until the transaction ends."""
    held = select(frontier.c.id).where(frontier.c.id.in_(task_ids), frontier.c.owner == run_id)
    return set(connection.scalars(held.with_for_update()))


def acknowledge(connection: Connection, round_: int, values_by_id: dict[int, dict[str, Any]]) -> None:
    done = {"state": State.DONE, "owner": None, "round": round_, "fetched_at": now(connection)}
    update_rows(connection, values_by_id, **done)


def update_rows(connection: Connection, values_by_id: dict[int, dict[str, Any]], **common: Any) -> None:
    alike: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for task_id, values in sorted(values_by_id.items()):
        alike.setdefault(tuple(values), []).append({"task_id": task_id, **values})
    for rows in alike.values():
        connection.execute(update(frontier).where(frontier.c.id == bindparam("task_id")).values(common), rows)


def release(connection: Connection, crawl_id: int, run_id: int, keep: Collection[int] = ()) -> None:
    held = in_state(crawl_id, State.LEASED) & (frontier.c.owner == run_id) & frontier.c.id.not_in(keep)
    requeue(connection, held)


def requeue(connection: Connection, which: ColumnElement[bool], **values: Any) -> None:
    connection.execute(update(frontier).where(which).values(state=State.WAITING, owner=None, **values))


def count(connection: Connection, crawl_id: int, *states: State, at_most: int) -> int:
    some = select(frontier.c.id).where(in_state(crawl_id, *states)).limit(at_most).subquery()
    return connection.execute(select(func.count()).select_from(some)).scalar_one()
