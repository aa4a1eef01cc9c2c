"""A page as the store takes it. Worker processes make these, and need not import SQLAlchemy."""

import hashlib
import json
import re
from base64 import b64decode, b64encode
from dataclasses import asdict, dataclass, field
from datetime import date
from hashlib import blake2b
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from webmine.pages.document import Document
from webmine.pages.judgments.fields import is_judgment
from webmine.store import packing
from webmine.text.fingerprint import signature
from webmine.text.languages import detect_language
from webmine.text.matching.density import count_words
from webmine.text.matching.query import TAG, index_terms
from webmine.text.tokens import stemmer_of, tokenize

TITLE_WEIGHT = 3
CAPTURED_AT = "captured_at"  # in the `reading` of a source from a web archive: when that fetched it
SEARCHED_FIELDS = ("petitioner", "respondent", "case_number", "bench", "judges", "citations")
_LONGEST_SPELLING = 60
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w.-]*\w")

Citations = list[dict[str, Any]] | None  # None for a page that is not a judgment


class Terms(NamedTuple):
    """What the index holds of a page, each joined by spaces."""

    title: str  # stems; a judgment's parties, judges and citations follow
    body: str  # stems
    words: str = ""  # each spelling once
    stemmer: str = "en"


def language_and_terms(
    title: str, text: str, tokens: list[str], fields: dict[str, Any]
) -> tuple[str | None, Terms]:
    """Detect a page's language and stem it in that. `tokens` are those of the text."""
    language = detect_language(f"{title} {text}")
    heading = tokenize(title)
    for value in filter(None, map(fields.get, SEARCHED_FIELDS)):
        for entry in value if isinstance(value, list) else [value]:
            heading += [TAG, *tokenize(str(entry))]  # no phrase runs over the mark
    words = " ".join(word for word in {*heading, *tokens} if 1 < len(word) <= _LONGEST_SPELLING)
    title_stems, body_stems = (" ".join(index_terms(part, language)) for part in (heading, tokens))
    return language, Terms(title_stems, body_stems, words, stemmer_of(language))


def citations_of(text: str, fields: dict[str, Any]) -> Citations:
    if not is_judgment(fields):
        return None
    from webmine.pages.judgments.citations import citation_rows  # its patterns are slow to compile

    return citation_rows(text, fields)


@dataclass(slots=True)
class Source:
    content_type: str
    packed_body: bytes
    reading: dict[str, Any] | None = None  # how it was read; empty for a scan of a crawl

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
    language: str | None = None
    source: Source | None = field(default=None, repr=False)
    segments: bytes | None = field(default=None, repr=False)
    records: bytes | None = field(default=None, repr=False)
    outline: bytes | None = field(default=None, repr=False)
    citations: Citations = field(default=None, repr=False)
    reader: int | None = None
    pipelines: str | None = None  # stands for the user's code that it has passed in a crawl
    # If a pipeline changed the text: the marks of the words and lines that went, since it may be held back.
    removed: list[int] | None = field(default=None, repr=False)


def words_in(text: str) -> set[str]:
    """An e-mail address is one word, since to remove press@example.org is not to remove "press"."""
    return {*_ADDRESS.findall(text.casefold()), *tokenize(_ADDRESS.sub(" ", text))}


def mark_of(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=6).digest())


def pack_page(page: PreparedPage) -> bytes:
    """Turn a page that is to be saved later into bytes."""
    values = asdict(page) | {"published": page.published and page.published.isoformat()}
    values["binary"] = [name for name, value in values.items() if isinstance(value, bytes)]
    return packing.compress(json.dumps(values, default=lambda data: b64encode(data).decode()).encode())


def unpack_page(packed: bytes) -> PreparedPage:
    values = json.loads(packing.decompress(packed))
    values |= {name: b64decode(values[name]) for name in values.pop("binary")}
    if source := values["source"]:
        values["source"] = Source(**source | {"packed_body": b64decode(source["packed_body"])})
    values["published"] = values["published"] and date.fromisoformat(values["published"])
    return PreparedPage(**values | {"terms": Terms(*values["terms"])})


MAX_TITLE_CHARACTERS = 500
# PostgreSQL refuses NUL, and no database takes half of a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def prepare_page(
    document: Document,
    url: str,
    *,
    body: bytes | None = None,
    content_type: str = "",
    label: str | None = None,
) -> PreparedPage:
    """`body` is the source to keep."""
    text = storable(document.text)
    title = storable(" ".join(document.title.split()))[:MAX_TITLE_CHARACTERS]
    tokens = tokenize(text)
    fields = {name: _storable_value(value) for name, value in document.fields.items()}
    language, terms = language_and_terms(title, text, tokens, fields)
    return PreparedPage(
        url=url,
        site=site_of(url),
        title=title,
        published=document.published,
        text=text,
        word_count=count_words(tokens),
        digest=digest_of(text),
        signature=signature(tokens),
        language=language,
        reader=(document.reading or {}).get("reader"),
        terms=terms,
        fields=fields,
        label=label and storable(label),
        source=None
        if body is None
        else Source(storable(content_type), packing.compress(body), document.reading),
        segments=packing.pack(document.segments),
        records=packing.pack(document.records, document.listed),
        outline=packing.pack(document.outline),
        citations=citations_of(text, fields),
    )


def storable(text: str) -> str:
    return _UNSTORABLE.sub("", text)


def digest_of(text: str) -> str:
    return hashlib.blake2b(" ".join(text.split()).encode(errors="replace"), digest_size=12).hexdigest()


def site_of(url: str) -> str:
    """The host without `www.`; empty for a file or an imported row."""
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def _storable_value(value: Any) -> Any:
    if isinstance(value, list):
        return [_storable_value(entry) for entry in value]
    return storable(value) if isinstance(value, str) else value
