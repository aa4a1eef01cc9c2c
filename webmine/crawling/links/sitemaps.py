"""Reading sitemaps in the forms that sitemaps.org allows: XML, an index, RSS, Atom or plain text."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from urllib.parse import urlsplit

from lxml import etree

from webmine.outcomes import NotRead, Outcome
from webmine.urls import absolute_url

MAX_SITEMAP_BYTES = 50 * 2**20  # the protocol's limit, after unpacking
_ENTRY_BY_ROOT = {"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "RDF": "item", "feed": "entry"}


def is_sitemap_address(url: str) -> bool:
    return bool(re.search(r"sitemap[^/]*\.(?:xml|txt|rss|atom)(?:\.gz)?$", urlsplit(url).path, re.I))


def read_sitemap(body: bytes, url: str) -> tuple[list[str], bool]:
    """Return the addresses that it lists, as written, and whether those are further sitemaps."""
    try:
        if body.startswith(b"\x1f\x8b"):
            body = gzip.GzipFile(fileobj=BytesIO(body)).read(MAX_SITEMAP_BYTES + 1)
        if len(body) > MAX_SITEMAP_BYTES:
            raise NotRead(Outcome.TOO_LARGE, "a sitemap over 50 MiB")
        body = body.removeprefix(codecs.BOM_UTF8).lstrip()
        is_xml = body.startswith((b"<", codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        listed, is_index = _read_xml(body) if is_xml else (_read_lines(body), False)
    except (ValueError, LookupError, OSError, EOFError, StopIteration, zlib.error, etree.XMLSyntaxError):
        raise NotRead(Outcome.UNREADABLE, "not a sitemap") from None
    return [address for written in listed if (address := absolute_url(written, url))], is_index


def _read_lines(body: bytes) -> list[str]:
    lines = re.findall(r"(?im)^[ \t]*(https?://.*)", body.decode(errors="replace").replace("\r", "\n"))
    if not lines:
        raise ValueError("no address")
    return lines


def _read_xml(body: bytes) -> tuple[list[str], bool]:
    events = etree.iterparse(BytesIO(body), ("start", "end"), recover=True, resolve_entities=False)
    root = _name_of(next(events)[1])
    entry, listed = _ENTRY_BY_ROOT[root], []
    for event, element in events:
        if event == "end" and _name_of(element) == entry and len(element):
            listed += list(_addresses_in(element))[:1]
            element.clear()
    return listed, root == "sitemapindex"


def _addresses_in(entry: etree._Element) -> Iterator[str]:
    for child in entry.iterchildren("{*}loc"):
        yield from filter(None, [child.text])
    for child in entry.iterchildren("{*}link"):
        if child.get("rel", "alternate") == "alternate":
            yield from filter(None, [child.get("href") or child.text])
    for child in entry.iterchildren("guid"):
        if child.get("isPermaLink") != "false" and (child.text or "").strip().startswith("http"):
            yield child.text


def _name_of(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]
