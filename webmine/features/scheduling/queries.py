"""Up to when each job of a timetable has been dealt with, and the calls of its webhook."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, select, update

from webmine.features.changes import digests
from webmine.features.scheduling.schema import timetable_marks, webhook_calls
from webmine.store.database import upsert
from webmine.store.schema import runs


def dealt_with_until(connection: Connection, job: str, first: float) -> float:
    """A job that is new starts at `first`: it has missed nothing."""
    new = upsert(connection, timetable_marks).values(job=job, until=first)
    connection.execute(new.on_conflict_do_nothing())
    return connection.execute(select(timetable_marks.c.until).filter_by(job=job)).scalar_one()


def advance(connection: Connection, job: str, until: float) -> None:
    behind = (timetable_marks.c.job == job) & (timetable_marks.c.until < until)
    connection.execute(update(timetable_marks).where(behind).values(until=until))


Call = Row[*tuple[Any, ...]]


def add_call(connection: Connection, job: str, batch: str, failure: str | None, now: float) -> None:
    """A run is noted once as submitted, and once as not, however often that is tried."""
    settled = delete(webhook_calls).filter_by(job=job, try_at=None)
    connection.execute(settled.where(webhook_calls.c.batch != batch))
    call = {"job": job, "batch": batch, "failure": failure, "is_submitted": failure is None}
    insert = upsert(connection, webhook_calls).values(noted_at=now, try_at=now, attempts=0, **call)
    connection.execute(insert.on_conflict_do_nothing())


def due_calls(connection: Connection, jobs: Collection[str], now: float) -> Sequence[Call]:
    due = select(webhook_calls).where(webhook_calls.c.job.in_(jobs), webhook_calls.c.try_at <= now)
    return connection.execute(due.order_by(webhook_calls.c.noted_at)).all()


def is_untried(connection: Connection, batch: str) -> bool:
    untried = select(webhook_calls).filter_by(batch=batch, is_submitted=True, attempts=0)
    return connection.execute(untried).first() is not None


def claim(connection: Connection, call: Call, retry_at: float) -> bool:
    """Count an attempt. False if another scheduler has just done so."""
    unclaimed = update(webhook_calls).where(_same(call), webhook_calls.c.attempts == call.attempts)
    return connection.execute(unclaimed.values(attempts=call.attempts + 1, try_at=retry_at)).rowcount == 1


def settle(connection: Connection, call: Call) -> None:
    connection.execute(update(webhook_calls).where(_same(call)).values(try_at=None))


def runs_of(connection: Connection, batch: str) -> Sequence[Row[*tuple[Any, ...]]]:
    """Return the batch's runs, each with its `digest_id` if it has one."""
    query = select(*runs.c["job", "collection", "status", "error"], digests.c.id.label("digest_id"))
    query = query.outerjoin_from(runs, digests).where(runs.c.job.startswith(f"{batch}-", autoescape=True))
    return connection.execute(query.order_by(runs.c.id)).all()


def _same(call: Call) -> ColumnElement[bool]:
    return (webhook_calls.c.batch == call.batch) & (webhook_calls.c.is_submitted == call.is_submitted)
