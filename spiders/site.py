"""Every page of a site, or of several, nearest the start first; or the entries of a feed."""

import logging
from collections import Counter
from collections.abc import Iterator
from typing import Any

from scrapy import Request
from scrapy.http import Response
from sqlalchemy import Connection

from webmine.crawling.addresses import FROM_STORE, STAY_ON
from webmine.crawling.arguments import ExistingPath
from webmine.crawling.links import feeds, revisits, spellings
from webmine.crawling.links.feeds import FeedEntry
from webmine.crawling.links.following import FollowingArguments, FollowingSpider
from webmine.crawling.run import TASK
from webmine.crawling.visit import Visit
from webmine.crawling.workers.page_links import FoundLink
from webmine.crawling.workers.page_work import ReadingOptions
from webmine.errors import InputError
from webmine.features import tables
from webmine.files.address_lists import distinct, read_addresses
from webmine.outcomes import NotRead, Outcome
from webmine.store.frontier import queue
from webmine.store.frontier.link_crawls import FROM_FEED
from webmine.store.frontier.queue import NewTask, Task
from webmine.urls import keys_of, site_key, without_secrets

logger = logging.getLogger(__name__)
_FEED = "feed"  # a hint: the address has been a feed
# Hints: it is the link of an entry; the day that the feed gives; an entry's own values, until it is stored.
_ENTRY, _PUBLISHED, _GIVEN = "entry", "published", "given"
_OWNER = "entry_id"  # a hint: the entry that the address stands for, or "" if several share it
_LONGEST_SUMMARY = 2000  # characters


class SiteArguments(FollowingArguments):
    urls: ExistingPath | None = None

    def model_post_init(self, context: object) -> None:
        super().model_post_init(context)
        if not (self.url or self.urls):
            raise InputError("The argument url is missing: add -a url=ADDRESS, or -a urls=FILE.")


class SiteSpider(FollowingSpider[SiteArguments]):
    name = "site"
    arguments_class = SiteArguments
    usual_reading = ReadingOptions(links=True)

    def configure(self) -> None:
        super().configure()
        given = self.arguments
        listed, self.warnings = read_addresses(given.urls) if given.urls else ([], [])
        if listed and given.depth is None:
            logger.info(
                "Addresses listed: %d. To read these and follow no link, add -a depth=0.", len(listed)
            )
        self._typed_starts = distinct([*(given.url or []), *listed])
        self._starts, listed = self.run.keys.learn(self._typed_starts), list(map(self.run.keys.mask, listed))
        self._start_keys, self._listed_keys = set(keys_of(self._starts)), set(keys_of(listed))
        self._sites = set(map(site_key, self._starts))
        self.name_hosts(self._starts)

    def identity(self) -> list[Any]:
        return [keys_of(self._typed_starts), *super().identity()]

    async def seed(self) -> None:
        await self.start_from(self._starts, cost=0)

    def is_within_bounds(self, url: str) -> bool:
        return site_key(url) in self._sites

    def request_for(self, task: Task) -> Request:
        if task.hint(_GIVEN):
            return Request("about:entry", self._take_entry, meta={TASK: task, FROM_STORE: True})
        request = super().request_for(task)
        if task.hint(FROM_FEED) or (task.depth and self._listed_keys):
            self._sites.add(site_key(task.url))  # an earlier run may have come to this site
        if not self._may_lead_anywhere(task):
            request.meta[STAY_ON] = self.is_within_bounds
        return request

    def _may_lead_anywhere(self, task: Task) -> bool:
        """Lists and feeds often hold short links, and a feed is often served by another host."""
        is_feed = task.url in self._start_keys and feeds.may_be_feed_address(task.url)
        return is_feed or task.url in self._listed_keys or bool(task.hint(_ENTRY))

    def reads_sitemaps(self) -> bool:
        """A sitemap lists pages at any depth."""
        given = self.arguments
        return given.depth is None if given.sitemaps is None else given.sitemaps

    async def read_if_list(self, visit: Visit) -> None:
        task = visit.task
        may_be_feed = task.url in self._start_keys and not task.hint("sitemap")
        if may_be_feed and (task.hint(_FEED) or feeds.is_feed(visit.body, visit.content_type)):
            await self._read_feed(visit)
        else:
            await super().read_if_list(visit)

    async def _read_feed(self, visit: Visit) -> None:
        task, run = visit.task, self.run
        visit.frontier_row["hints"] = {**(task.hints or {}), _FEED: True}
        try:
            feed = await self.run.pool.run(feeds.read_feed, visit.body, visit.url, visit.content_type)
        except NotRead as reason:
            visit.set_aside(reason)
            faults = [reason.detail]
        else:
            wanted = [entry for entry in feed.entries if self.is_allowed(entry.address or task.url)]
            visit.found = await run.write(self._take_entries, task.url, wanted)
            faults = feed.faults
            visit.outcome = Outcome.FEED
            visit.detail = "; ".join([f"entries: {len(feed.entries):,}", *faults])
        self.warnings += [without_secrets(f"{task.url}: {fault}.") for fault in faults]

    def _take_entries(self, connection: Connection, feed_url: str, entries: list[FeedEntry]) -> list[NewTask]:
        """Each is an item too. Its words are kept for that unless a pipeline or profile may change them."""
        run = self.run
        tasks, urls = _entry_tasks(connection, run.crawl.id, feed_url, entries)
        with_words = not (run.code_mark or run.reading_options.profile)
        listed = [(url, entry) for url, entry in zip(urls, entries, strict=True) if not run.is_removed(url)]
        values = [(url, _item_values(entry, url, with_words)) for url, entry in listed]
        tables.save_feed_entries(connection, run.collection.name, feed_url, values)
        return tasks

    def _take_entry(self, response: Response) -> Iterator[Visit]:
        task = response.meta[TASK]
        yield Visit(task, task.url, **task.hint(_GIVEN))

    def before_saving(self, connection: Connection, visits: list[Visit]) -> None:
        super().before_saving(connection, visits)
        for visit in visits:
            if visit.task.hint(_GIVEN):  # only what the pipelines let through is kept
                visit.frontier_row["hints"] = {**(visit.task.hints or {}), _GIVEN: None}

    def process_visit(self, visit: Visit) -> None:
        task = visit.task
        if task.hint(_GIVEN):  # it has no links, and its fragment is part of its address
            revisits.note_change(visit)
            visit.spends_budget = visit.prepared is not None
            return
        if visit.reading and self._may_lead_anywhere(task):
            self._sites.add(site_key(visit.url))
        visit.published = visit.published or task.hint(_PUBLISHED)
        super().process_visit(visit)
        # A sitemap would bring the whole site to the reader of a feed.
        if task.url in self._start_keys and self.reads_sitemaps() and not _is_feed(visit):
            sitemaps = {sitemap.url: sitemap for sitemap in self.listed_sitemaps(task.url)}
            visit.found = [*(link for link in visit.found if link.url not in sitemaps), *sitemaps.values()]

    def follows_links_of(self, visit: Visit) -> bool:
        is_wanted = self.arguments.depth is not None or not visit.task.hint(FROM_FEED)
        return is_wanted and super().follows_links_of(visit)

    def task_for(self, link: FoundLink, visit: Visit, hints: dict[str, Any]) -> NewTask:
        return super().task_for(
            link, visit, hints | {FROM_FEED: True} if visit.task.hint(FROM_FEED) else hints
        )


