"""An address for each entry of a feed: that of its page, or one of its own if it has no page to itself."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection

from webmine.crawling.links import spellings
from webmine.crawling.links.feeds import Entry
from webmine.crawling.workers.page_links import FoundLink
from webmine.store.frontier import queue
from webmine.store.frontier.link_crawls import FROM_FEED
from webmine.store.frontier.queue import NewTask

# Hints: it is the link of an entry; the day that the feed gives; an entry's own values, until it is stored.
ENTRY, PUBLISHED, GIVEN = "entry", "published", "given"
_OWNER = "entry_id"  # a hint: the entry that the address stands for, or "" if several share it


def entry_tasks(connection: Connection, crawl_id: int, feed_url: str, entries: list[Entry]) -> list[NewTask]:
    """An address stays with the entry that first had it, also after that has left the feed."""
    links = [FoundLink.to(entry.address or feed_url) for entry in entries]
    sharers = Counter(link.url for link in links)
    choices = [list(_addresses(entry, link.url)) for entry, link in zip(entries, links, strict=True)]
    rows = queue.look_up(connection, crawl_id, [url for urls in choices for url in urls], "url", "hints")
    owners = {row.url: row.hints[_OWNER] for row in rows if _OWNER in (row.hints or {})}
    tasks = []
    for entry, link, urls in zip(entries, links, choices, strict=True):
        if entry.address and sharers[link.url] > 1 and link.url not in owners:
            owners[link.url] = ""
            tasks.append(spellings.new_task(link, 0, hints={FROM_FEED: True, ENTRY: True, _OWNER: ""}))
        url = next(url for url in urls if owners.setdefault(url, entry.id) == entry.id)
        hints: dict[str, Any] = {FROM_FEED: True, _OWNER: entry.id}
        day = entry.published and entry.published.isoformat()
        if url == link.url:
            tasks.append(spellings.new_task(link, 0, hints=hints | {ENTRY: True, PUBLISHED: day}))
        elif entry.text:
            given = {"title": entry.title, "text": entry.text, "published": day}
            tasks.append(NewTask(url, hints=hints | {GIVEN: given}))
    return tasks


def _addresses(entry: Entry, key: str) -> Iterator[str]:
    if entry.address:
        yield key
    if entry.fragment:
        yield f"{key}#{entry.fragment}"
    yield f"{key}#entry-{entry.id}"
