"""Keep a timetable. The store remembers up to when each job is dealt with, so a restart forgets nothing."""

import logging
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, NoReturn

from webmine.errors import InputError, WebmineError
from webmine.features.scheduling import queries, webhooks
from webmine.features.scheduling.job import ScheduledJob
from webmine.features.scheduling.nodes import Node, NodeError, NodeSilent, survey
from webmine.features.scheduling.timetable import Timetable, read_timetable
from webmine.store import runs
from webmine.store.database import Store

logger = logging.getLogger(__name__)
_RETRY_SECONDS = 30
_GLANCE_SECONDS = 5  # for a changed file, a clock that was set, or a run that has ended
_LATE_SECONDS = 120


class StillRunning(WebmineError):
    """An earlier run of the job has not ended."""


class Submitted(NamedTuple):
    job_id: str
    node: str


def run_due(store: Store, timetable: Timetable, now: float) -> bool:
    """Submit each job whose time has come, once however often it came. False if any must be tried again."""
    webhooks.call_due(store, timetable, now)
    all_done = True
    for job in timetable.jobs:
        try:
            _run_if_due(store, timetable, job, now)
        except WebmineError as error:
            logger.error("%s: %s It stays due.", job.name, error)
            all_done = False
    return all_done


def submit(
    store: Store, timetable: Timetable, job: ScheduledJob, due: datetime, now: float
) -> list[Submitted]:
    """Dispatch a job, and note that its webhook is to hear how it went."""
    try:
        submitted = dispatch(store, timetable.nodes, job, due)
    except StillRunning:
        raise
    except WebmineError as error:
        webhooks.expect(store, job, due, now, failure=str(error))
        webhooks.call_due(store, timetable, now)
        raise
    webhooks.expect(store, job, due, now)
    return submitted


def _run_if_due(store: Store, timetable: Timetable, job: ScheduledJob, now: float) -> None:
    with store.write() as connection:
        due = job.first_time_after(queries.dealt_with_until(connection, job.name, first=now))
    if due is None or due.timestamp() > now:
        return
    if now - due.timestamp() > _LATE_SECONDS:
        logger.info("%s missed its run of %s; making it up.", job.name, shown(due, job))
    try:
        for submitted in submit(store, timetable, job, due, now):
            logger.info("%s runs on %s as %s.", job.name, submitted.node, submitted.job_id)
    except StillRunning as reason:
        logger.warning("%s This run is left out.", reason)
    with store.write() as connection:
        queries.advance(connection, job.name, now)


def keep(store: Store, path: Path, timetable: Timetable) -> NoReturn:
    version, wake_at = _version(path), 0.0
    while True:
        if (latest := _version(path)) != version:
            version, wake_at, timetable = latest, 0.0, _reread(path, timetable)
        if (now := time.time()) >= wake_at:
            times = [due.timestamp() for job in timetable.jobs if (due := job.first_time_after(now))]
            retry = [] if run_due(store, timetable, now) else [time.time() + _RETRY_SECONDS]
            wake_at = min(times + retry, default=float("inf"))
        else:
            webhooks.call_due(store, timetable, now)
        time.sleep(min(max(wake_at - time.time(), 0), _GLANCE_SECONDS))


def shown(moment: datetime, job: ScheduledJob) -> str:
    return f"{moment.astimezone(job.timezone):%a %Y-%m-%d %H:%M:%S %Z}"


def _version(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return None


def _reread(path: Path, current: Timetable) -> Timetable:
    try:
        changed = read_timetable(path)
    except InputError as error:
        logger.error("%s The timetable stays as it was.", error)
        return current
    logger.info("The timetable has changed, and is read again.")
    return changed


def dispatch(store: Store, nodes: list[Node], job: ScheduledJob, due: datetime) -> list[Submitted]:
    """Give a job to the least busy nodes, unless it is still running.

    Ids are NAME-TIME-WORKER, so a second try for the same time finds the first and submits nothing.
    """
    loads = survey(nodes, store.directory)
    batch = job.batch_at(due)
    if earlier := [
        Submitted(job_id, node.address)
        for node, load in loads.items()
        for job_id in load.active + load.finished
        if job_id.rpartition("-")[0] == batch
    ]:
        return earlier
    # A node that we cannot reach may still reach the store.
    with store.write() as connection:
        active = [run.job for run in runs.active_runs(connection) if run.job]
    active += [job_id for load in loads.values() for job_id in load.active]
    if running := [job_id for job_id in active if job_id.rsplit("-", 2)[0] == job.id_prefix]:
        raise StillRunning(f"{job.name} is still running, as {running[0]}.")
    return _spread(job, batch, {node: len(load.active) for node, load in loads.items()})


def _spread(job: ScheduledJob, batch: str, busy: dict[Node, int]) -> list[Submitted]:
    settings = [f"{name}={value}" for name, value in job.settings.items()]
    form = job.arguments_to_send() | {"_batch": batch, "spider": job.spider, "setting": settings}
    submitted: list[Submitted] = []
    while busy and len(submitted) < job.workers:
        node = min(busy, key=busy.__getitem__)
        job_id = f"{batch}-{len(submitted) + 1}"
        try:
            node.submit(form | {"jobid": job_id})
        except NodeError as error:
            if isinstance(error, NodeSilent) and not submitted:
                raise  # it may have the job, so no other node gets it until this one is asked again
            logger.warning("%s It is skipped.", error)
            del busy[node]
        else:
            busy[node] += 1
            submitted.append(Submitted(job_id, node.address))
    if not submitted:
        raise NodeError(f"No node took {job.name}. Start one with `webmine node`, or correct the addresses.")
    return submitted
