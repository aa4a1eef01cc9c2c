"""The steps that write a run's digest as its crawl closes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from webmine.crawling.run import Run
from webmine.features.changes import absences, recording
from webmine.features.changes.comparing import Comparison
from webmine.features.changes.digest_files import write_digest
from webmine.features.changes.history import load_digests
from webmine.features.changes.noting import note_changes
from webmine.features.changes.tier_moves import note_tier_moves


def mark_gone(run: Run) -> None:
    with run.store.write() as connection:
        absences.mark_gone(connection, _closing(run))


def note_pages(run: Run) -> None:
    """Find the new, changed and gone pages. They are compared in the worker processes, as they were read."""

    def submit(work: Callable[..., Comparison], *arguments: Any) -> Future[Comparison]:
        return asyncio.run_coroutine_threadsafe(run.pool.run(work, *arguments), run.loop)

    note_changes(run.store, _closing(run), run.crawler.settings.getint("WEBMINE_VERSIONS"), submit)


def finish_digest(run: Run) -> None:
    """Add what is known only after the ranking, and write the digest's files."""
    with run.store.write() as connection:
        if (digest_id := recording.digest_of_run(connection, run.run_id)) is None:
            return
        note_tier_moves(connection, _closing(run), digest_id)
        if run.failure:
            recording.set_failure(connection, digest_id, run.failure)
        (digest,) = load_digests(connection, [digest_id], 0)
    if (digest.counts or not digest.is_first) and (paths := write_digest(run.collection)):
        run.summary.append(f"Digest ({digest.summary}): {paths[0]}")


def _closing(run: Run) -> recording.Closing:
    return recording.Closing(run.collection.name, run.run_id, run.crawl.id, run.crawl.round)
