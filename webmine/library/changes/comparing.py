"""What a worker process does to compare a page with its earlier self."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from webmine.outcomes import NotRead
from webmine.pages.reading import Kind, kind_of, read_page
from webmine.pages.sources import ReadingOptions, failures_as_not_read, read_source
from webmine.store.changes.packing import Wording
from webmine.store.prepared import Source
from webmine.text.differences.edits import Edit, find_edits, untouched_sentences


class Comparison(NamedTuple):
    edits: list[Edit]  # none if the page itself has not changed
    earlier_text: str


def compare(url: str, old: Wording, new: Wording) -> Comparison:
    """Find what the site has changed. What only our way of reading has changed is left out."""
    if not (old.source and new.source):
        return Comparison(find_edits(old.text, new.text), old.text)
    if old.source.body == new.source.body:
        return Comparison([], old.text)
    before, after = old.text, new.text
    if _manner(old.source) != _manner(new.source):
        with suppress(NotRead):  # then the stored texts are all that there is
            before, after = _read_like(url, old.source, new.source), _read_like(url, new.source, new.source)
    edits = find_edits(before, after)
    if edits and all(kind_of(one.body, one.content_type) is Kind.HTML for one in (old.source, new.source)):
        # A new advert can tip a block into or out of the main text, though the block was there all along.
        with suppress(NotRead):
            untouched = untouched_sentences(_visible_text(url, old.source), _visible_text(url, new.source))
            edits = find_edits(before, after, untouched)
    return Comparison(edits, before)


def _manner(source: Source) -> list[Any]:
    return [(source.reading or {}).get(name) for name in ("reader", "options", "keep")]


def _read_like(url: str, source: Source, model: Source) -> str:
    options = ReadingOptions.from_json((model.reading or {}).get("options", {}))
    options = replace(options, links=False, link_context=False, fields=())
    return read_source(source.body, url, source.content_type, options, must_match=False).document.text


def _visible_text(url: str, source: Source) -> str:
    with failures_as_not_read():
        return read_page(source.body, url, source.content_type, keep="all").text
