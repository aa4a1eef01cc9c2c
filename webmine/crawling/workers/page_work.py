"""What the worker processes do with a page. Nothing here imports Scrapy."""

from dataclasses import dataclass
from typing import Any

from webmine.crawling.workers.page_links import NO_LINKS, PageLinks, find_links
from webmine.library.prepare import prepare_page
from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document
from webmine.pages.sources import ReadingOptions, failures_as_not_read, read_source
from webmine.pages.stand_ins import is_bot_wall, is_soft_404
from webmine.store.prepared import PreparedPage
from webmine.text.density import measure_keyword
from webmine.text.tokens import tokenize


@dataclass(slots=True)
class Reading:
    page: PreparedPage
    problem: NotRead | None = None  # why the page is not to be kept; its links may still be of use
    is_script_shell: bool = False
    robots: frozenset[str] = frozenset()
    links: PageLinks = NO_LINKS
    segments: bytes | None = None
    records: bytes | None = None


def read_fetched(body: bytes, url: str, content_type: str, options: ReadingOptions) -> Reading:
    """Raises NotRead, and nothing else, when there is not even a document."""
    document, whole = read_source(body, url, content_type, options)
    with failures_as_not_read():
        page = prepare_page(document, url, body=body, content_type=content_type)
    reading = Reading(
        page,
        _problem(whole, document, page),
        document.is_script_shell,
        document.robots,
        find_links(document, url, body, content_type, options.link_context) if options.links else NO_LINKS,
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
