"""Up to when each job of a timetable has been dealt with."""

from sqlalchemy import Connection, select, update

from webmine.store.database import upsert
from webmine.store.schema import timetable_marks


def dealt_with_until(connection: Connection, job: str, first: float) -> float:
    """A job that is new starts at `first`: it has missed nothing."""
    new = upsert(connection, timetable_marks).values(job=job, until=first)
    connection.execute(new.on_conflict_do_nothing())
    return connection.execute(select(timetable_marks.c.until).filter_by(job=job)).scalar_one()


def advance(connection: Connection, job: str, until: float) -> None:
    behind = (timetable_marks.c.job == job) & (timetable_marks.c.until < until)
    connection.execute(update(timetable_marks).where(behind).values(until=until))
