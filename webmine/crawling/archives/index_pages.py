"""Find the documents that an index page lists, and the way to its next page. Nothing here fetches."""

import re
from collections.abc import Iterator
from functools import partial
from html import escape
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import parsel

from webmine.crawling.archives.forms import HtmlPage, Post, press
from webmine.crawling.archives.pagers import has_scripted_next, next_controls, says_next
from webmine.crawling.workers.page_links import FoundLink
from webmine.pages.markup.selection import Selector
from webmine.pages.sources import failures_as_not_read
from webmine.urls import canonical_url, is_same_site

_CLICKABLE = ("a", "area", "link", "input", "button")
_PAGE_NUMBER = re.compile(r"(?:[-_/]*(?:page|index|p)?[-_/]*\d*(?:\.\w+)?/?)$")


class IndexPage(NamedTuple):
    documents: list[FoundLink]
    next_page: FoundLink | Post | None
    left_out: int  # links that are scripts, or are marked nofollow


def read_index(
    body: bytes, url: str, content_type: str, follow: Selector, next_page: Selector | None, page_number: int
) -> IndexPage:
    """`page_number` counts the pages of one index from 1. Raises NotRead, and nothing else."""
    with failures_as_not_read():
        page = HtmlPage(body, url, content_type)
        documents: dict[str, FoundLink] = {}
        left_out = 0
        for link in _links_in(follow.pick(page.tree)):
            href = link.attrib.get("href", "").strip()
            address, is_script = page.resolve(href), href.lower().startswith("javascript:")
            if not (address or is_script) or says_next(link) or "'Page$" in href:
                continue
            if not address or "nofollow" in link.attrib.get("rel", "").lower():
                left_out += 1
            elif (found := FoundLink.to(address)).url != canonical_url(url):
                documents.setdefault(found.url, found)
        if next_page:
            controls = _links_in(next_page.pick(page.tree))
        else:
            controls = next_controls(page.tree, page_number, partial(_stays_with_list, page))
        for target in filter(None, (_target(page, control) for control in controls)):
            if isinstance(target, Post) or target.url not in documents:
                return IndexPage(list(documents.values()), target, left_out)
            # Either `follow` picks the pager too, or "next" is the first chapter of a table of contents.
            others = [link for key, link in documents.items() if _shape(key) != _shape(target.url)]
            if others and (next_page or _list_of(target.url) == _list_of(url)):
                return IndexPage(others, target, left_out)
        return IndexPage(list(documents.values()), None, left_out + has_scripted_next(page.tree))


def _links_in(matches: list[Any]) -> Iterator[Any]:
    """A selector may pick links, their addresses, or the elements that hold them."""
    for match in matches:
        if not hasattr(match.root, "tag"):
            yield from parsel.Selector(f'<a href="{escape(match.get())}"></a>').css("a")
        elif match.root.tag in _CLICKABLE:
            yield match
        else:
            yield from match.xpath(".//a[@href]") or match.xpath("ancestor::a[@href]")


def _target(page: HtmlPage, control: Any) -> FoundLink | Post | None:
    if "disabled" in control.attrib:
        return None
    if post := press(page, control):
        return post if is_same_site(post.url, page.url) else None
    address = page.resolve(control.attrib.get("href", ""))
    is_elsewhere = address and canonical_url(address) != canonical_url(page.url)
    return FoundLink.to(address) if address and is_elsewhere and is_same_site(address, page.url) else None


def _stays_with_list(page: HtmlPage, control: Any) -> bool:
    address = page.resolve(control.attrib.get("href", ""))
    return address is None or _list_of(address) == _list_of(page.url)


def _shape(url: str) -> str:
    return re.sub(r"\d+", "0", url)


def _list_of(url: str) -> str:
    """The path without a page's number, which is equal for the pages of one list."""
    return _PAGE_NUMBER.sub("", urlsplit(url).path[-200:], count=1)
