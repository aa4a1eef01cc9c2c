"""Read a collection's stored sources again, with no fetch, and renew all that rests on their text."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, delete, exists, func, select, update

from webmine.errors import InputError
from webmine.features.cases import link_judgments
from webmine.features.categories import filings
from webmine.features.housekeeping.past_readings import PastReadings
from webmine.features.housekeeping.reread_page import Reread, Rereading, StoredPage, reread_page
from webmine.features.reading_lists import listed, update_result
from webmine.outcomes import READ_RESULTS, NotRead, Outcome
from webmine.pages.document import Keep
from webmine.store.analyses import load_analysis, save_analysis
from webmine.store.database import Collection, Store
from webmine.store.duplicates import mark_duplicates
from webmine.store.pages import (
    choose_collection,
    collection_sizes,
    find_page,
    load_source,
    require_collection,
    save_pages,
)
from webmine.store.runs import active_runs
from webmine.store.schema import analyses, crawls, frontier, pages, results, runs, searches, sources

_PROGRESS = "reread"  # the analysis that says how far an unfinished rereading came
_BATCH_PAGES = 32
_MEASURES = ("keyword_count", "word_count", "density", "stuffed", "subjectivity")

Run = Callable[[Callable[[Rereading], Reread], Rereading], Awaitable[Reread]]


@dataclass
class Summary:
    pages: int = 0  # that were read again
    changed: int = 0  # of those, with another text
    scans: int = 0  # that have a text at last
    words_before: int = 0
    words_after: int = 0
    is_resumed: bool = False
    left: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # addresses, by the reason
    needs_user: bool = False  # some were left for a cause that the user can mend


def collections_to_reread(store: Store, name: str | None) -> list[str]:
    """The named collection, or else all. One that holds only scans counts too."""
    with store.read() as connection:
        if name is not None:
            require_collection(connection, name)
            return [name]
        with_sources = connection.scalars(select(sources.c.collection).distinct()).all()
        return sorted({*with_sources, *collection_sizes(connection)}) or [choose_collection(connection, None)]


def reread_collection(
    collection: Collection,
    run: Run,
    keep: Keep | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """Without `keep`, each page is read with the options that it had. `run` does work in a worker process.

    Pages keep their ids, and so their sets, labels and categories. After a kill, it goes on where it was.
    """
    with collection.write() as connection:
        if any(crawl.collection == collection.name for crawl in active_runs(connection)):
            raise InputError(f"A crawl is writing to {collection.name!r}. Run this again when it has ended.")
        progress = load_analysis(connection, collection.name, _PROGRESS)
        after = progress["after"] if progress and progress["keep"] == keep else ""
        waiting = select(sources.c.url).where(sources.c.collection == collection.name, sources.c.url > after)
        urls = connection.scalars(waiting.order_by(sources.c.url)).all()
    rereader = _Rereader(collection.store, collection.name, run, keep, Summary(is_resumed=bool(after)))

    async def in_batches() -> None:
        for start in range(0, len(urls), _BATCH_PAGES):
            on_progress(start, len(urls))
            await rereader.reread(urls[start : start + _BATCH_PAGES])

    asyncio.run(in_batches())
    renew_analyses(collection)
    with collection.write() as connection:
        connection.execute(delete(analyses).filter_by(collection=collection.name, kind=_PROGRESS))
    return rereader.summary


class _Rereader:
    def __init__(self, store: Store, collection: str, run: Run, keep: Keep | None, summary: Summary) -> None:
        self._store, self._collection, self._run, self._keep = store, collection, run, keep
        self._past = PastReadings(store, collection)
        self.summary = summary
        self._keywords: dict[str, dict[tuple[int, int], str]] = defaultdict(dict)
        url = func.coalesce(pages.c.url, results.c.url)
        ranked = select(url, results.c.search_id, results.c.rank, searches.c.keyword)
        ranked = ranked.join_from(results, searches).outerjoin(pages, pages.c.id == results.c.page_id)
        is_read = results.c.outcome.in_((*READ_RESULTS, Outcome.SCAN))
        with store.read() as connection:
            for address, search_id, rank, keyword in connection.execute(
                ranked.where(listed(collection), is_read)
            ):
                self._keywords[address][search_id, rank] = keyword

    async def reread(self, urls: Sequence[str]) -> None:
        """One transaction holds the pages, what rests on them, and the mark to go on from."""
        done = await asyncio.gather(*map(self._read, urls))
        with self._store.write() as connection:
            for job, new in filter(None, done):
                self._save(connection, job, new)
            save_analysis(connection, self._collection, _PROGRESS, {"keep": self._keep, "after": urls[-1]})

    async def _read(self, url: str) -> tuple[Rereading, Reread] | None:
        try:
            job = self._job(url)
            return (job, await self._run(reread_page, job)) if job else None
        except (NotRead, InputError) as reason:
            self.summary.left[str(reason)].append(url)
            self.summary.needs_user |= isinstance(reason, InputError)
            return None

    def _job(self, url: str) -> Rereading | None:
        with self._store.read() as connection:
            if not (source := load_source(connection, self._collection, url)):
                return None
            row = find_page(connection, self._collection, url)
        stored = StoredPage(*(getattr(row, name) for name in StoredPage._fields)) if row else None
        keywords = self._keywords.get(url, {})
        return Rereading(url, source, self._past.options(url, source.reading), self._keep, stored, keywords)

    def _save(self, connection: Connection, job: Rereading, new: Reread) -> None:
        collection, old, page = self._collection, job.stored, new.page
        stored_at = connection.scalar(select(pages.c.stored_at).filter_by(collection=collection, url=job.url))
        if stored_at != (old.stored_at if old else None):
            return  # it was replaced or removed meanwhile
        page_id = save_pages(connection, collection, [page], revive=False)[page.url]
        connection.execute(
            update(sources).filter_by(collection=collection, url=job.url), {"reading": new.record}
        )
        for (search_id, rank), measures in zip(job.keywords, new.measures, strict=True):
            values = {name: measures[name] for name in _MEASURES} | (
                {"title": page.title} if page.title else {}
            )
            found = {} if old else {"outcome": Outcome.OK, "detail": None, "page_id": page_id}
            update_result(connection, search_id, rank, **values, **found)
        if old:
            _follow_new_text(connection, old, job.source.reading or {}, new)
        else:
            _record_read_scan(connection, collection, page_id, new)
        self.summary.pages += 1
        self.summary.scans += not old
        self.summary.changed += bool(old and old.digest != page.digest)
        self.summary.words_before += old.word_count if old else 0
        self.summary.words_after += page.word_count


def _follow_new_text(connection: Connection, old: StoredPage, record: dict[str, Any], new: Reread) -> None:
    """The page itself has not changed, so neither a crawl nor a taxonomy may think that it has."""
    connection.execute(update(pages).filter_by(id=old.id), {"stored_at": old.stored_at})
    known = update(frontier).filter_by(page_id=old.id, digest=record.get("crawl_digest", old.digest))
    connection.execute(known, {"digest": new.record["crawl_digest"]})
    # Where a page is filed passage by passage, the new text has other passages, and must be filed again.
    parts = filings.alias()
    by_passage = exists().where(
        parts.c.page_id == old.id, parts.c.taxonomy_id == filings.c.taxonomy_id, parts.c.part > 0
    )
    filed = update(filings).filter_by(page_id=old.id, digest=old.digest).where(~by_passage)
    connection.execute(filed, {"digest": new.page.digest})


def _record_read_scan(connection: Connection, collection: str, page_id: int, new: Reread) -> None:
    ours = frontier.c.crawl_id.in_(select(crawls.c.id).filter_by(collection=collection))
    connection.execute(
        update(frontier).filter_by(url=new.page.url, outcome=Outcome.SCAN).where(ours),
        {"outcome": Outcome.OK, "detail": None, "page_id": page_id, "digest": new.record["crawl_digest"]},
    )


def renew_analyses(collection: Collection) -> None:
    """Bring copies, citations and tiers up to date, after pages were changed or removed outside a crawl."""
    with collection.read() as connection:
        crawled = select(runs.c.spider).where(
            runs.c.collection == collection.name, runs.c.crawl_id.is_not(None)
        )
        spiders = set(connection.scalars(crawled))
    mark_duplicates(collection, near=bool(spiders - {"iterate", "judis"}))
    link_judgments(collection)
    if "search" in spiders:
        from webmine.features.reading_lists import reassign_tiers

        reassign_tiers(collection)
