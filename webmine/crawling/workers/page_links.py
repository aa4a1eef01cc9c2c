"""The links of a page that a crawl may follow."""

from typing import NamedTuple, Self

from w3lib.encoding import html_to_unicode

from webmine.pages.document import Document
from webmine.urls import absolute_url, canonical_url

MAX_LINKS = 10_000
_NEARBY_CHARACTERS = 100


class FoundLink(NamedTuple):
    url: str  # the key for duplicates
    address: str  # as the page wrote it
    anchor: str = ""
    nearby: str = ""

    @classmethod
    def to(cls, address: str, anchor: str = "", nearby: str = "") -> Self:
        return cls(canonical_url(address) or address, address, anchor, nearby)


class PageLinks(NamedTuple):
    followed: tuple[FoundLink, ...] = ()
    left_out: int = 0  # distinct addresses past MAX_LINKS
    canonical: FoundLink | None = None


NO_LINKS = PageLinks()


def find_links(document: Document, url: str, body: bytes, content_type: str, with_context: bool) -> PageLinks:
    """Return each distinct address once. `with_context` adds the words of each link, and those around it."""
    base = document.base_url or url
    links = [link for link in document.links if not link.nofollow]
    hrefs = {link.href for link in links} | {document.canonical_url or ""}
    encoding = "utf-8" if all(map(str.isascii, hrefs)) else _query_encoding(body, content_type)
    addresses = {href: absolute_url(href, base, encoding) for href in hrefs}
    nearby = _nearby_texts(document) if with_context else {}
    found: dict[str, FoundLink] = {}
    left_out = set()
    for link in links:
        if not (address := addresses[link.href]):
            continue
        if address not in found and len(found) == MAX_LINKS:
            left_out.add(address)
        elif address not in found or (with_context and not found[address].anchor):
            anchor = (link.text or link.title)[: 2 * _NEARBY_CHARACTERS] if with_context else ""
            found[address] = FoundLink.to(address, anchor, nearby.get(link.href, ""))
    canonical = document.canonical_url and addresses[document.canonical_url]
    return PageLinks(tuple(found.values()), len(left_out), FoundLink.to(canonical) if canonical else None)


def _query_encoding(body: bytes, content_type: str) -> str:
    """Browsers send a query in the encoding of its page, unless that is UTF-16 or UTF-32."""
    encoding = html_to_unicode(content_type, body)[0]
    return "utf-8" if encoding.startswith("utf") else encoding


def _nearby_texts(document: Document) -> dict[str, str]:
    """The words on the same line on either side of each link."""
    nearby: dict[str, str] = {}
    for segment in document.segments:
        position = 0
        for link in segment.links:
            start = segment.text.find(link.text, position, position + 5000) if link.text else -1
            if start >= 0:
                position = start + len(link.text)
                before = segment.text[max(start - _NEARBY_CHARACTERS, 0) : start].rpartition("\n")[2]
                after = segment.text[position : position + _NEARBY_CHARACTERS].partition("\n")[0]
                nearby.setdefault(link.href, f"{before} {after}".strip())
    return nearby
