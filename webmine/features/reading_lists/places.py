"""Where a reading stands: its section in a stored page, and the book that the page belongs to."""

import re
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import unquote

from sqlalchemy import Connection, Row

from webmine.features.reading_lists import queries
from webmine.store.packing import unpack_outline
from webmine.text.matching.terms import stems_of
from webmine.text.passages import Passage, cut_passages, minutes_to_read

_FRONT_PAGES = ("", "index.html", "index.htm")
_DEEPEST_FOLDER = 20
_LONGEST_NAME = 80  # characters


class Sections:
    """Those of a page that a link can open."""

    def __init__(self, page: Row[Any]) -> None:
        self._passages = cut_passages(page.text, unpack_outline(page.outline))
        self.openings: dict[str, Passage] = {}  # by anchor
        for passage in self._passages:
            for opening in (*passage.in_outer_sections(), passage):
                if opening.anchor:
                    self.openings.setdefault(opening.anchor, opening)

    def name(self, anchor: str) -> str:
        """Its heading, with its number if it is a page or a slide."""
        place = anchor.replace("=", " ") if re.fullmatch(r"(page|slide)=\d+", anchor) else ""
        return ", ".join(filter(None, (*self.openings[anchor].headings[-1:], place))) or anchor

    def reading(self, url: str, anchor: str, names: Sequence[str]) -> dict[str, Any]:
        """A result's values for a section, or else the whole page. Its passage has most of a name."""
        if not self._passages:
            return {}
        opening = self.openings.get(anchor) or self._passages[0]._replace(anchor="", headings=())
        inside = [one for one in self._passages if opening.anchor in ("", one.anchor)] or [opening]
        wanted = [set(stems_of(name)) for name in names]

        def fit(passage: Passage) -> float:
            stems = set(stems_of(passage.body))
            return max(len(stems & name) / (len(name) or 1) for name in wanted)

        return {
            "passage": max(inside, key=fit).text,
            "passage_url": opening.url_in(url),
            "passage_heading": opening.heading,
            "minutes": minutes_to_read(self._passages, opening),
        }


def books_of(connection: Connection, collections: Iterable[str], urls: Iterable[str]) -> dict[str, str]:
    """For each address, the title of the outermost front page above it, or else the name of its file."""
    fronts = {url: _front_pages(url) for url in urls}
    titles = queries.titles_at(connection, collections, {one for own in fronts.values() for one in own})
    names = {url: title for url, title in titles.items() if _is_name(title)}
    return {url: next(filter(None, map(names.get, own)), _file_name(url)) for url, own in fronts.items()}


def _front_pages(url: str) -> list[str]:
    """
    >>> _front_pages("http://a.test/book/2.html?to=/")[::3]
    ['http://a.test/', 'http://a.test/book/']
    """
    slashes = [slash.end() for slash in re.finditer("/", re.split("[?#]", url)[0])]
    return [url[:end] + name for end in slashes[2:_DEEPEST_FOLDER] for name in _FRONT_PAGES]


def _is_name(title: str) -> bool:
    """Not "Home" or "Index of /docs", and no motto."""
    is_stock = re.fullmatch(r"(?i)[a-z]*|home ?page|(index of|directory listing for) /.*", title)
    return not is_stock and len(title) <= _LONGEST_NAME


def _file_name(url: str) -> str:
    return unquote(url.partition("#")[0].rpartition("/")[2]) if url.startswith("file:") else ""
