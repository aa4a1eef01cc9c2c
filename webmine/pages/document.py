"""What reading a page gives."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal, Self

from webmine.outcomes import NotRead
from webmine.text.blocks import Block, to_text
from webmine.text.outline import Landmark, blocks_of, outline_of

Keep = Literal["main", "all"]  # the main text of a page, or all its visible text


@dataclass(slots=True)
class Link:
    href: str  # as written: join it to Document.base_url
    text: str = ""
    title: str = ""
    nofollow: bool = False


@dataclass(slots=True)
class Image:
    alt: str = ""
    title: str = ""
    file_name: str = ""


@dataclass(slots=True)
class Segment:
    """A part of a page that a person would mark as one unit."""

    text: str
    is_content: bool = True
    path: str = ""  # its place in the DOM, as a CSS selector
    links: list[Link] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)


@dataclass(slots=True)
class Record:
    """One entry of a listing. The records of one region share their column names."""

    text: str
    region: int = 0
    fields: dict[str, str] = field(default_factory=dict)
    layout: str = ""  # where the listing's other pages have their records; see records/layouts.py


@dataclass(slots=True)
class Document:
    text: str  # the main text, or all visible text if that was asked for
    title: str = ""
    published: date | None = None
    markdown: str | None = None  # only when asked for
    segments: list[Segment] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)  # every link once, in page order
    base_url: str = ""
    canonical_url: str | None = None
    robots: frozenset[str] = frozenset()  # directives of the robots meta tags, such as "noindex"
    is_script_shell: bool = False  # next to no text until its scripts have run
    blocks: list[Block] = field(default_factory=list)  # of `text`; with none, it counts as typed
    frames: list[str] = field(default_factory=list)  # addresses of the frames that are the page's content
    is_consent_wall: bool = False  # nothing but a request to accept cookies
    is_login_wall: bool = False  # nothing but a request to sign in
    problem: NotRead | None = None  # why it is not to be kept; its links and frames may still be of use
    reading: dict[str, Any] | None = field(default=None, repr=False, compare=False)  # how it was read
    listed: list[Any] = field(default_factory=list, repr=False, compare=False)  # see records/listed.py

    @classmethod
    def of(cls, blocks: list[Block], **values: Any) -> Self:
        """A document that is all content. Its segments are what blank lines part."""
        blocks = [block._replace(gap="") for block in blocks[:1]] + blocks[1:]
        text = to_text(blocks)
        segments = [Segment(paragraph) for paragraph in re.split(r"\n\n+", text) if paragraph]
        return cls(text, blocks=blocks, segments=segments, **values)

    @property
    def outline(self) -> list[Landmark]:
        return outline_of(self.blocks)

    def with_text(self, text: str) -> Self:
        """The document with another text, and those of its blocks that are still in it."""
        return replace(self, text=text, blocks=blocks_of(text, self.outline))


def as_dict(part: Any) -> dict[str, Any]:
    """One level of a part, for `json.dumps(default=)`. `asdict` copies deeply, at ten times the cost."""
    return {name: getattr(part, name) for name in part.__slots__}
