"""What any list or view of stored pages reads."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from sqlalchemy import (
    ColumnElement,
    Connection,
    Dialect,
    Row,
    Text,
    TypeDecorator,
    bindparam,
    case,
    cast,
    func,
    literal,
    select,
    type_coerce,
)

from webmine.errors import InputError
from webmine.store.schema import is_live, pages, runs

_READ_CHARACTERS = 300_000


_LONGEST_LINE = 100
_OPENING = 400  # characters of a text that are read for its first line
_UNTITLED = "\n"  # marks a text's opening, since no title has a line break


def first_line(text: str) -> str:
    """The first line with a word in it, cut to the length of a title.

    >>> first_line("\\n---\\n# Tides \\nThe sea rises."), first_line("word " * 30)[-10:]
    ('Tides', 'word word…')
    """
    lines = (line for line in text[:_OPENING].splitlines() if any(map(str.isalnum, line)))
    line = " ".join(next(lines, "").split()).lstrip("# ")
    if len(line) <= _LONGEST_LINE:
        return line
    return line[: max(line.rfind(" ", 0, _LONGEST_LINE), _LONGEST_LINE - 20)].rstrip(",;:") + "…"


class _TitleOrOpening(TypeDecorator[str]):
    impl = Text
    cache_ok = True

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return first_line(value) if value and value.startswith(_UNTITLED) else value


# Select it in place of `pages.c.title`. A page without one goes by its first line, which is not stored.
# An overruled judgment bears its warning wherever it is listed.
shown_title = type_coerce(
    case(
        (pages.c.title == "", literal(_UNTITLED, Text) + func.substr(pages.c.text, 1, _OPENING)),
        (cast(pages.c.fields, Text).contains('"overruled_by": ["'), pages.c.title + " [overruled]"),
        else_=pages.c.title,
    ),
    _TitleOrOpening,
).label("title")


def among(page_ids: Sequence[int]) -> ColumnElement[bool]:
    """The ids are written into the statement, as there may be more than a database takes as parameters."""
    return pages.c.id.in_(bindparam(None, list(page_ids), expanding=True, literal_execute=True))


def count_languages(connection: Connection, collection: str) -> dict[str, int]:
    """Pages by language, commonest first."""
    counted = (
        select(pages.c.language, func.count()).filter_by(collection=collection).group_by(pages.c.language)
    )
    rows = connection.execute(counted.where(is_live).order_by(func.count().desc(), pages.c.language))
    return {language or "unknown": count for language, count in rows}


def load_summaries(connection: Connection, page_ids: Sequence[int], text: bool = False) -> list[Row[Any]]:
    """What a list of pages shows, in the order of the ids."""
    shown = select(
        *pages.c["id", "url", "site", "published", "word_count", "duplicate_of", "language", "gone_at"],
        shown_title,
    )
    if text:
        shown = shown.add_columns(func.substr(pages.c.text, 1, _READ_CHARACTERS).label("text"))
    by_id = {row.id: row for row in connection.execute(shown.where(among(page_ids)))}
    return [by_id[page_id] for page_id in page_ids if page_id in by_id]


def load_page(connection: Connection, collection: str, page_id: int) -> Row[Any] | None:
    if not 0 < page_id < 2**31:
        return None
    is_it = (pages.c.collection == collection) & (pages.c.id == page_id)
    columns = [shown_title if column is pages.c.title else column for column in pages.c]
    return connection.execute(select(*columns).where(is_it)).first()


def count_gone(connection: Connection, collection: str) -> int:
    return connection.scalars(select(func.count()).where(pages.c.collection == collection, ~is_live)).one()


def crawled_collections(connection: Connection) -> Sequence[str]:
    return connection.scalars(select(runs.c.collection).distinct()).all()


class PageFinder:
    """Finds a page by an address that may lack its scheme, `www.` or last slash, or be the end of a path."""

    def __init__(self, connection: Connection, collection: str) -> None:
        stored = select(*pages.c["url", "id"]).filter_by(collection=collection).order_by(pages.c.id)
        self._exact: dict[str, int] = dict(connection.execute(stored).all())
        self._by_ending: defaultdict[str, list[str]] = defaultdict(list)
        for url in self._exact:
            self._by_ending[_plain(url).rpartition("/")[2]].append(url)

    def find(self, address: str) -> int | None:
        """The page's id. Raises InputError if the address could mean several."""
        if address in self._exact:
            return self._exact[address]
        plain = _plain(address)
        candidates = self._by_ending.get(plain.rpartition("/")[2], [])
        found = [url for url in candidates if _plain(url) == plain] or [
            url for url in candidates if _plain(url).endswith("/" + plain)
        ]
        if len(found) > 1:
            raise InputError(f"{address!r} could be {found[0]} or {found[1]}. Give the whole address.")
        return self._exact[found[0]] if found else None


def _plain(address: str) -> str:
    bare = address.strip().split("://", 1)[-1].removeprefix("www.").removeprefix("./")
    return unquote(bare).replace("\\", "/").strip("/")
