"""A page as the store takes it. Worker processes make these, and need not import SQLAlchemy."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from webmine.store import packing


class Terms(NamedTuple):
    """Stems joined by spaces."""

    title: str
    body: str


@dataclass(slots=True)
class Source:
    content_type: str
    packed_body: bytes
    reading: dict[str, Any] | None = None  # how it was read; the first release did not record that

    @property
    def body(self) -> bytes:
        return packing.decompress(self.packed_body)


@dataclass(slots=True)
class PreparedPage:
    """A page with all costly work done, so that saving it is only SQL."""

    url: str
    site: str
    title: str
    published: date | None
    text: str = field(repr=False)
    word_count: int
    digest: str
    signature: bytes = field(repr=False)
    terms: Terms = field(repr=False)
    fields: dict[str, Any]
    label: str | None = None
    source: Source | None = field(default=None, repr=False)
    segments: bytes | None = field(default=None, repr=False)
    records: bytes | None = field(default=None, repr=False)
    outline: bytes | None = field(default=None, repr=False)
