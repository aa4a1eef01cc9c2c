"""What the addresses of a listing's pages have in common, and what an item's link has to spare."""

import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from webmine.urls import canonical_url

_PAGE_WORD = r"(?:page|pg|p|seite|pagina|index)"
_PAGER_IN_PATH = re.compile(rf"(?:(?:[/_-]{_PAGE_WORD})?[/_-]?\d+|/index)?(?:\.\w{{2,5}})?/?$", re.I)
_PAGER_IN_QUERY = re.compile(r"(?:[^=]*=\d*|\w*(?:cursor|after|token)=.*|)", re.I)
# These say where a link was clicked, which changes when the item moves.
_WHENCE = re.compile(r"(?:ref_?|from|src|source|pos|position|rank|index|page|sr|qid|back|return\w*)=.*", re.I)
_PLAIN = re.compile(r"https?://[a-z\d-]+(?:\.[a-z\d-]+)*(?::\d{4,5})?(?:/[\w-]+)*/?(?:\.\w+)?", re.A)


@lru_cache(maxsize=4096)
def stem_of(url: str) -> str:
    """The address without its page number.

    >>> stem_of("http://a.test/hats/page/2/"), stem_of("http://a.test/hats?colour=red&page=2")
    ('a.test/hats', 'a.test/hats?colour=red')
    """
    parts = urlsplit(url)
    query = "&".join(one for one in parts.query.split("&") if not _PAGER_IN_QUERY.fullmatch(one))
    return f"{parts.netloc}{_PAGER_IN_PATH.sub('', parts.path, count=1)}?{query}".removesuffix("?")


def families_of(url: str) -> list[str]:
    """Names for ever wider circles of pages, among which a listing's other pages are looked for."""
    stem = stem_of(url)
    path = stem.partition("?")[0]
    return [re.sub(r"\d+", "#", url), stem, f"{path.rpartition('/')[0] or path}/*"]


def in_page_order(url: str) -> tuple[str, list[int]]:
    return stem_of(url), [int(digits[:18]) for digits in re.findall(r"\d+", url)]


def name_of(url: str) -> str:
    """For a listing that begins at this address."""
    return unquote(stem_of(url).partition("?")[0].rpartition("/")[2])[:60] or "items"


def tidied(link: str) -> str:
    """As a crawl stores it. Most links need no change, and finding that out is slow."""
    return link if _PLAIN.fullmatch(link) and link.count("/") > 2 else canonical_url(link) or link


def without_whence(link: str) -> str:
    address, _, query = link.partition("?")
    kept = "&".join(one for one in query.split("&") if not _WHENCE.fullmatch(one))
    return f"{address}?{kept}".removesuffix("?")
