"""Keep each page's segments and records. They come from the same parse as its text."""

from itemadapter import ItemAdapter

from webmine.items import Visit

from .base import Pipeline


class SegmentationPipeline(Pipeline):
    def process_item(self, visit: Visit) -> Visit:
        item = ItemAdapter(visit)
        page, reading = item["page"], item["reading"]
        if page and reading:
            page.segments, page.records = reading.segments, reading.records
        return visit
