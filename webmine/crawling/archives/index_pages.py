"""Find the documents that an index page lists, and the way to its next page. Nothing here fetches."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from webmine.crawling.archives.forms import HtmlPage, Post, press
from webmine.crawling.workers.page_links import FoundLink
from webmine.pages.markup.selection import Selector
from webmine.pages.sources import failures_as_not_read
from webmine.urls import canonical_url, is_same_site

_CONTROLS = "//a[@href] | //button | //input[re:test(@type, '^submit$', 'i')]"
_SAYS_NEXT = re.compile(
    r"\W*(?:(?:go to )?(?:the )?next(?: (?:page|results|\d+)\b.*)?|older(?: \w+)?|(?:load|show) more"
    r"|more results|weiter|nächste(?: seite)?|(?:page )?suivante?|(?:página )?siguiente"
    r"|próxim[ao](?: página)?|seguinte|successiv[ao]|avanti"
    r"|volgende|nästa|następna|далее|следующая|अगला|التالي|下一页|下一頁|次へ|다음)\W*",
    re.I,
)
_NAMED_NEXT = re.compile(r"(?<![a-z])next|Next(?![a-z])")
_ARROWS = (">", "›", "→", "▶", "❯", "»", ">>")  # where there are two, the double one leads to the last page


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
        links = list(_links_in(follow.pick(page.tree)))
        picked = {link.root if _is_element(link) else _href(link) for link in links}
        controls = (
            _links_in(next_page.pick(page.tree)) if next_page else _next_controls(page, page_number, picked)
        )
        following = next(filter(None, (_target(page, control) for control in controls)), None)
        not_documents = {canonical_url(url), following.url if isinstance(following, FoundLink) else None}
        documents: dict[str, FoundLink] = {}
        left_out = 0
        for link in links:
            address = page.resolve(href := _href(link))
            if address and "nofollow" not in (
                link.attrib.get("rel", "").lower() if _is_element(link) else ""
            ):
                found = FoundLink.to(address)
                if found.url not in not_documents:
                    documents.setdefault(found.url, found)
            elif address or (href.lower().startswith("javascript:") and not _leads_to(page, link, following)):
                left_out += 1
        return IndexPage(list(documents.values()), following, left_out)


def _links_in(matches: list[Any]) -> Iterator[Any]:
    """A selector may pick links, their addresses, or the elements that hold them."""
    for match in matches:
        is_holder = _is_element(match) and match.root.tag not in (
            "a",
            "area",
            "link",
            "input",
            "button",
        )
        yield from match.xpath(".//a[@href]") or match.xpath("ancestor::a[@href]") if is_holder else [match]


def _is_element(match: Any) -> bool:
    return not isinstance(match.root, str | float | bool)


def _leads_to(page: HtmlPage, link: Any, following: FoundLink | Post | None) -> bool:
    return following is not None and _target(page, link) == following


def _href(link: Any) -> str:
    return str(link.attrib.get("href", "") if _is_element(link) else link.get()).strip()


def _target(page: HtmlPage, control: Any) -> FoundLink | Post | None:
    if _is_element(control) and "disabled" in control.attrib:
        return None
    if _is_element(control) and (post := press(page, control)):
        return post if is_same_site(post.url, page.url) else None
    address = page.resolve(_href(control))
    is_elsewhere = address and canonical_url(address) != canonical_url(page.url)
    return FoundLink.to(address) if address and is_elsewhere and is_same_site(address, page.url) else None


def _next_controls(page: HtmlPage, page_number: int, picked: set[Any]) -> Iterator[Any]:
    """Yield what may lead to the next page, the surest first. `picked` has the documents' links."""
    yield from page.tree.css("a[rel~=next], link[rel~=next]")
    controls = [(control, _labels(control)) for control in page.tree.xpath(_CONTROLS)]
    yield from (control for control, labels in controls if any(map(_SAYS_NEXT.fullmatch, labels)))
    controls = [each for each in controls if each[0].root not in picked and _href(each[0]) not in picked]
    for control, labels in controls:
        names = control.xpath("@class | @id | parent::li/@class | parent::span/@class").getall()
        is_wordless = not any(map(str.isalpha, labels[0]))
        if "Page$Next" in _href(control) or (
            any(map(_NAMED_NEXT.search, names)) and (is_wordless or len(labels[0].split()) <= 2)
        ):
            yield control
    wanted = str(page_number + 1)
    for control, labels in controls:
        if f"'Page${wanted}'" in _href(control) or (
            labels[0] == wanted and _is_in_pager(control, page_number)
        ):
            yield control
    for arrow in _ARROWS:
        pointing = [control for control, labels in controls if labels[0] == arrow]
        if len(set(map(_href, pointing))) == 1:  # an arrow in every row leads to that row's document
            yield pointing[0]


def _labels(control: Any) -> list[str]:
    others = control.xpath("@value | @aria-label | @title | .//img/@alt").getall()
    return [control.xpath("normalize-space()").get()[:100], *(label.strip()[:100] for label in others)]


def _is_in_pager(control: Any, page_number: int) -> bool:
    """Whether the link stands in a row of little but numbers, right after the present page's."""
    for holder in reversed(control.xpath("ancestor::*[position() <= 2]")):
        words = " ".join(holder.xpath("descendant::text()[position() <= 200]").getall()).split()
        numbers = [word.strip("[]()|") for word in words if word.strip("[]()|").isdecimal()]
        is_pager = f" {page_number} {page_number + 1} " in f" {' '.join(numbers)} "
        if is_pager and sum(word.isalpha() for word in words) <= 6:
            return True
    return False
