"""The entries of an RSS or Atom feed. Each gets the address of its page, or else one of its own."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from email.utils import parsedate
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit
from xml.sax import SAXParseException

from sqlalchemy import Connection

from webmine.crawling.links import spellings
from webmine.crawling.workers.page_links import FoundLink
from webmine.outcomes import NotRead, Outcome
from webmine.pages.reading import decode
from webmine.pages.sources import failures_as_not_read
from webmine.store.frontier import queue
from webmine.store.frontier.link_crawls import FROM_FEED
from webmine.store.frontier.queue import NewTask
from webmine.store.prepared import storable
from webmine.urls import absolute_url

_FIRST_TAG = re.compile(r"<(?![?!])(?:\w+:)?(\w+)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_FEED_ADDRESS = re.compile(r"(?<![a-z])(?:feeds?|rss|atom|rdf|xml)(?![a-z])", re.I)
SNIFFED_BYTES = 4096
_LONGEST_FRAGMENT = 100
# Hints: it is the link of an entry; the day that the feed gives; an entry's own values, until it is stored.
ENTRY, PUBLISHED, GIVEN = "entry", "published", "given"
_OWNER = "entry_id"  # a hint: the entry that the address stands for, or "" if several share it


class FeedEntry(NamedTuple):
    id: str  # the same in every edition of the feed
    address: str | None
    fragment: str
    published: date | None
    title: str
    text: str


class Feed(NamedTuple):
    entries: list[FeedEntry]
    faults: list[str]  # why entries may be lacking


def root_tag(start: str) -> str:
    tag = _FIRST_TAG.search(_COMMENT.sub("", start))
    return tag[1].lower() if tag else ""


def is_feed(body: bytes, content_type: str) -> bool:
    root = root_tag(decode(body[:SNIFFED_BYTES], content_type))
    return root in ("rss", "feed", "rdf") or bool(re.match(r"application/(?:rss|atom)\+xml", content_type))


def may_be_feed_address(url: str) -> bool:
    return bool(_FEED_ADDRESS.search(urlsplit(url)._replace(scheme="", netloc="").geturl()))


def read_feed(body: bytes, url: str, content_type: str) -> Feed:
    """Return what can be read, even of a broken feed. Raises NotRead if that is nothing."""
    import feedparser  # only a worker that meets a feed pays for it

    with failures_as_not_read():
        parsed = feedparser.parse(
            BytesIO(body.lstrip()),
            response_headers={"content-location": url, "content-type": content_type},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
        read = [_read_entry(entry, body, url) for entry in parsed.entries]
    faults = []
    if isinstance(error := parsed.get("bozo_exception"), SAXParseException):
        faults.append(f"the feed is not well-formed XML (line {error.getLineNumber()}: {error.getMessage()})")
        if read and not read[-1].address:  # it may be cut off before its link
            read.pop()
    if empty := sum(not (entry.address or entry.text) for entry in read):
        faults.append(f"entries with neither link nor text: {empty:,}")
    by_id: dict[str, FeedEntry] = {}
    for entry in read:
        by_id.setdefault(entry.id, entry)
    entries = [entry for entry in by_id.values() if entry.address or entry.text]
    if not entries and (faults or not parsed.get("version")):
        raise NotRead(
            Outcome.UNREADABLE, "; ".join(faults) if parsed.get("version") else "not an RSS or Atom feed"
        )
    return Feed(entries, faults)


def _read_entry(entry: Any, body: bytes, url: str) -> FeedEntry:
    # Without a link, feedparser offers the entry's id, which it resolves even if it is only a number.
    has_link = any(link.get("rel") == "alternate" for link in entry.get("links", ()))
    is_written_out = entry.get("link", "").encode() in body
    files = [file.get("href", "") for file in entry.get("enclosures", ())]
    links = [entry.get("link", "") if has_link or is_written_out else "", *files]
    link = next((link for link in links if link and absolute_url(link, url)), "")
    title = _plain(entry.get("title_detail"))
    text = _plain(next(iter(entry.get("content", ())), None)) or _plain(entry.get("summary_detail")) or title
    # An id that only repeats the link does not tell apart the entries that share it.
    guid = entry.get("id") if entry.get("id") != link else None
    identity = repr((link, guid or (title or text, entry.get("published"))))
    return FeedEntry(
        hashlib.blake2b(identity.encode(errors="replace"), digest_size=6).hexdigest(),
        absolute_url(link, url) if link else None,
        quote(link.partition("#")[2].strip(), "%/=&:!?", errors="replace")[:_LONGEST_FRAGMENT],
        _day_of(dict(entry)),
        title,
        text,
    )


def _plain(detail: Any) -> str:
    from webmine.pages.markup.parsing import parse_html

    if not detail:
        return ""
    return storable(parse_html(detail.value).text_of(0) if "html" in detail.type else detail.value).strip()


def _day_of(entry: dict[str, Any]) -> date | None:
    """The day as written, which feedparser would move to UTC. It gives `dc:date` as `updated`."""
    from webmine.pages.metadata.published import parse_date

    for name in ("published", "created", "updated"):
        written = entry.get(name, "")[:100]
        if day := parse_date(written):
            return day
        if moment := entry.get(f"{name}_parsed"):
            return date(*(parsedate(written) or moment)[:3])
    return None


def entry_tasks(
    connection: Connection, crawl_id: int, feed_url: str, entries: list[FeedEntry]
) -> list[NewTask]:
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


def _addresses(entry: FeedEntry, key: str) -> Iterator[str]:
    if entry.address:
        yield key
    if entry.fragment:
        yield f"{key}#{entry.fragment}"
    yield f"{key}#entry-{entry.id}"
