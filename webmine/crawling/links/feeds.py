"""Reading the entries of an RSS or Atom feed."""

import re
from datetime import date
from io import BytesIO
from typing import NamedTuple
from urllib.parse import urlsplit
from xml.sax import SAXParseException

from webmine.outcomes import NotRead, Outcome
from webmine.pages.reading import decode
from webmine.pages.sources import failures_as_not_read
from webmine.urls import absolute_url

_FIRST_TAG = re.compile(r"<(?![?!])(?:\w+:)?(\w+)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_FEED_ADDRESS = re.compile(r"(?<![a-z])(?:feeds?|rss|atom|rdf|xml)(?![a-z])", re.I)
_SNIFFED_BYTES = 4096


class Entry(NamedTuple):
    address: str
    published: date | None


class Feed(NamedTuple):
    entries: list[Entry]
    faults: list[str]  # why entries may be lacking


def is_feed(body: bytes, content_type: str) -> bool:
    tag = _FIRST_TAG.search(_COMMENT.sub("", decode(body[:_SNIFFED_BYTES], content_type)))
    root = tag[1].lower() if tag else ""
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
        entries = []
        for entry in parsed.entries:
            # Without a link, feedparser offers the entry's id, which it resolves even if it is only a number.
            has_link = any(link.get("rel") == "alternate" for link in entry.get("links", ()))
            is_written_out = entry.get("link", "").encode() in body
            files = [file.get("href", "") for file in entry.get("enclosures", ())]
            links = [entry.get("link", "") if has_link or is_written_out else "", *files]
            if address := next(filter(None, (link and absolute_url(link, url) for link in links)), None):
                moment = entry.get("published_parsed")
                entries.append(Entry(address, date(*moment[:3]) if moment else None))
    faults = []
    if isinstance(error := parsed.get("bozo_exception"), SAXParseException):
        faults.append(f"the feed is not well-formed XML (line {error.getLineNumber()}: {error.getMessage()})")
    if without_link := len(parsed.entries) - len(entries):
        faults.append(f"entries without a link: {without_link:,}")
    if not entries and (faults or not parsed.get("version")):
        raise NotRead(
            Outcome.UNREADABLE, "; ".join(faults) if parsed.get("version") else "not an RSS or Atom feed"
        )
    return Feed(entries, faults)
