"""What a worker process does to compare a page with its earlier self."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from webmine.outcomes import NotRead
from webmine.pages.document import Document
from webmine.pages.reading import FileType, decode, kind_of, read_page
from webmine.pages.sources import ReadingOptions, failures_as_not_read, read_source
from webmine.store.prepared import Source
from webmine.text.differences.edits import Edit, find_edits, untouched_sentences
from webmine.text.differences.fields import Fields, field_edits
from webmine.text.differences.order import Listing, in_order_of, typed_listings


class Wording(NamedTuple):
    """A page at one time."""

    title: str
    text: str
    source: Source | None
    fields: dict[str, Any] | None = None  # the second format did not keep them


class Comparison(NamedTuple):
    edits: list[Edit]  # none if the page itself has not changed
    earlier_text: str


def compare(url: str, old: Wording, new: Wording) -> Comparison:
    """Find what the site has changed. What only our way of reading has changed is left out."""
    if old.source and new.source and old.source.body == new.source.body:
        return Comparison([], old.text)
    if old.source and new.source and _manner(old.source) != _manner(new.source):
        try:
            before, after = _read_like(url, old.source, new.source), _read_like(url, new.source, new.source)
        except NotRead:
            return compare_stored(url, old, new)
        fields = _earlier_fields(old.fields or {}, new.fields or {}, before.fields, after.fields)
        old, new = old._replace(text=before.text, fields=fields), new._replace(text=after.text)
    reordered = old.text
    if edits := find_edits(old.text, new.text):
        reordered = in_order_of(old.text, _listings(old), _listings(new))
        edits = _text_edits(url, old._replace(text=reordered), new)
    if old.fields is not None:
        # A field that lists a table's column swaps its entries when the rows do.
        edits = field_edits(old.fields, new.fields or {}, in_order=reordered == old.text) + edits
    return Comparison(edits, old.text)


def compare_stored(url: str, old: Wording, new: Wording) -> Comparison:
    """For sources that cannot be read again. Then nothing tells the site's change from a new reader's."""
    if old.source and new.source and _manner(old.source)[0] != _manner(new.source)[0]:
        return Comparison([], old.text)
    return compare(url, old._replace(source=None), new)


def _text_edits(url: str, old: Wording, new: Wording) -> list[Edit]:
    edits = find_edits(old.text, new.text)
    if edits and old.source and new.source and _is_html(old.source) and _is_html(new.source):
        # A new advert can tip a block into or out of the main text, though the block was there all along.
        with suppress(NotRead):
            untouched = untouched_sentences(_visible_text(url, old.source), _visible_text(url, new.source))
            edits = find_edits(old.text, new.text, untouched)
    return edits


def _earlier_fields(old: Fields, new: Fields, old_read: Fields, new_read: Fields) -> dict[str, Any]:
    """The old page's fields as the new way reads them. Where a pipeline has had a say, the stored ones."""
    lost = {name: old[name] for name in old if name in old_read and name not in new_read}
    return lost | {
        name: old_read.get(name) if new_read.get(name) == value else old.get(name, value)
        for name, value in new.items()
    }


def _listings(page: Wording) -> Sequence[Listing]:
    from webmine.pages.markup.parsing import parse_html
    from webmine.pages.markup.tables import unordered_listings
    from webmine.pages.office.word import word_to_html

    if source := page.source:
        with suppress(NotRead), failures_as_not_read():
            if _is_html(source):
                return unordered_listings(parse_html(decode(source.body, source.content_type)))
            if kind_of(source.body, source.content_type) is FileType.WORD:
                return unordered_listings(parse_html(word_to_html(source.body)))
    return typed_listings(page.text)


def _is_html(source: Source) -> bool:
    return kind_of(source.body, source.content_type) is FileType.HTML


def _manner(source: Source) -> list[Any]:
    return [(source.reading or {}).get(name) for name in ("reader", "options", "keep")]


def _read_like(url: str, source: Source, model: Source) -> Document:
    options = ReadingOptions.from_json((model.reading or {}).get("options", {}))
    options = replace(options, links=False, link_context=False)
    return read_source(source.body, url, source.content_type, options, must_match=False)


def _visible_text(url: str, source: Source) -> str:
    with failures_as_not_read():
        return read_page(source.body, url, source.content_type, keep="all").text
