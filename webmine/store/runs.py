"""Runs: who worked on a crawl, whether they still do, and how it ended."""

import os
import socket
import sys
import zlib
from collections.abc import Mapping
from contextlib import suppress
from enum import StrEnum
from functools import cache
from typing import Any

import psutil
from sqlalchemy import Connection, Row, delete, func, insert, select, update

from webmine.errors import Hint, Message
from webmine.store.database import is_sqlite, now
from webmine.store.frontier import DEFAULT_LEASE_SECONDS, hosts, queue
from webmine.store.schema import is_running, runs

_COLLECTION_LOCKS = 0x7765626D
_RESERVED = " (starting)"  # after the job's id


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
    if job:
        drop_reservation(connection, job)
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


def reserve_run(connection: Connection, spider: str, arguments: dict[str, str], job: str, pid: int) -> None:
    """Stand in for the run of a process that is still starting, so that its collection counts as in use."""
    run_id = start_run(connection, spider, arguments["collection"], arguments, job + _RESERVED)
    started_at = _start_of(psutil.Process(pid))
    connection.execute(update(runs).filter_by(id=run_id).values(pid=pid, process_started_at=started_at))


def drop_reservation(connection: Connection, job: str) -> None:
    connection.execute(delete(runs).filter_by(job=job + _RESERVED))


def find_run(connection: Connection, job: str) -> dict[str, Any] | None:
    """The job's run, or what stands in for it."""
    found = connection.execute(select(runs).where(runs.c.job.in_((job, job + _RESERVED)))).first()
    return _as_listed(found) if found else None


def job_to_stop(run: Mapping[str, Any]) -> str | None:
    """The run's job, if `stop_run` can reach it. A crawl in someone's terminal or program has none."""
    is_here = run["status"] == Status.RUNNING and run["machine"] == socket.gethostname()
    return run["job"].removesuffix(_RESERVED) if is_here and run["job"] else None


def stop_run(connection: Connection, job: str) -> bool:
    """Ask a job's process to stop and keep what it has. False if it cannot be asked from here."""
    if (run := find_run(connection, job)) and job_to_stop(run):  # so the id is still that process's
        with suppress(psutil.Error):
            psutil.Process(run["pid"]).terminate()
            return True
    return False


def lock_collection(connection: Connection, collection: str, *, shared: bool = False) -> None:
    """Keep the start of a run and the tidying of its collection apart. SQLite has only one writer anyway."""
    if not is_sqlite(connection):
        lock = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        connection.execute(
            select(lock(_COLLECTION_LOCKS, zlib.crc32(collection.encode(errors="replace")) >> 1))
        )


def update_run(connection: Connection, run_id: int, status: Status, **values: Any) -> None:
    """Also the heartbeat. A run that has ended holds nothing."""
    said = [values.get("error"), *(values.get("warnings") or ())]
    if hints := {one: one.hint for one in said if isinstance(one, Message) and any(one.hint)}:
        values["hints"] = hints
    connection.execute(
        update(runs).where(runs.c.id == run_id).values(status=status, seen_at=now(connection), **values)
    )
    if status is not Status.RUNNING:
        _let_go(connection, run_id)


def release_dead_runs(connection: Connection, lease_seconds: float = DEFAULT_LEASE_SECONDS) -> None:
    """Hand on what dead runs hold. A death on this machine is seen at once, one elsewhere by its silence."""
    silence = (now(connection) - runs.c.seen_at).label("silence")
    for run in connection.execute(select(runs, silence).where(is_running)).all():
        is_starting_here = (run.job or "").endswith(_RESERVED) and run.machine == socket.gethostname()
        if (run.silence > lease_seconds and not is_starting_here) or _is_gone_from_this_machine(run):
            unheard = (runs.c.id == run.id) & (runs.c.seen_at == run.seen_at)
            cause = "The process ended without a word. Run it again to go on."
            if connection.execute(
                update(runs).where(unheard).values(status=Status.DIED, error=cause)
            ).rowcount:
                _let_go(connection, run.id)


def active_runs(connection: Connection) -> list[Row]:
    release_dead_runs(connection)
    return list(connection.execute(select(runs).where(is_running)))


def list_runs(connection: Connection, collection: str | None = None) -> list[dict[str, Any]]:
    """Newest first. A killed run shows as dead even before another run has marked it so."""
    query = select(runs).order_by(runs.c.id.desc())
    if collection is not None:
        query = query.where(runs.c.collection == collection)
    return list(map(_as_listed, connection.execute(query)))


def _as_listed(run: Row[Any]) -> dict[str, Any]:
    is_dead = run.status == Status.RUNNING and _is_gone_from_this_machine(run)
    return {
        **run._mapping,
        "status": Status.DIED if is_dead else run.status,
        "error": run.error and with_hint(run.error, run.hints),
        "warnings": [with_hint(warning, run.hints) for warning in run.warnings or ()],
    }


def with_hint(said: str, hints: Mapping[str, list[str]] | None) -> str:
    """A run's stored failure or warning, as the Message that it was."""
    hint = Hint(*(hints or {}).get(said, [""]))
    return Message(said.removesuffix(hint.terminal).strip(), hint) if any(hint) else said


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
        return abs(start - run.process_started_at) > 2 or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False
