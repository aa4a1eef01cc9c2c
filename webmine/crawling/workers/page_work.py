"""What the worker processes do with a page. Nothing here imports Scrapy."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from webmine.library.prepare import prepare_page
from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document
from webmine.pages.sources import ReadingOptions, failures_as_not_read, read_source
from webmine.pages.stand_ins import is_bot_wall, is_soft_404
from webmine.store.prepared import PreparedPage
from webmine.text.density import measure_keyword
from webmine.text.tokens import tokenize
from webmine.urls import canonical_url

MAX_LINKS = 10_000
_NEARBY_CHARACTERS = 100


class FoundLink(NamedTuple):
    url: str
    anchor: str = ""
    nearby: str = ""


@dataclass(slots=True)
class Reading:
    page: PreparedPage
    problem: NotRead | None = None  # why the page is not to be kept; its links may still be of use
    is_script_shell: bool = False
    robots: frozenset[str] = frozenset()
    canonical_url: str | None = None
    links: list[FoundLink] = field(default_factory=list)
    segments: bytes | None = None
    records: bytes | None = None


def read_fetched(body: bytes, url: str, content_type: str, options: ReadingOptions) -> Reading:
    """Raises NotRead, and nothing else, when there is not even a document."""
    document, whole = read_source(body, url, content_type, options)
    with failures_as_not_read():
        page = prepare_page(document, url, body=body, content_type=content_type)
    base = document.base_url or url
    reading = Reading(
        page,
        _problem(whole, document, page),
        document.is_script_shell,
        document.robots,
        canonical_url(document.canonical_url, base) if document.canonical_url else None,
        _links(document, base, options.link_context) if options.links else [],
        page.segments,
        page.records,
    )
    page.segments = page.records = None  # the segmentation pipeline decides whether they are kept
    return reading


def measure_for(keywords: list[str], text: str) -> list[dict[str, Any]]:
    from webmine.text.subjectivity import subjectivity

    tokens, opinion = tokenize(text), subjectivity(text)
    return [{**measure_keyword(keyword, tokens)._asdict(), "subjectivity": opinion} for keyword in keywords]


def _problem(whole: Document, filtered: Document, page: PreparedPage) -> NotRead | None:
    if is_bot_wall(whole):
        return NotRead(Outcome.BOT_WALL, "the site answered with a bot check")
    if is_soft_404(whole):
        return NotRead(Outcome.SOFT_404, "the page says that it does not exist")
    if not page.word_count and filtered.text != whole.text:
        return NotRead(Outcome.BLOCKED)
    return None if page.word_count else NotRead(Outcome.NO_TEXT)


def _links(document: Document, base: str, with_context: bool) -> list[FoundLink]:
    followed = [link for link in document.links if not link.nofollow][:MAX_LINKS]
    urls = {href: canonical_url(href, base) for href in {link.href for link in followed}}
    nearby = _nearby_texts(document) if with_context else {}
    found: dict[str, FoundLink] = {}
    for link in followed:
        url = urls[link.href]
        if url and (url not in found or not found[url].anchor):
            anchor = (link.text or link.title) if with_context else ""
            found[url] = FoundLink(url, anchor[: 2 * _NEARBY_CHARACTERS], nearby.get(link.href, ""))
    return list(found.values())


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
