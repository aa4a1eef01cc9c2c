"""Call a job's webhook when a run has ended with news or a failure.

The scheduler calls it, not the job: Scrapyd logs all that a job is given, and a killed job can tell nobody.
"""

import logging
import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

import requests

from webmine import __version__
from webmine.errors import WebmineError
from webmine.features.changes import load_digests
from webmine.features.scheduling import queries as calls
from webmine.features.scheduling.credentials import find_credentials
from webmine.features.scheduling.dispatch import survey
from webmine.features.scheduling.job import ScheduledJob
from webmine.features.scheduling.timetable import Timetable
from webmine.features.scheduling.webhook_message import message
from webmine.store.database import Store
from webmine.store.runs import Status, release_dead_runs
from webmine.urls import is_loopback

logger = logging.getLogger(__name__)
logging.getLogger("urllib3").setLevel(logging.ERROR)  # its warnings quote the address
_RETRY_SECONDS = (60, 300, 1800, 7200, 21600)
_TIMEOUT_SECONDS = 10
_SILENT_NODE_SECONDS = 600
_ENTRIES = 20  # of each kind
_UNRECORDED = "The job left no run in this store. See its log on the node, and check that both use one store."


def expect(store: Store, job: ScheduledJob, due: datetime, now: float, failure: str | None = None) -> None:
    """Note a run that was submitted, or with `failure` one that could not be."""
    if job.webhook:
        with store.write() as connection:
            calls.add_call(connection, job.name, job.batch_at(due), failure, now)


def call_due(store: Store, timetable: Timetable, now: float) -> None:
    """Call the webhooks of the runs that have ended. What goes wrong is logged, and tried again later."""
    if not (addresses := {job.name: job.webhook for job in timetable.jobs if job.webhook}):
        return
    try:
        with store.read() as connection:
            due = calls.due_calls(connection, addresses, now)
        for call in due:
            if (runs := _ended_runs(store, timetable, call, now)) is not None:
                _tell(store, call, runs, addresses[call.job], now)
    except WebmineError as error:
        logger.error("%s Webhooks are called later.", error)


def wait_for(store: Store, timetable: Timetable, batch: str) -> None:
    """Block until the run has ended, and its webhook has been tried if there is cause."""
    while True:
        call_due(store, timetable, time.time())
        with store.read() as connection:
            if not calls.is_untried(connection, batch):
                return
        time.sleep(1)


def _ended_runs(store: Store, timetable: Timetable, call: calls.Call, now: float) -> Sequence[Any] | None:
    """None while a worker runs, or waits at a node."""
    if not call.is_submitted:
        return []
    with store.write() as connection:
        release_dead_runs(connection)
        runs = calls.runs_of(connection, call.batch)
    if any(run.status == Status.RUNNING for run in runs):
        return None
    loads = survey(timetable.nodes, find_credentials(store.directory), quiet=True)
    if any(job_id.startswith(f"{call.batch}-") for load in loads.values() for job_id in load.active):
        return None
    with store.read() as connection:
        runs = calls.runs_of(connection, call.batch)  # one may have come and gone meanwhile
    may_wait = len(loads) < len(timetable.nodes) and now - call.noted_at < _SILENT_NODE_SECONDS
    return None if any(run.status == Status.RUNNING for run in runs) or (may_wait and not runs) else runs


def _tell(store: Store, call: calls.Call, runs: Sequence[Any], address: str, now: float) -> None:
    failure = call.failure or next((run.error for run in runs if run.error), None if runs else _UNRECORDED)
    is_last = call.attempts >= len(_RETRY_SECONDS)
    pause = _RETRY_SECONDS[-1 if is_last else call.attempts]
    with store.write() as connection:
        if not calls.claim(connection, call, now + pause):
            return
        digests = load_digests(connection, [run.digest_id for run in runs if run.digest_id], _ENTRIES)
    if failure or any(digest.counts for digest in digests):
        collection = runs[0].collection if runs else None
        if problem := _post(address, message(call.job, call.batch, collection, digests, failure)):
            outlook = "It is given up." if is_last else f"It is tried again in {pause // 60} min."
            logger.warning("The webhook of %s %s. %s", call.job, problem, outlook)
            if not is_last:
                return
        else:
            logger.info("The webhook of %s was called.", call.job)
    with store.write() as connection:
        calls.settle(connection, call)


def _post(address: str, body: dict[str, Any]) -> str | None:
    """Return what went wrong, if anything, in words that hold no part of the address."""
    headers = {"User-Agent": f"webmine/{__version__}"}
    try:
        with requests.Session() as session:
            session.trust_env = not is_loopback(urlsplit(address).hostname or "")
            status = session.post(
                address,
                json=body,
                headers=headers,
                timeout=_TIMEOUT_SECONDS,
                allow_redirects=False,
                stream=True,
            ).status_code
    except (OSError, ValueError) as error:
        return f"cannot be reached ({type(error).__name__})"
    return None if 200 <= status < 300 else f"answered HTTP {status}"
