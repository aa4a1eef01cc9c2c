"""Turns at a host. The delay counts from the last answer, so no jitter on the way can shorten it."""

from sqlalchemy import Connection, case, select, update

from webmine.store.database import now, upsert
from webmine.store.schema import hosts

_CLOCK_GRAIN = 0.002


def claim_turn(connection: Connection, host: str, run_id: int, delay: float) -> float:
    """0 when the turn is taken; otherwise the seconds to wait before asking again."""
    clock = now(connection)
    due = hosts.c.answered_at + delay + _CLOCK_GRAIN
    free_at = case((hosts.c.paused_until > due, hosts.c.paused_until), else_=due)
    is_free = (hosts.c.holder.is_(None) | (hosts.c.holder == run_id)) & (free_at <= clock)
    first = upsert(connection, hosts).values(host=host, holder=run_id, answered_at=0, paused_until=0)
    claim = first.on_conflict_do_update(index_elements=["host"], set_={"holder": run_id}, where=is_free)
    if connection.scalar(claim.returning(hosts.c.host)):
        return 0
    holder, wait = connection.execute(
        select(hosts.c.holder, free_at - clock).where(hosts.c.host == host)
    ).one()
    return max(wait, _CLOCK_GRAIN if holder is None else delay)


def end_turns(connection: Connection, run_id: int, host: str | None = None) -> None:
    held = update(hosts).where(hosts.c.holder == run_id).values(holder=None, answered_at=now(connection))
    connection.execute(held if host is None else held.where(hosts.c.host == host))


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
