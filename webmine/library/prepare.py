"""From a document to what the store keeps of it."""

import hashlib
import re
from typing import Any
from urllib.parse import urlsplit

from webmine.pages.document import Document
from webmine.store import packing
from webmine.store.prepared import PreparedPage, Source, citations_of, language_and_terms
from webmine.text.fingerprint import signature
from webmine.text.matching.density import count_words
from webmine.text.tokens import tokenize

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
        terms=terms,
        fields=fields,
        label=label and storable(label),
        source=None
        if body is None
        else Source(storable(content_type), packing.compress(body), document.reading),
        segments=packing.pack(document.segments),
        records=packing.pack(document.records),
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
