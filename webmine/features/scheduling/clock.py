"""Keep a timetable. The store remembers up to when each job is dealt with, so a restart forgets nothing."""

import logging
import time
from datetime import datetime
from pathlib import Path
from typing import NoReturn

from webmine.errors import InputError, WebmineError
from webmine.features.scheduling import queries as marks
from webmine.features.scheduling import webhooks
from webmine.features.scheduling.dispatch import StillRunning, Submitted, dispatch
from webmine.features.scheduling.job import ScheduledJob
from webmine.features.scheduling.timetable import Timetable, read_timetable
from webmine.store.database import Store

logger = logging.getLogger(__name__)
_RETRY_SECONDS = 30
_GLANCE_SECONDS = 5  # for a changed file, a clock that was set, or a run that has ended
_LATE_SECONDS = 120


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
        due = job.first_time_after(marks.dealt_with_until(connection, job.name, first=now))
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
        marks.advance(connection, job.name, now)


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
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


def _reread(path: Path, current: Timetable) -> Timetable:
    try:
        changed = read_timetable(path)
    except InputError as error:
        logger.error("%s The timetable stays as it was.", error)
        return current
    logger.info("The timetable has changed, and is read again.")
    return changed
