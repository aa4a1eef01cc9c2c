"""Reading sitemaps as sitemaps.org allows them (XML, an index, RSS, Atom or plain text), and llms.txt."""

import gzip
import html
import re
import zlib
from io import BytesIO
from typing import NamedTuple
from urllib.parse import urlsplit

from lxml import etree

from webmine.crawling.links.feeds import SNIFFED_BYTES, root_tag
from webmine.engines.opensearch import link_of
from webmine.outcomes import NotRead, Outcome
from webmine.pages.reading import decode
from webmine.urls import absolute_url

MAX_SITEMAP_BYTES = 50 * 2**20  # the protocol's limit, after unpacking
_ENTRY_BY_ROOT = {"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "RDF": "item", "feed": "entry"}
# After any error, such as a bare "&", libxml2 drops every later "&amp;". So it is shown no "&" at all.
_AMPERSAND = "\ue026"
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_ADDRESS_LINE = re.compile(r"(?im)^[ \t]*(https?://.*)")
_MARKDOWN_LINK = re.compile(r"(?<!!)\[(?:[^][\n]|\[[^][\n]*\])*\]\( *<?((?:[^\s()<>]|\([^\s()]*\))+)")
_LLMS_INTRODUCTION, _LLMS_ENTRY = 5000, 600  # characters; a file with more is a text, not a list
_CUT_OFF = "the sitemap is cut off, so pages may be lacking"


class Sitemap(NamedTuple):
    addresses: list[str]  # as written
    is_index: bool = False  # the addresses are those of further sitemaps
    fault: str = ""  # why some may be lacking


def is_sitemap_address(url: str) -> bool:
    return bool(re.search(r"sitemap[^/]*\.(?:xml|txt|rss|atom)(?:\.gz)?$", urlsplit(url).path, re.I))


def is_sitemap(body: bytes, *, as_text: bool) -> bool:
    """Tell by how it starts. With `as_text`, a file of nothing but addresses counts too."""
    try:
        start = decode(_unpacked(body, SNIFFED_BYTES)[0][:SNIFFED_BYTES])
    except (OSError, zlib.error):
        return False
    if root_tag(start) in ("urlset", "sitemapindex"):
        return True
    words = start.split()
    whole = words[:-1] or words
    return as_text and bool(whole) and all(map(_ADDRESS_LINE.match, whole))


def is_llms_index(body: bytes, url: str) -> bool:
    """Some sites put all their text into llms.txt, and some answer any address with HTML."""
    if not urlsplit(url).path.lower().endswith("/llms.txt") or (text := decode(body).lstrip()).startswith(
        "<"
    ):
        return False
    links = len(_MARKDOWN_LINK.findall(text))
    return links > 0 and len(text) < _LLMS_INTRODUCTION + links * _LLMS_ENTRY


def read_sitemap(body: bytes, url: str) -> Sitemap:
    """Return what can be read, even of a broken sitemap. Raises NotRead if it is none."""
    try:
        body, is_cut = _unpacked(body, MAX_SITEMAP_BYTES)
        if len(body) > MAX_SITEMAP_BYTES:
            raise NotRead(Outcome.TOO_LARGE, "a sitemap over 50 MiB")
        text = decode(body).lstrip()
        if is_llms_index(body, url):
            read = Sitemap(_MARKDOWN_LINK.findall(text) + _ADDRESS_LINE.findall(text))
        else:
            read = _read_xml(text) if text.startswith("<") else _read_lines(text, is_cut)
    except (ValueError, LookupError, OSError, StopIteration, zlib.error, etree.XMLSyntaxError):
        raise NotRead(Outcome.UNREADABLE, "not a sitemap") from None
    return read._replace(addresses=[found for each in read.addresses if (found := absolute_url(each, url))])


def _unpacked(body: bytes, most: int) -> tuple[bytes, bool]:
    """Return the bytes, up to a little past `most`, and whether their packing is cut off."""
    if not body.startswith(b"\x1f\x8b"):
        return body, False
    file, unpacked = gzip.GzipFile(fileobj=BytesIO(body)), bytearray()
    try:
        while len(unpacked) <= most and (part := file.read1(2**16)):
            unpacked += part
    except EOFError:
        return bytes(unpacked), True
    return bytes(unpacked), False


def _read_lines(text: str, is_cut: bool) -> Sitemap:
    text = text.replace("\r", "\n")
    lines = _ADDRESS_LINE.findall(text.rpartition("\n")[0] if is_cut else text)
    if not lines:
        raise ValueError("no address")
    return Sitemap(lines, fault=_CUT_OFF if is_cut else "")


def _read_xml(text: str) -> Sitemap:
    whole_tags = text[: text.rfind(">") + 1]  # half an address is worse than none
    source = BytesIO(whole_tags.replace("&", _AMPERSAND).encode())
    events = etree.iterparse(source, ("start", "end"), recover=True, resolve_entities=False, encoding="utf-8")
    root = _name_of(next(events)[1])
    entry, listed, unfinished = _ENTRY_BY_ROOT[root], [], None
    for event, element in events:
        if _name_of(element) == entry:
            unfinished = element if event == "start" else None
            if event == "end" and len(element):
                listed.append(link_of(element))
                element.clear()
    if unfinished is not None:
        listed.append(link_of(unfinished))
    fault = ""
    if errors := events.error_log.filter_from_fatals():
        has_end = re.search(rf"</(?:\w+:)?{root}\s*>", text)
        fault = f"the sitemap is not well-formed XML (line {errors[0].line})" if has_end else _CUT_OFF
    return Sitemap([_unescaped(each) for each in listed if each], root == "sitemapindex", fault)


def _unescaped(written: str) -> str:
    return _REFERENCE.sub(lambda found: html.unescape(found[0]), written.replace(_AMPERSAND, "&"))


def _name_of(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]
