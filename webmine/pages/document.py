"""What reading a page gives."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from webmine.text.outline import Landmark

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
    outline: list[Landmark] = field(default_factory=list)  # what passages are cut by
    frames: list[str] = field(default_factory=list)  # addresses of the frames that are the page's content
    is_consent_wall: bool = False  # nothing but a request to accept cookies
    is_login_wall: bool = False  # nothing but a request to sign in
    reading: dict[str, Any] | None = field(default=None, repr=False, compare=False)  # see sources.READER


def as_dict(part: Any) -> dict[str, Any]:
    """One level of a part, for `json.dumps(default=)`. `asdict` copies deeply, at ten times the cost."""
    return {name: getattr(part, name) for name in part.__slots__}
