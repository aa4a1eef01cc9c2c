"""From fetched bytes to title, date and main text, or to the reason why there are none."""

from copy import deepcopy

from itemadapter import ItemAdapter

from webmine.crawling.browser.reader import RenderingReader
from webmine.crawling.frames import FrameReader
from webmine.crawling.robots import header_directives
from webmine.crawling.run import Run
from webmine.crawling.steps import PagePipeline
from webmine.crawling.visit import Visit
from webmine.crawling.workers.page_work import Reading, read_fetched, read_given_text
from webmine.outcomes import WALLS, NotRead, Outcome
from webmine.store import packing
from webmine.store.prepared import Source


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
        return await self.run.pool.run(read_fetched, *source, self.run.reading_options, self.run.cuts_pages)
