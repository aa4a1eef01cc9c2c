"""The way to an archive's documents through forms and indexes, where each request needs the last answer."""

from collections import Counter
from collections.abc import Iterable
from itertools import count
from typing import Any
from urllib.parse import urlencode

from scrapy import Request
from scrapy.http.request import NO_CALLBACK
from sqlalchemy import Connection

from webmine.crawling.archives.forms import Post, Values, fill_form
from webmine.crawling.archives.index_pages import IndexPage, read_index
from webmine.crawling.browser.reader import RenderingReader
from webmine.crawling.download import download
from webmine.crawling.frames import FrameReader
from webmine.crawling.links import spellings
from webmine.crawling.robots import header_directives
from webmine.crawling.run import Run
from webmine.crawling.spider import MiningSpider
from webmine.crawling.visit import Visit, visit_of
from webmine.crawling.workers.page_links import FoundLink
from webmine.crawling.workers.page_work import Reading, read_fetched
from webmine.outcomes import PASSING_FAILURES, NotRead, Outcome, http_outcome
from webmine.pages.reading import ZIP_TYPES, FileType, kind_of
from webmine.pages.sources import ReadingOptions
from webmine.store.frontier import archives
from webmine.store.frontier.queue import NewTask, Task
from webmine.store.prepared import digest_of

_POSTED = {"Content-Type": "application/x-www-form-urlencoded"}
DOCUMENT = "document"  # a hint: an index page linked to it
LEFT_OUT = "webmine/links/not_followable"  # a stat


class Fetcher:
    def __init__(self, run: Run) -> None:
        self._run = run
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
                    post = await self._run.pool.run(fill_form, *source, values)
                except NotRead as reason:
                    page.set_aside(reason)
                    return page
            elif page.outcome in map(http_outcome, (400, 404, 405, 501)):
                self._without_form.add(url)
        return await self.fetch(task, post or Post(url, urlencode(values)), referrer=url)

    async def fetch(self, task: Task, target: str | Post, referrer: str | None = None) -> Visit:
        """The answer, or why there is none, as a visit of the task. Raises Postponed."""
        headers = {"Referer": referrer} if referrer else {}
        if isinstance(target, Post):
            request = Request(target.url, NO_CALLBACK, "POST", headers | _POSTED, target.body)
        else:
            request = Request(target, NO_CALLBACK, headers=headers)
        try:
            response = await download(self._run.crawler, request)
        except NotRead as reason:
            visit = Visit(task, request.url)
            visit.set_aside(reason)
            return visit
        visit = visit_of(task, response)
        visit.url = response.url
        return visit


