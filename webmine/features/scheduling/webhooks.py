"""Call a job's webhook when a run has ended with news or a failure.

The scheduler calls it, not the job: Scrapyd logs all that a job is given, and a killed job can tell nobody.
"""

import logging
import time
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from webmine import __version__
from webmine.errors import WebmineError
from webmine.features.changes import Digest, News, NewsKind, load_digest
from webmine.features.scheduling import queries
from webmine.features.scheduling.job import ScheduledJob
from webmine.features.scheduling.nodes import send, survey
from webmine.features.scheduling.timetable import Timetable
from webmine.features.tables import ITEM_CHANGES, ItemNews
from webmine.store.database import Store
from webmine.store.runs import Status, release_dead_runs
from webmine.text.differences.edits import joined_sides
from webmine.text.differences.words import shortened
from webmine.urls import without_secrets

logger = logging.getLogger(__name__)
logging.getLogger("urllib3").setLevel(logging.ERROR)  # its warnings quote the address
_RETRY_SECONDS = (60, 300, 1800, 7200, 21600)
_TIMEOUT_SECONDS = 10
_SILENT_NODE_SECONDS = 600
_ENTRIES = 20  # of each kind
_EDITS_A_PAGE, _CHARACTERS_AN_EDIT = 3, 300
_LONGEST_TEXT = 1900  # Discord takes 2,000
_UNRECORDED = "The job left no run in this store. See its log on the node, and check that both use one store."


def expect(store: Store, job: ScheduledJob, due: datetime, now: float, failure: str | None = None) -> None:
    """Note a run that was submitted, or with `failure` one that could not be."""
    if job.webhook:
        with store.write() as connection:
            queries.add_call(connection, job.name, job.batch_at(due), failure, now)


def call_due(store: Store, timetable: Timetable, now: float) -> None:
    """Call the webhooks of the runs that have ended. What goes wrong is logged, and tried again later."""
    if not (addresses := {job.name: job.webhook for job in timetable.jobs if job.webhook}):
        return
    try:
        with store.read() as connection:
            due = queries.due_calls(connection, addresses, now)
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
            if not queries.is_untried(connection, batch):
                return
        time.sleep(1)


def _ended_runs(store: Store, timetable: Timetable, call: queries.Call, now: float) -> Sequence[Any] | None:
    """None while a worker runs, or waits at a node."""
    if not call.is_submitted:
        return []
    with store.write() as connection:
        release_dead_runs(connection)
        runs = queries.runs_of(connection, call.batch)
    if any(run.status == Status.RUNNING for run in runs):
        return None
    loads = survey(timetable.nodes, store.directory, quiet=True)
    if any(job_id.startswith(f"{call.batch}-") for load in loads.values() for job_id in load.active):
        return None
    with store.read() as connection:
        runs = queries.runs_of(connection, call.batch)  # one may have come and gone meanwhile
    may_wait = len(loads) < len(timetable.nodes) and now - call.noted_at < _SILENT_NODE_SECONDS
    return None if any(run.status == Status.RUNNING for run in runs) or (may_wait and not runs) else runs


def _tell(store: Store, call: queries.Call, runs: Sequence[Any], address: str, now: float) -> None:
    failure = call.failure or next((run.error for run in runs if run.error), None if runs else _UNRECORDED)
    is_last = call.attempts >= len(_RETRY_SECONDS)
    pause = _RETRY_SECONDS[-1 if is_last else call.attempts]
    with store.write() as connection:
        if not queries.claim(connection, call, now + pause):
            return
        digests = [load_digest(connection, run.digest_id, _ENTRIES) for run in runs if run.digest_id]
    if failure or any(digest.has_news for digest in digests):
        collection = runs[0].collection if runs else None
        if problem := _post(address, _message(call.job, call.batch, collection, digests, failure)):
            outlook = "It is given up." if is_last else f"It is tried again in {pause // 60} min."
            logger.warning("The webhook of %s %s. %s", call.job, problem, outlook)
            if not is_last:
                return
        else:
            logger.info("The webhook of %s was called.", call.job)
    with store.write() as connection:
        queries.settle(connection, call)


def _post(address: str, body: dict[str, Any]) -> str | None:
    """Return what went wrong, if anything, in words that hold no part of the address."""
    headers = {"User-Agent": f"webmine/{__version__}"}
    try:
        reply = send("POST", address, json=body, headers=headers, timeout=_TIMEOUT_SECONDS, stream=True)
    except (OSError, ValueError) as error:
        return f"cannot be reached ({type(error).__name__})"
    return None if 200 <= reply.status_code < 300 else f"answered HTTP {reply.status_code}"


def _message(
    job: str, batch: str, collection: str | None, digests: list[Digest], failure: str | None
) -> dict[str, Any]:
    """Chat services show `text` or `content`, and programs read the rest."""
    failure = failure and without_secrets(failure)
    news = [digest.news for digest in digests if digest.has_news]
    text = f"webmine job {job}: " + "; ".join([*news, *([f"failed. {failure}"] if failure else [])])
    # A failure may quote a page, which must not be able to ping a channel or forge a link.
    text = text.translate(str.maketrans("<>@[]", "‹›＠()"))[:_LONGEST_TEXT]
    return {
        "text": text,
        "content": text,
        "job": job,
        "run": batch,
        "collection": collection,
        "status": "failed" if failure else "finished",
        "error": failure,
        "counts": {kind: sum(digest.counts.get(kind, 0) for digest in digests) for kind in NewsKind},
        "changes": [
            _entry(entry) for digest in digests for some in digest.entries.values() for entry in some
        ],
        "item_counts": {
            change: sum(digest.item_counts.get(change, 0) for digest in digests) for change in ITEM_CHANGES
        },
        "item_changes": [
            row
            for digest in digests
            for some in digest.item_entries.values()
            for item in some
            for row in _item_rows(item)
        ],
    }


def _item_rows(item: ItemNews) -> list[dict[str, Any]]:
    """One for each changed field, as in the table `item_changes`."""

    def plain(value: Any) -> Any:
        is_text = isinstance(value, str | date)
        return without_secrets(str(value))[:_CHARACTERS_AN_EDIT] if is_text else value

    named = {name: getattr(item, name) for name in ("key", "change", "url", "title", "listing")}
    rows = [named | one for one in item.fields or [dict.fromkeys(("field", "old", "new"))]]
    return [{name: plain(value) for name, value in row.items()} for row in rows]


def _entry(entry: News) -> dict[str, Any]:
    edits = [shortened(edit, _CHARACTERS_AN_EDIT) for edit in entry.edits[:_EDITS_A_PAGE]]
    return {
        "change": entry.kind,
        "url": without_secrets(entry.url),
        "title": entry.title,
        "keyword": entry.keyword,
        "detail": entry.detail,
        **joined_sides(edits),
    }
