"""All that a page has in a layout. It is stored with the records, so that items need no second parse."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from webmine.pages.document import Record
from webmine.pages.markup.dom import Dom
from webmine.pages.records.cells import Entry, RecordRange, read_entries
from webmine.pages.records.column_names import Place
from webmine.pages.records.layouts import RunsByHeadings
from webmine.urls import canonical_url

_PAGER_TEXT = re.compile(r"\d{1,4}|(?:next|weiter|suivant|siguiente|older)\b.{0,10}|[›»>→]", re.I)
_DIGIT = re.compile(r"\d").search


class Listed(NamedTuple):
    base_url: str
    layout: str
    entries: list[Entry]
    is_found: bool  # by reading this page alone
    headings: tuple[str, ...]
    pagers: list[str]  # the page's links to further pages

    @classmethod
    def from_json(cls, values: list[Any]) -> "Listed":
        base_url, layout, rows, is_found, headings, pagers = values
        place = cache(Place)  # entries share their places
        entries = [
            Entry(tuple(place(*one) for one in places), tuple(cells), range(texts[0], texts[-1] + 1), apart)
            for places, cells, texts, apart in rows
        ]
        return cls(base_url, layout, entries, is_found, tuple(headings), pagers)


def read_listed(
    dom: Dom,
    base_url: str,
    records: Sequence[Record],
    by_layout: Mapping[str, RunsByHeadings],
    already_read: Mapping[tuple[RecordRange, ...], list[Entry]],
) -> Iterator[Listed]:
    found = {(record.layout, record.text) for record in records}
    for layout, by_headings in by_layout.items():
        for headings, runs in by_headings.items():
            is_found = any((layout, dom.text_between(run.text_start, run.text_end)) in found for run in runs)
            inside = range(runs[0].start, runs[-1].end)
            pagers = _pagers(dom, [one for one in dom.link_elements if one not in inside], base_url)
            entries = already_read.get(tuple(runs)) or read_entries(dom, runs, base_url)
            yield Listed(base_url, layout, entries, is_found, headings, sorted(pagers))


def _pagers(dom: Dom, elements: list[int], base_url: str) -> set[str]:
    hrefs = ((one, dom.attributes[one]["href"] or "") for one in elements)
    named = (href for one, href in hrefs if _DIGIT(href) and _PAGER_TEXT.fullmatch(dom.text_of(one).strip()))
    return {url for href in named if (url := canonical_url(href, base_url))}