class IndexWalker:
    """Documents and next pages get the number of the index's first page. Their depth counts the pages."""

    def __init__(self, spider: MiningSpider[Any], fetcher: Fetcher) -> None:
        self._spider, self._fetcher = spider, fetcher
        self._template = spider.arguments.template
        self._reader = RenderingReader(spider.run, FrameReader(spider.run, self._read).read)
        self._has_read_page = self._has_found_document = self._has_found_next_page = False

    def warnings(self) -> list[str]:
        """Name a selector that found nothing in this run, as happens when a site changes its layout."""
        given = self._spider.arguments
        if self._has_read_page and not self._has_found_document:
            return [f"Warning: follow {given.follow.expression} picks no link on any index that was read."]
        if given.next_page and self._has_found_document and not self._has_found_next_page:
            return [
                f"Warning: next_page {given.next_page.expression} picks no link on any index that was read, "
                "so only their first pages were."
            ]
        return []

    async def walk(self, visit: Visit) -> None:
        """Give the visit its outcome, and the addresses that it leads to. Raises Postponed.

        A next page that has an address is queued. One that hangs on a form's state is fetched here.
        """
        task, answer, seen, step = visit.task, visit, set(), self._spider.arguments.step
        documents: dict[str, FoundLink] = {}
        left_out = 0
        try:
            for page_number in count(task.depth + 1):
                page = await self._read_page(answer, page_number)
                left_out += page.left_out
                if not page.documents or (listed := _digest(page.documents)) in seen:
                    break
                seen.add(listed)
                documents |= {link.url: link for link in page.documents}
                following = page.next_page
                if isinstance(following, FoundLink) and self._template.form is None:
                    if not self._template.is_neighbour(following.address, task.number or 0, step):
                        visit.found.append(_task_for(following, task, page_number))
                    break
                if following is None:
                    break
                if len(seen) > 1:  # so that a long walk that is stopped has not been in vain
                    await self._spider.add_tasks(_document_tasks(page.documents, task))
                target = following if isinstance(following, Post) else following.address
                answer = await self._fetcher.fetch(task, target, referrer=answer.url)
        except NotRead as reason:
            later = f"on page {len(seen) + 1} of the index; {reason.detail}".rstrip("; ")
            visit.set_aside(NotRead(reason.outcome, later) if seen else reason)
        else:
            self._describe(visit, list(documents.values()), left_out)
        visit.found += _document_tasks(documents.values(), task)
        visit.body = b""

    def _describe(self, visit: Visit, documents: list[FoundLink], left_out: int) -> None:
        unfollowed = (
            f"; {left_out:,} links are scripts or nofollow, and were not followed" if left_out else ""
        )
        self._spider.crawler.stats.inc_value(LEFT_OUT, left_out)
        if documents:
            visit.outcome, visit.detail = Outcome.INDEX, f"documents listed: {len(documents):,}{unfollowed}"
            visit.frontier_row["stock_reply"] = _digest(documents)
        else:
            picks_none = f"follow {self._spider.arguments.follow.expression} picks no link"
            visit.set_aside(NotRead(Outcome.MISSING, picks_none + unfollowed))

    async def _read_page(self, answer: Visit, page_number: int) -> IndexPage:
        if answer.outcome != Outcome.PENDING:
            raise NotRead(answer.outcome, answer.detail)
        if not answer.body.strip():
            return IndexPage([], None, 0)
        if kind_of(answer.body, answer.content_type) in (FileType.PDF, *ZIP_TYPES):
            raise NotRead(Outcome.UNSUPPORTED_TYPE, "with follow, url must be an HTML page of links")
        reading = await self._reader.read(answer)
        if "nofollow" in reading.robots | header_directives(answer.headers.get("x-robots-tag", "")):
            raise NotRead(Outcome.ROBOTS, "the page asks that its links not be followed")
        given, source = self._spider.arguments, (answer.body, answer.url, answer.content_type)
        page = await self._spider.run.pool.run(
            read_index, *source, given.follow, given.next_page, page_number
        )
        if not page.documents and reading.problem and reading.problem.outcome != Outcome.NO_TEXT:
            raise reading.problem
        self._has_read_page = True
        self._has_found_document |= bool(page.documents)
        self._has_found_next_page |= page.next_page is not None
        return page

    async def _read(self, visit: Visit) -> Reading:
        source = (visit.body, visit.url, visit.content_type)
        return await self._spider.run.pool.run(read_fetched, *source, ReadingOptions())


def _document_tasks(links: Iterable[FoundLink], index: Task) -> list[NewTask]:
    return [_task_for(link, index, index.depth + 1, {DOCUMENT: True}) for link in links]


def set_aside_repeats(connection: Connection, crawl_id: int, visits: list[Visit]) -> None:
    """Many an index answers every number past its end with its last page, and so would never end."""
    seen: Counter[str] = Counter()
    for visit in visits:
        if visit.outcome == Outcome.INDEX:
            listed = visit.frontier_row["stock_reply"]
            if seen[listed] or archives.count_stock_reply(connection, crawl_id, listed, 1):
                visit.set_aside(NotRead(Outcome.MISSING, "it lists the same documents as another page"))
                visit.frontier_row["stock_reply"], visit.found = None, []
            seen[listed] += 1


def _task_for(link: FoundLink, index: Task, depth: int, hints: dict[str, Any] | None = None) -> NewTask:
    return spellings.new_task(link, index.number or 0, depth, hints)._replace(number=index.number)


def _digest(links: list[FoundLink]) -> str:
    return "index:" + digest_of(" ".join(sorted(link.url for link in links)))
