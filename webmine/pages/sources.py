"""The one way from a page's bytes to its document, for crawls, `import`, `extract` and `reread`."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from webmine.outcomes import NotRead, Outcome
from webmine.pages.document import Document, Keep
from webmine.pages.error_pages import is_bot_wall, is_soft_404
from webmine.pages.filter.profile import Profile
from webmine.pages.markup.selection import Selector
from webmine.pages.metadata.fields import Fields, pick_fields
from webmine.pages.reading import FileType, decode, kind_of, read_page
from webmine.text.markdown import to_markdown
from webmine.text.matching.density import count_words
from webmine.text.tokens import tokenize

PICKS_NO_TEXT = "picks no text"  # follows a selector in the detail of an outcome
# Raise this whenever the same bytes would give another text or other fields. Each page is stored with it,
# and what differs only by the reader is never told as a change.
READER = 3
_IGNORED = re.compile("[\x00\ud800-\udfff]")  # the store leaves these out
_COMPARED_TITLE_CHARACTERS = 200  # the store cuts long titles


@dataclass(frozen=True)
class ReadingOptions:
    selector: Selector | None = None
    judgments: bool | None = False  # None: a judgment if it opens like one
    links: bool = False
    link_context: bool = False
    profile: Profile | None = None
    keep: Keep = "main"
    fields: Fields = ()

    def as_json(self) -> dict[str, Any]:
        """The options that are set."""
        return {name: value for name, value in asdict(self).items() if value != getattr(ReadingOptions, name)}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        values = dict(values)
        if selector := values.get("selector"):
            values["selector"] = Selector(*selector)
        values["fields"] = tuple((name, Selector(*selector)) for name, selector in values.get("fields", ()))
        if profile := values.get("profile"):
            values["profile"] = Profile(
                **profile | {track: tuple(profile[track]) for track in ("like", "unlike")}
            )
        return cls(**values)


def login_wall(status: int = 200) -> NotRead:
    return NotRead(
        Outcome.LOGIN_WALL, "it only asks to sign in" + (f", with HTTP {status}" * (status != 200))
    )


def read_source(
    body: bytes,
    url: str,
    content_type: str,
    options: ReadingOptions,
    *,
    markdown: bool = False,
    must_match: bool = True,
) -> Document:
    """Read a fetched, saved or stored file as the options say. Raises NotRead, and nothing else.

    Without `must_match`, a page of which the selector picks nothing is returned, for its links and frames.
    """
    with failures_as_not_read():
        whole = _read(body, url, content_type, options)
        unmatched = None
        if (selector := options.selector) and not whole.text:
            unmatched = NotRead(Outcome.NO_TEXT, f"{selector.kind} {selector.expression} {PICKS_NO_TEXT}")
            if must_match and not (whole.is_script_shell or whole.is_login_wall):
                raise unmatched
        if options.fields and kind_of(body, content_type) is FileType.HTML:
            whole.fields |= pick_fields(decode(body, content_type), options.fields)
        document = _filtered(whole, body, url, content_type, options)
        document.markdown = to_markdown(document.blocks, url) if markdown else None
        document.reading = {"reader": READER, "options": options.as_json(), "checksums": checksums(document)}
        document.problem = _stand_in(whole) or _emptiness(document, whole, unmatched)
        return document


@contextmanager
def failures_as_not_read() -> Iterator[None]:
    """Turn any error into the outcome `unreadable`, so that one bad page ends nothing else."""
    try:
        yield
    except NotRead:
        raise
    except Exception as error:
        raise NotRead(Outcome.UNREADABLE, f"{type(error).__name__}: {error}"[:200]) from None


def _stand_in(document: Document) -> NotRead | None:
    if document.is_login_wall:
        return login_wall()
    if is_bot_wall(document):
        return NotRead(Outcome.BOT_WALL, "the site answered with a bot check")
    if document.is_consent_wall:
        return NotRead(Outcome.CONSENT_WALL, "it only asks for consent to cookies")
    return (
        NotRead(Outcome.SOFT_404, "the page says that it does not exist") if is_soft_404(document) else None
    )


def _emptiness(document: Document, unfiltered: Document, unmatched: NotRead | None) -> NotRead | None:
    if any(count_words(tokenize(text)) for text in (document.text[:100], document.text)):
        return None
    return (
        NotRead(Outcome.BLOCKED)
        if document.text != unfiltered.text
        else unmatched or NotRead(Outcome.NO_TEXT)
    )


def _read(body: bytes, url: str, content_type: str, options: ReadingOptions) -> Document:
    if options.judgments is False:
        return _read_text(body, url, content_type, options)
    from webmine.pages.judgments import judgment  # its patterns take a tenth of a second to compile

    if options.judgments:
        options = replace(options, selector=judgment.text_selector(body) or options.selector)
    document = _read_text(body, url, content_type, options)
    is_wanted = options.judgments and document.text and not (document.is_login_wall or is_soft_404(document))
    if is_wanted or judgment.opens_as_judgment(document.text):
        document.fields.pop("author", None)  # whoever typed the file; the judges are in `bench`
        return judgment.read_judgment(document)
    return document


def _read_text(body: bytes, url: str, content_type: str, options: ReadingOptions) -> Document:
    if options.selector and kind_of(body, content_type) is FileType.HTML:
        from webmine.pages.html import read_selection

        return read_selection(decode(body, content_type), url, options.selector)
    return read_page(body, url, content_type, keep=options.keep)


def _filtered(
    document: Document, body: bytes, url: str, content_type: str, options: ReadingOptions
) -> Document:
    if options.profile is None:
        return document
    from webmine.pages.filter.documents import filter_html_document, filter_text_document

    if options.judgments or kind_of(body, content_type) is not FileType.HTML:
        return filter_text_document(document, options.profile)
    html, is_selection = decode(body, content_type), options.selector is not None or options.keep == "all"
    filtered = filter_html_document(document, html, url, options.profile, is_selection=is_selection)
    return replace(filtered, listed=[])  # which no profile filters


def checksums(page: Any) -> dict[str, Any]:
    """Checksums of a document or a stored page. A value whose checksum differs later was set by the user."""
    return {
        "title": _checksum(_plain(page.title)[:_COMPARED_TITLE_CHARACTERS]),
        "published": _checksum(page.published),
        "text": _checksum(page.text),
        "fields": {name: _checksum(value) for name, value in page.fields.items()},
    }


def text_is_as_read(text: str, reading: dict[str, Any]) -> bool:
    """False for a stored text that has taken the place of what its source gave."""
    return reading.get("checksums", {}).get("text") in (None, _checksum(text))


def _checksum(value: Any) -> str:
    text = _plain(value) if isinstance(value, str) else json.dumps(value, default=str).replace("\\u0000", "")
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def _plain(text: str) -> str:
    return " ".join(_IGNORED.sub("", text).split())
