"""Give a job to the least busy nodes, unless it is still running."""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import NamedTuple

from webmine.errors import WebmineError
from webmine.features.scheduling.credentials import Credentials, find_credentials
from webmine.features.scheduling.job import ScheduledJob
from webmine.features.scheduling.nodes import Load, Node, NodeError, NodeSilent
from webmine.store import runs
from webmine.store.database import Store

logger = logging.getLogger(__name__)


class StillRunning(WebmineError):
    """An earlier run of the job has not ended."""


class Submitted(NamedTuple):
    job_id: str
    node: str


def dispatch(store: Store, nodes: list[Node], job: ScheduledJob, due: datetime) -> list[Submitted]:
    """Ids are NAME-TIME-WORKER, so a second try for the same time finds the first and submits nothing."""
    credentials = find_credentials(store.directory)
    loads = survey(nodes, credentials)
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
    return _submit(job, batch, {node: len(load.active) for node, load in loads.items()}, credentials)


def survey(nodes: list[Node], credentials: Credentials | None, *, quiet: bool = False) -> dict[Node, Load]:
    """The nodes that answer. All are asked at once, so that dead ones cost one timeout."""
    with ThreadPoolExecutor(len(nodes)) as pool:
        asked = {node: pool.submit(node.load, credentials) for node in nodes}
    loads = {}
    for node, answer in asked.items():
        try:
            loads[node] = answer.result()
        except NodeError as error:
            logger.log(logging.DEBUG if quiet else logging.WARNING, "%s It is skipped.", error)
    return loads


def _submit(
    job: ScheduledJob, batch: str, busy: dict[Node, int], credentials: Credentials | None
) -> list[Submitted]:
    arguments = job.arguments_to_send() | {"_batch": batch}
    submitted: list[Submitted] = []
    while busy and len(submitted) < job.workers:
        node = min(busy, key=busy.__getitem__)
        job_id = f"{batch}-{len(submitted) + 1}"
        try:
            node.submit(credentials, job_id, job.spider, arguments, job.settings)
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
