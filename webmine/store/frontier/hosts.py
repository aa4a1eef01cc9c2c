"""Turns at a host. The delay counts from the last answer, so no jitter on the way can shorten it."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from webmine.store.database import now, upsert
from webmine.store.schema import hosts

CLAIM_AHEAD = 0.15  # a turn may be taken so many seconds early, so that the store adds nothing to the delay
_CLOCK_GRAIN = 0.002
_NAMED = hosts.c.host.in_(bindparam("names", expanding=True))
_KNOWN = select(hosts.c.host).where(_NAMED)
_LOCKED_ROWS = select(hosts).where(_NAMED).order_by(hosts.c.host).with_for_update()
_UPDATE = update(hosts).where(hosts.c.host == bindparam("name"))


class Turn(NamedTuple):
    is_taken: bool
    at: float  # by time.monotonic: when to send the request, or else when to claim again


def exchange_turns(
    connection: Connection, run_id: int, answered: Mapping[str, float], delays: Mapping[str, float]
) -> dict[str, Turn]:
    """End some turns and claim others, in a few statements however many they are.

    `answered` gives the time.monotonic of the answer for each turn that ends, and `delays` the delay
    of each host that is claimed.
    """
    rows = _lock(connection, sorted({*answered, *delays}))
    # Each of the two readings errs on the side of a longer wait.
    before, clock, after = time.monotonic(), connection.execute(select(now(connection))), time.monotonic()
    seconds, turns, changed = clock.scalar_one(), {}, []
    for host, row in rows.items():
        holder, answered_at = row.holder, row.answered_at
        if host in answered and holder == run_id:
            holder, answered_at = None, seconds - (before - answered[host])
        if host in delays:
            wait = max(answered_at + delays[host] + _CLOCK_GRAIN, row.paused_until) - seconds
            if holder not in (None, run_id):
                turns[host] = Turn(False, after + max(wait, delays[host] / 2))
            elif wait > CLAIM_AHEAD:
                turns[host] = Turn(False, after + wait - CLAIM_AHEAD)
            else:
                holder, turns[host] = run_id, Turn(True, after + wait)
        if (holder, answered_at) != (row.holder, row.answered_at):
            changed.append({"name": host, "holder": holder, "answered_at": answered_at})
    if changed:
        connection.execute(_UPDATE, changed)
    return turns


def _lock(connection: Connection, names: list[str]) -> dict[str, Any]:
    """New rows are added before any is locked, and all in one order, so that workers cannot deadlock."""
    known = set(connection.scalars(_KNOWN, {"names": names}))
    if new := [{"host": host, "answered_at": 0, "paused_until": 0} for host in names if host not in known]:
        connection.execute(upsert(connection, hosts).on_conflict_do_nothing(), new)
    return {row.host: row for row in connection.execute(_LOCKED_ROWS, {"names": names})}


def end_turns(connection: Connection, run_id: int) -> None:
    connection.execute(
        update(hosts).where(hosts.c.holder == run_id).values(holder=None, answered_at=now(connection))
    )


def pause(connection: Connection, host: str, seconds: float) -> None:
    until = now(connection) + seconds
    first = upsert(connection, hosts).values(host=host, answered_at=0, paused_until=until)
    connection.execute(
        first.on_conflict_do_update(
            index_elements=["host"], set_={"paused_until": until}, where=hosts.c.paused_until < until
        )
    )


def pauses(connection: Connection) -> dict[str, float]:
    """The seconds left, for each host that has asked any worker to wait."""
    left = select(hosts.c.host, hosts.c.paused_until - now(connection))
    return dict(connection.execute(left.where(hosts.c.paused_until > now(connection))).all())
