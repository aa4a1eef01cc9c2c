"""Find the documents that an index page lists, and the way to its next page. Nothing here fetches."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import parsel

from webmine.crawling.archives.forms import HtmlPage, Post, press
from webmine.crawling.workers.page_links import FoundLink
from webmine.pages.markup.selection import Selector
from webmine.pages.sources import failures_as_not_read
from webmine.urls import canonical_url, is_same_site

_CLICKABLE = ("a", "area", "link", "input", "button")
_PAGE_NUMBER = re.compile(r"(?:[-_/]*(?:page|index|p)?[-_/]*\d*(?:\.\w+)?/?)$")
_CONTROLS = "//a[@href] | //button | //input[re:test(@type, '^submit$', 'i')]"
_SAYS_NEXT = re.compile(
    r"\W*(?:(?:go to )?(?:the )?next(?: (?:page|results|\d+)\b.*)?|older(?: \w+)?|(?:load|show) more"
    r"|more results|weiter|nächste(?: seite)?|(?:page )?suivante?|(?:página )?siguiente"
    r"|próxim[ao](?: página)?|seguinte|successiv[ao]|avanti|volgende|nästa|następna|далее|следующая"
    r"|अगला|التالي|下一页|下一頁|次へ|다음)\W*",
    re.I,
)
_NAMED_NEXT = re.compile(r"(?<![a-z])next|Next(?![a-z])")
_CALL = re.compile(r"\b(?!void\b)\w+\(")
_ARROWS = (">", "›", "→", "▶", "❯", "»", ">>")  # where there are two, the double one leads to the last page
_WORDS_IN_A_PAGER = 6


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


def next_controls(tree: Any, page_number: int, stays: Callable[[Any], bool]) -> Iterator[Any]:
    """Yield the elements of a parsel page that may lead to the next page, the surest first."""
    yield from tree.css("a[rel~=next], link[rel~=next]")
    yield from tree.css(f"""a[href*="'Page$Next'"], a[href*="'Page${page_number + 1}'"]""")  # ASP.NET's grids
    controls = [(control, _labels(control)) for control in tree.xpath(_CONTROLS)]
    yield from (control for control, labels in controls if any(map(_SAYS_NEXT.fullmatch, labels)))
    # The signs below are weaker, so they count only for a link that stays with this list.
    controls = [(control, labels) for control, labels in controls if stays(control)]
    for control, labels in controls:
        names = control.xpath("@class | @id | parent::li/@class | parent::span/@class").getall()
        if len(labels[0].split()) <= 2 and any(map(_NAMED_NEXT.search, names)):
            yield control
    for control, labels in controls:
        if labels[0] == str(page_number + 1) and _is_in_pager(control, page_number):
            yield control
    numbered = re.compile(
        rf"(?:[?&](?:\w*page(?:d|no|_?num(?:ber)?)?|pg)=|/page/){page_number + 1}(?:[&/#]|$)", re.I
    )
    yield from (control for control, _ in controls if numbered.search(control.attrib.get("href", "")))
    for arrow in _ARROWS:
        pointing = [control for control, labels in controls if labels[0] == arrow]
        if len({control.attrib.get("href") for control in pointing}) == 1:  # not one in every row
            yield pointing[0]


def has_scripted_next(tree: Any) -> bool:
    """Whether the page has a "next" link that only a script of its own can follow."""
    links = tree.css("a[href^='javascript:'], a[onclick], button[onclick]")
    return any(
        says_next(link)
        and _CALL.search(f"{link.attrib.get('href', '')} {link.attrib.get('onclick', '')}")
        and "disabled" not in link.get().partition(">")[0]
        for link in links
    )


def says_next(control: Any) -> bool:
    labels = _labels(control)
    is_marked = "next" in control.attrib.get("rel", "").split()
    return is_marked or any(map(_SAYS_NEXT.fullmatch, labels))


def _labels(control: Any) -> list[str]:
    others = control.xpath("@value | @aria-label | @title | .//img/@alt").getall()
    return [control.xpath("normalize-space()").get()[:100], *(label.strip()[:100] for label in others)]


def _is_in_pager(control: Any, page_number: int) -> bool:
    """Whether the link stands in a row of little but numbers, right after the present page's."""
    for holder in control.xpath("ancestor::*[position() <= 2]"):
        words = " ".join(holder.xpath("descendant::text()[position() <= 200]").getall()).split()
        numbers = " ".join(word.strip("[]()|") for word in words if word.strip("[]()|").isdecimal())
        is_in_turn = f" {page_number} {page_number + 1} " in f" {numbers} "
        if is_in_turn and sum(map(str.isalpha, words)) <= _WORDS_IN_A_PAGER:
            return True
    return False
