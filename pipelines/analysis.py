"""The closing analysis, all of it read from the store. Features add their steps: tiers, clusters, report."""

from scrapy import signals

from webmine.crawling.closing import finish_round, in_thread
from webmine.crawling.hooks import closing_step, closing_steps
from webmine.crawling.run import Run
from webmine.crawling.steps import Pipeline
from webmine.store.duplicates import mark_duplicates


class ClosingAnalysisPipeline(Pipeline):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        run.is_analysed = True
        run.crawler.signals.connect(self.spider_closed, signals.spider_closed)

    async def spider_closed(self) -> None:
        await self.run.settled.wait()
        if self.run.does_closing:
            await in_thread(self.run, _analyse)


def _analyse(run: Run) -> None:
    has_pages = run.has_pages_to_analyse()
    if run.recorder.save_pages and (has_pages or run.counts):  # its pages may all be gone
        for step in closing_steps:
            if has_pages or not step.needs_pages:
                with run.attempting(step.name):
                    step.work(run)
    finish_round(run)


@closing_step("search for duplicates", order=20)
def _mark_duplicates(run: Run) -> None:
    if marked := mark_duplicates(run.collection, near=run.marks_near_duplicates):
        run.summary.append(f"Pages marked as copies of others: {marked:,}")


@closing_step("ranking", order=50)
def _ask_the_spider(run: Run) -> None:
    run.summary += run.spider_analysis()
