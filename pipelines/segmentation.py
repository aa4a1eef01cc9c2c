"""Give each page its segments and records: those of its markup, or else the paragraphs of its text."""

from itemadapter import ItemAdapter

from webmine.crawling.run import Run
from webmine.crawling.steps import PagePipeline
from webmine.crawling.visit import Visit
from webmine.crawling.workers.page_work import pack_paragraphs


class SegmentationPipeline(PagePipeline):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        run.cuts_pages = True  # a page is parsed once, so its markup is cut by the worker that cleans it

    async def process_page(self, visit: Visit) -> None:
        text, prepared, reading = ItemAdapter(visit)["text"], visit.prepared, visit.reading
        if prepared is None:
            return
        if reading and reading.parts and prepared.removed is None:
            prepared.segments, prepared.records = reading.parts
        if prepared.segments is None or (reading and text != reading.page.text):
            prepared.segments = await self.run.pool.run(pack_paragraphs, text)
