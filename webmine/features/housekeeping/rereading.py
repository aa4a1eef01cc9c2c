"""Read a collection's stored sources again, with no fetch, and renew all that rests on their text."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from more_itertools import chunked
from sqlalchemy import Connection

from webmine.errors import InputError
from webmine.features.housekeeping import queries
from webmine.features.housekeeping.reread_page import Rereading, StoredPage, reread_page
from webmine.outcomes import NotRead
from webmine.pages.document import Keep
from webmine.pages.filter.profile_file import read_profile
from webmine.pages.sources import ReadingOptions
from webmine.store import hooks
from webmine.store.analyses import load_analysis, save_analysis
from webmine.store.database import Collection
from webmine.store.duplicates import mark_duplicates
from webmine.store.pages import find_page, load_source, save_pages
from webmine.store.prepared import PreparedPage
from webmine.store.runs import active_runs, list_runs

_PROGRESS = "reread"  # the analysis that says how far an unfinished rereading came
_BATCH_PAGES = 32
_SAVING_SECONDS = 1
_ARCHIVES = ("iterate", "judis")  # only identical texts are copies there


@dataclass
class RereadPages:
    pages: int = 0  # that were read again
    changed: int = 0  # of those, with another text
    scans: int = 0  # that have a text at last
    words_before: int = 0
    words_after: int = 0
    is_resumed: bool = False
    left: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # addresses, by the reason
    needs_user: bool = False  # some were left for a cause that the user can mend


def reread_collection(
    collection: Collection,
    in_worker: Callable[..., Awaitable[Any]],
    keep: Keep | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> RereadPages:
    """Without `keep`, each page is read with the options that it had.

    Pages keep their ids, and so their sets, labels and categories. After a kill, it goes on where it was.
    """
    with collection.write() as connection:
        if any(crawl.collection == collection.name for crawl in active_runs(connection)):
            raise InputError(f"A crawl is writing to {collection.name!r}. Run this again when it has ended.")
        progress = load_analysis(connection, collection.name, _PROGRESS)
        after = progress["after"] if progress and progress["keep"] == keep else ""
        urls = queries.sources_after(connection, collection.name, after)
        spiders = {run["spider"] for run in list_runs(connection, collection.name) if run["crawl_id"]}
    summary = RereadPages(is_resumed=bool(after))

    async def read(url: str) -> Sequence[Any]:
        try:
            job = _job(collection, url, keep)
            return (job, *await in_worker(reread_page, job)) if job else ()
        except (NotRead, InputError) as reason:
            summary.left[str(reason)].append(url)
            summary.needs_user |= isinstance(reason, InputError)
            return ()

    async def read_all() -> None:
        for number, batch in enumerate(chunked(urls, _BATCH_PAGES)):
            waiting = set(tasks := [asyncio.ensure_future(read(url)) for url in batch])
            while waiting:  # what has been read does not wait for a scan
                on_progress(number * _BATCH_PAGES + len(batch) - len(waiting), len(urls))
                done, waiting = await asyncio.wait(waiting, timeout=_SAVING_SECONDS)
                with collection.write() as connection:
                    for job, page, record in filter(None, (each.result() for each in tasks if each in done)):
                        _save(connection, collection.name, job, page, record, summary)
                    if not waiting:
                        save_analysis(
                            connection, collection.name, _PROGRESS, {"keep": keep, "after": batch[-1]}
                        )

    asyncio.run(read_all())
    mark_duplicates(collection, near=bool(spiders.difference(_ARCHIVES)))
    for renew in hooks.renewing:
        renew(collection)
    with collection.write() as connection:
        save_analysis(connection, collection.name, _PROGRESS, None)
    return summary


def _job(collection: Collection, url: str, keep: Keep | None) -> Rereading | None:
    with collection.read() as connection:
        if not (source := load_source(connection, collection.name, url)):
            return None
        row = find_page(connection, collection.name, url)
    record = source.reading or {}
    options = ReadingOptions.from_json(record.get("options", {"judgments": None}))
    if path := record.get("profile_file"):
        try:
            options = replace(options, profile=read_profile(Path(path).expanduser()))
        except InputError as error:
            raise InputError(f"filtered by a profile that is needed again. {error}") from None
    stored = StoredPage(*(getattr(row, name) for name in StoredPage._fields)) if row else None
    return Rereading(url, source, options, keep, stored)


def _save(
    connection: Connection,
    collection: str,
    job: Rereading,
    page: PreparedPage,
    record: dict[str, Any],
    summary: RereadPages,
) -> None:
    old, current = job.stored, find_page(connection, collection, job.url)
    if (current and current.stored_at) != (old and old.stored_at):
        return  # it was replaced or removed meanwhile
    page_id = save_pages(connection, collection, [page], revive=False)[page.url]
    queries.record_rereading(connection, collection, page, page_id, record)
    if old:
        expected = (job.source.reading or {}).get("crawl_digest", old.digest)
        queries.hide_rereading(connection, page_id, old.stored_at, expected, record["crawl_digest"])
    for follow in hooks.page_reread:
        follow(connection, collection, page_id, old.digest if old else None, page)
    summary.pages += 1
    summary.scans += not old
    summary.changed += bool(old and old.digest != page.digest)
    summary.words_before += old.word_count if old else 0
    summary.words_after += page.word_count
