"""Runs: who worked on a crawl, whether they still do, and how it ended."""

import os
import socket
import sys
import zlib
from enum import StrEnum
from functools import cache
from typing import Any

import psutil
from sqlalchemy import Connection, Row, func, insert, select, update

from webmine.store.database import is_sqlite, now
from webmine.store.frontier import hosts, queue
from webmine.store.schema import runs

DEFAULT_LEASE_SECONDS = 30.0
_COLLECTION_LOCKS = 0x7765626D


class Status(StrEnum):
    RUNNING = "running"
    FINISHED = "finished"
    FAILED = "failed"
    STOPPED = "stopped"
    DIED = "died"


def start_run(
    connection: Connection, spider: str, collection: str, arguments: dict[str, str], job: str | None
) -> int:
    lock_collection(connection, collection, shared=True)
    started = insert(runs).values(
        job=job,
        spider=spider,
        collection=collection,
        arguments=arguments,
        status=Status.RUNNING,
        started_at=now(connection),
        seen_at=now(connection),
        counts={},
        machine=socket.gethostname(),
        pid=os.getpid(),
        process_started_at=_own_start(os.getpid()),
    )
    return connection.execute(started.returning(runs.c.id)).scalar_one()


def lock_collection(connection: Connection, collection: str, *, shared: bool = False) -> None:
    """Keep the start of a run and the tidying of its collection apart. SQLite has only one writer anyway."""
    if not is_sqlite(connection):
        lock = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        connection.execute(
            select(lock(_COLLECTION_LOCKS, zlib.crc32(collection.encode(errors="replace")) >> 1))
        )


def update_run(connection: Connection, run_id: int, status: Status, **values: Any) -> None:
    """Also the heartbeat. A run that has ended holds nothing."""
    connection.execute(
        update(runs).where(runs.c.id == run_id).values(status=status, seen_at=now(connection), **values)
    )
    if status is not Status.RUNNING:
        _let_go(connection, run_id)


def release_dead_runs(connection: Connection, lease_seconds: float = DEFAULT_LEASE_SECONDS) -> None:
    """Hand on what dead runs hold. A death on this machine is seen at once, one elsewhere by its silence."""
    silence = (now(connection) - runs.c.seen_at).label("silence")
    for run in connection.execute(select(runs, silence).where(runs.c.status == Status.RUNNING)).all():
        if run.silence > lease_seconds or _is_gone_from_this_machine(run):
            unheard = (runs.c.id == run.id) & (runs.c.seen_at == run.seen_at)
            cause = "The process ended without a word. Run the same command to go on."
            if connection.execute(
                update(runs).where(unheard).values(status=Status.DIED, error=cause)
            ).rowcount:
                _let_go(connection, run.id)


def active_runs(connection: Connection) -> list[Row]:
    release_dead_runs(connection)
    return list(connection.execute(select(runs).where(runs.c.status == Status.RUNNING)))


def list_runs(connection: Connection, collection: str | None = None) -> list[dict[str, Any]]:
    """Newest first. A killed run shows as dead even before another run has marked it so."""
    query = select(runs).order_by(runs.c.id.desc())
    if collection is not None:
        query = query.where(runs.c.collection == collection)
    return [
        {**run._mapping, "status": Status.DIED}
        if run.status == Status.RUNNING and _is_gone_from_this_machine(run)
        else dict(run._mapping)
        for run in connection.execute(query)
    ]


def _let_go(connection: Connection, run_id: int) -> None:
    crawl_id = connection.scalar(select(runs.c.crawl_id).where(runs.c.id == run_id))
    if crawl_id is not None:
        queue.release(connection, crawl_id, run_id)
    hosts.end_turns(connection, run_id)


def _start_of(process: psutil.Process) -> float:
    """Return a start time that tells two processes with one id apart, and that no step of the clock moves.

    Linux counts from the boot, and psutil adds a boot time that moves with the clock.
    """
    return -psutil.boot_time() + process.create_time() if sys.platform == "linux" else process.create_time()


@cache
def _own_start(pid: int) -> float:
    """Read once, so that a run never takes itself for dead."""
    return _start_of(psutil.Process(pid))


def _is_gone_from_this_machine(run: Row[Any]) -> bool:
    if run.machine != socket.gethostname():
        return False
    try:
        process = psutil.Process(run.pid)
        start = _own_start(run.pid) if run.pid == os.getpid() else _start_of(process)
        # The first release recorded the time of day.
        is_another = all(abs(time - run.process_started_at) > 2 for time in (start, process.create_time()))
        return is_another or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False
