"""Reading the entries of an RSS or Atom feed. A worker does this, so nothing here imports Scrapy."""

import hashlib
import re
from datetime import date
from email.utils import parsedate
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit
from xml.sax import SAXParseException

from webmine.outcomes import NotRead, Outcome
from webmine.pages.reading import decode
from webmine.pages.sources import failures_as_not_read
from webmine.store.prepared import storable
from webmine.urls import absolute_url

_FIRST_TAG = re.compile(r"<(?![?!])(?:\w+:)?(\w+)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_FEED_ADDRESS = re.compile(r"(?<![a-z])(?:feeds?|rss|atom|rdf|xml)(?![a-z])", re.I)
SNIFFED_BYTES = 4096
_LONGEST_FRAGMENT = 100


class FeedEntry(NamedTuple):
    id: str  # the same in every edition of the feed
    address: str | None
    fragment: str
    published: date | None
    title: str
    text: str
    guid: str = ""  # the feed's own name for it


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
        storable(entry.get("id") or ""),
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