def _is_feed(visit: Visit) -> bool:
    """Of a start that could not be read, only its address can tell."""
    hints = visit.frontier_row.get("hints") or visit.task.hints or {}
    is_unread = visit.outcome not in (Outcome.OK, Outcome.SITEMAP) and not visit.task.hint("sitemap")
    return _FEED in hints or (is_unread and feeds.may_be_feed_address(visit.task.url))


def _entry_tasks(
    connection: Connection, crawl_id: int, feed_url: str, entries: list[FeedEntry]
) -> tuple[list[NewTask], list[str]]:
    """Each entry gets the address of its page, or else one of its own. It keeps that in later editions."""
    links = [FoundLink.to(entry.address or feed_url) for entry in entries]
    sharers = Counter(link.url for link in links)
    choices = [list(_addresses(entry, link.url)) for entry, link in zip(entries, links, strict=True)]
    rows = queue.look_up(connection, crawl_id, [url for urls in choices for url in urls], "url", "hints")
    owners = {row.url: row.hints[_OWNER] for row in rows if _OWNER in (row.hints or {})}
    tasks, own_urls = [], []
    for entry, link, urls in zip(entries, links, choices, strict=True):
        if entry.address and sharers[link.url] > 1 and link.url not in owners:
            owners[link.url] = ""
            tasks.append(spellings.new_task(link, 0, hints={FROM_FEED: True, _ENTRY: True, _OWNER: ""}))
        url = next(url for url in urls if owners.setdefault(url, entry.id) == entry.id)
        own_urls.append(url)
        hints: dict[str, Any] = {FROM_FEED: True, _OWNER: entry.id}
        day = entry.published and entry.published.isoformat()
        if url == link.url:
            tasks.append(spellings.new_task(link, 0, hints=hints | {_ENTRY: True, _PUBLISHED: day}))
        elif entry.text:
            given = {"title": entry.title, "text": entry.text, "published": day}
            tasks.append(NewTask(url, hints=hints | {_GIVEN: given}))
    return tasks, own_urls


def _item_values(entry: FeedEntry, url: str, with_words: bool) -> dict[str, str]:
    values = {
        "id": entry.guid or url,
        "link": entry.address and f"{entry.address}#{entry.fragment}".removesuffix("#"),
        "title": with_words and entry.title,
        "published": entry.published and entry.published.isoformat(),
        "summary": with_words and entry.text != entry.title and entry.text[:_LONGEST_SUMMARY],
    }
    return {name: value for name, value in values.items() if isinstance(value, str) and value}


def _addresses(entry: FeedEntry, key: str) -> Iterator[str]:
    if entry.address:
        yield key
    if entry.fragment:
        yield f"{key}#{entry.fragment}"
    yield f"{key}#entry-{entry.id}"
