"""How a stored source was read: by its record, or, in a first-release store, by the run that fetched it."""

from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import Row, func, select

from webmine.errors import InputError
from webmine.files.saved_pages import FILE_OPTIONS
from webmine.outcomes import Outcome
from webmine.pages.filter.profile_file import read_profile
from webmine.pages.markup.selection import Selector
from webmine.pages.sources import ReadingOptions
from webmine.store.database import Store
from webmine.store.schema import crawls, frontier, pages, results, runs, searches

_SELECTORS: tuple[Literal["css", "xpath"], ...] = ("css", "xpath")


class PastReadings:
    def __init__(self, store: Store, collection: str) -> None:
        self._store, self._collection = store, collection
        self._by_crawl: dict[int, ReadingOptions] = {}

    def options(self, url: str, record: dict[str, Any] | None) -> ReadingOptions:
        """Raises InputError when the page was filtered by a profile that can no longer be read."""
        if record:
            return ReadingOptions.from_json(record["options"])
        if url.startswith("file:") or not self._runs:
            return FILE_OPTIONS
        crawl_id = self._crawl_ids.get(url, 0)
        if crawl_id not in self._by_crawl:
            self._by_crawl[crawl_id] = _options_of(self._runs.get(crawl_id) or self._runs[max(self._runs)])
        return self._by_crawl[crawl_id]

    @cached_property
    def _runs(self) -> dict[int, Row[Any]]:
        """The latest run of each crawl."""
        query = select(runs).where(runs.c.collection == self._collection, runs.c.crawl_id.is_not(None))
        with self._store.read() as connection:
            return {run.crawl_id: run for run in connection.execute(query.order_by(runs.c.id))}

    @cached_property
    def _crawl_ids(self) -> dict[str, int]:
        """The crawl that fetched each address last. A search forgets its frontier, but not its results."""
        found = select(searches.c.searched_at, pages.c.url, searches.c.crawl_id)
        found = found.join_from(results, searches).join(pages, pages.c.id == results.c.page_id)
        fetched = select(frontier.c.fetched_at, func.coalesce(pages.c.url, frontier.c.url), crawls.c.id)
        fetched = fetched.join_from(frontier, crawls).outerjoin(pages, pages.c.id == frontier.c.page_id)
        was_read = frontier.c.page_id.is_not(None) | (frontier.c.outcome == Outcome.SCAN)
        with self._store.read() as connection:
            rows = [
                *connection.execute(found.where(searches.c.collection == self._collection)),
                *connection.execute(fetched.where(crawls.c.collection == self._collection, was_read)),
            ]
        return {url: crawl_id for _, url, crawl_id in sorted(rows, key=lambda row: row[0] or 0)}


def _options_of(run: Row[Any]) -> ReadingOptions:
    given = {name.lower(): value for name, value in run.arguments.items() if value}
    selector = next((Selector(kind, given[kind]) for kind in _SELECTORS if kind in given), None)
    try:
        profile = read_profile(Path(given["profile"]).expanduser()) if "profile" in given else None
    except InputError as error:
        raise InputError(f"filtered by a profile that is needed again. {error}") from None
    return ReadingOptions(selector, judgments=run.spider == "judis", profile=profile)
