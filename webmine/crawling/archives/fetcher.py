"""The requests of an archive that cannot wait in the queue, because each needs the answer before it."""

from typing import Any
from urllib.parse import urlencode

from scrapy import Request
from scrapy.http.request import NO_CALLBACK

from webmine.crawling.archives.forms import Post, Values, fill_form
from webmine.crawling.failures import explain
from webmine.crawling.session import Postponed
from webmine.crawling.spider import MiningSpider, visit_of
from webmine.items import Visit
from webmine.outcomes import PASSING_FAILURES, NotRead, Outcome, http_outcome
from webmine.store.frontier.queue import Task

_POSTED = {"Content-Type": "application/x-www-form-urlencoded"}


class Fetcher:
    def __init__(self, spider: MiningSpider[Any]) -> None:
        self._spider = spider
        self._without_form: set[str] = set()

    async def submit(self, task: Task, url: str, values: Values) -> Visit:
        """Post the values with the form that is at `url`. Its page is fetched anew, as tokens get used up."""
        post = None
        if url not in self._without_form:
            page = await self.fetch(task, url)
            # An address that only takes posts often fails with a 500 when it is given no values.
            if page.outcome in (*PASSING_FAILURES, Outcome.BOT_WALL) and page.outcome != http_outcome(500):
                return page
            if page.outcome == Outcome.PENDING:
                source = (page.body, page.url, page.content_type)
                try:
                    post = await self._spider.pool.run(fill_form, *source, values)
                except NotRead as reason:
                    page.set_aside(reason)
                    return page
            elif page.outcome in map(http_outcome, (400, 404, 405, 501)):
                self._without_form.add(url)
        return await self.fetch(task, post or Post(url, urlencode(values)), referrer=url)

    async def fetch(self, task: Task, target: str | Post, referrer: str | None = None) -> Visit:
        """The answer, or why there is none, as a visit of the task. Raises Postponed."""
        url, headers = target if isinstance(target, str) else target.url, {"Referer": referrer}
        try:
            request = Request(url, NO_CALLBACK, headers=headers if referrer else None)
            if isinstance(target, Post):
                request = request.replace(method="POST", body=target.body)
                request.headers.update(_POSTED)
            response = await self._spider.crawler.engine.download_async(request)
        except Postponed:
            raise
        except Exception as error:
            visit = Visit(task, url)
            visit.set_aside(explain(error))
            return visit
        visit = visit_of(task, response)
        visit.url = response.url
        return visit
