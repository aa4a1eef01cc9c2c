"""What the worker processes do with a page. Nothing here imports Scrapy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from webmine.crawling.workers.page_links import NO_LINKS, PageLinks, find_links
from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document
from webmine.pages.framing import Frame, fill_frames
from webmine.pages.reading import read_plain_text
from webmine.pages.sources import ReadingOptions, failures_as_not_read, read_source
from webmine.store import packing
from webmine.store.prepared import PreparedPage, prepare_page


@dataclass(slots=True)
class Reading:
    page: PreparedPage
    problem: NotRead | None = None  # why the page is not to be kept; its links may still be of use
    is_script_shell: bool = False
    robots: frozenset[str] = frozenset()
    links: PageLinks = NO_LINKS
    parts: tuple[bytes | None, bytes | None] | None = None  # its segments and records, packed
    frames: Sequence[str] = ()  # the addresses of the frames that hold its content


def read_fetched(
    body: bytes, url: str, content_type: str, options: ReadingOptions, with_parts: bool = False
) -> Reading:
    """Raises NotRead, and nothing else, when there is not even a document."""
    document = read_source(body, url, content_type, options, must_match=False)
    with failures_as_not_read():
        page = prepare_page(document, url, body=body, content_type=content_type)
    parts = (page.segments, page.records) if with_parts else None
    page.segments = page.records = None  # they are the segmentation pipeline's to give
    return Reading(
        page,
        document.problem,
        document.is_script_shell,
        document.robots,
        find_links(document, url, body, content_type, options.link_context) if options.links else NO_LINKS,
        parts,
        document.frames,
    )


def with_frames(page: Frame, frames: dict[str, Frame]) -> Frame:
    with failures_as_not_read():
        return fill_frames(page, frames)


def read_given_text(text: str, url: str, options: ReadingOptions) -> Reading:
    """A text that a spider has already taken out of its page. Only a profile changes it."""
    with failures_as_not_read():
        document = whole = replace(read_plain_text(text), text=text)
        if options.profile:
            from webmine.pages.filter.documents import filter_text_document

            document = filter_text_document(whole, options.profile)
        page = prepare_page(document, url)
    empty = NotRead(Outcome.NO_TEXT if document.text == text else Outcome.BLOCKED)
    return Reading(page, None if page.word_count else empty)


def prepare_again(page: PreparedPage | None, url: str, edited: Document) -> PreparedPage:
    """The page with another title, other fields or other spacing. It keeps all that its source gave."""
    with failures_as_not_read():
        new = prepare_page(edited, url)
    if page:
        new.label, new.source, new.outline = page.label, page.source, page.outline
        new.segments, new.records, new.removed = page.segments, page.records, page.removed
        new.reader = page.reader
    return new


def pack_paragraphs(text: str) -> bytes | None:
    return packing.pack(read_plain_text(text).segments)
