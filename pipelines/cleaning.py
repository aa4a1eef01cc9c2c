"""From fetched bytes to title, date and main text, or to the reason why there are none."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partial

from itemadapter import ItemAdapter

from webmine.crawling.browser.reader import RenderingReader
from webmine.crawling.download.downloader import widen_scraper
from webmine.crawling.frames import FrameReader
from webmine.crawling.robots import header_directives
from webmine.crawling.run import Run
from webmine.crawling.steps import PagePipeline
from webmine.crawling.visit import Visit
from webmine.crawling.workers.page_work import Reading, read_fetched, read_given_text
from webmine.outcomes import WALLS, NotRead, Outcome
from webmine.store import packing
from webmine.store.prepared import Source

_MOST_BYTES_ASIDE = 256 * 2**20


class CleaningPipeline(PagePipeline):
    follows_cleaning = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._reader = RenderingReader(run, FrameReader(run, self._read).read)

    async def process_page(self, visit: Visit) -> None:
        """Fill in what the spider did not give."""
        if visit.prepared:  # taken from the store, where it is read already
            return
        try:
            read = visit.prepared = (await self._clean(visit)).page
        except NotRead as reason:
            if reason.outcome == Outcome.SCAN:
                visit.kept_file = Source("application/pdf", packing.compress(visit.body))
            raise
        page = ItemAdapter(visit)
        page["title"] = page["title"] or read.title
        page["published"] = page["published"] or (read.published and read.published.isoformat())
        page["text"] = page["text"] if visit.body and page["text"] else read.text
        page["fields"] = deepcopy(read.fields) | page["fields"]

    async def _clean(self, visit: Visit) -> Reading:
        if not visit.text:
            reading = await self._reader.read(visit)
        elif visit.body:
            reading = await self._read(visit)
            if reading.problem and reading.problem.outcome != Outcome.LOGIN_WALL:
                reading.problem = None  # the spider has found a text in it
        else:
            reading = await self.run.pool.run(
                read_given_text, visit.text, visit.url, self.run.reading_options
            )
        visit.reading = reading
        reading.robots |= header_directives(visit.headers.get("x-robots-tag", ""))
        is_wall = reading.problem and reading.problem.outcome in WALLS  # whose noindex is not the page's
        if "noindex" in reading.robots and not is_wall:
            raise NotRead(Outcome.NOINDEX, "the page asks not to be kept")
        if reading.problem:
            raise reading.problem
        return reading

    async def _read(self, visit: Visit) -> Reading:
        source = (visit.body, visit.url, visit.content_type)
        options, aside = (self.run.reading_options, self.run.cuts_pages), partial(self._aside, visit)
        async with self.run.until_cut_off():
            return await self.run.pool.run(read_fetched, *source, *options, during_ocr=aside)

    @contextmanager
    def _aside(self, visit: Visit) -> Iterator[None]:
        """A scan gives up its place among the pages in flight, as long as there is memory for the next."""
        run, size = self.run, len(visit.body)
        if sum(run.awaiting_ocr.values()) + size > _MOST_BYTES_ASIDE:
            yield
            return
        run.awaiting_ocr[visit.task.id] = size
        widen_scraper(run.crawler, size)
        run.progressed.set()
        try:
            yield
        finally:
            run.awaiting_ocr.pop(visit.task.id, None)
            widen_scraper(run.crawler, -size)
