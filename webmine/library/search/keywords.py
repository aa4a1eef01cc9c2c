"""Keyword files, and what makes two keywords the same."""

import re
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from webmine.errors import InputError
from webmine.library.files.tables import Row, read_table
from webmine.text.tokens import fold, tokenize

MAX_KEYWORD_CHARACTERS = 400
_HEADINGS = (
    "key phrase",
    "search keyword",
    "search term",
    "search word",
    "query",
    "queries",
    "topic",
    "term",
)
_LIST_MARK = re.compile(r"^(?:\d{1,3}[.)]|[-*•])\s+")
_COMMENT_OR_RULE = re.compile(r"#+\s.*|[-=_*#.]{3,}")
_NUMBER = re.compile(r"[\d\s.,:/%-]*")


def keyword_key(keyword: str) -> str:
    """The storage key. Case and spacing do not matter; signs do (C++, A*, quotation marks)."""
    return " ".join(fold(keyword).split())


def clean_keyword(keyword: str) -> str:
    """The keyword on one line. Raises InputError if it cannot be searched for and counted."""
    cleaned = " ".join(keyword.split())
    if len(cleaned) > MAX_KEYWORD_CHARACTERS:
        raise InputError(f"The keyword {cleaned[:40]!r}... is over {MAX_KEYWORD_CHARACTERS} characters long.")
    if re.search("[\x00-\x1f\ud800-\udfff]", cleaned):
        raise InputError(f"The keyword {cleaned!r} holds control characters. Use plain UTF-8 text.")
    if not tokenize(cleaned):
        raise InputError(f"The keyword {cleaned!r} holds no word.")
    return cleaned


def unit_subject(unit: str) -> str:
    """The words of a unit's name that say what it is about.

    >>> unit_subject("Unit 2: Quality"), unit_subject("2")
    ('Quality', '')
    """
    return re.sub(r"^(?:\w+[ -]*)??(?:\d+|[IVX]+)\b[\s:.)-]*", "", unit)


def read_keywords(path: str | Path) -> list[str]:
    """The distinct keywords of a text, CSV, Excel or JSON Lines file, in its order."""
    rows = list(read_table(path, {"keyword": _HEADINGS}, header_optional=True))
    has_columns = any(len(row.unnamed) > 1 for row in rows)
    entries = (
        _only_column_of_words(rows) if has_columns else [(row.place, row.values["keyword"]) for row in rows]
    )
    keywords: dict[str, str] = {}
    for place, entry in entries:
        if not entry or _COMMENT_OR_RULE.fullmatch(entry):
            continue
        try:
            keyword = clean_keyword(_LIST_MARK.sub("", entry))
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
        keywords.setdefault(keyword_key(keyword), keyword)
    if not keywords:
        raise InputError(f"{path} holds no keywords. Put one on each line, or in a column headed keyword.")
    return list(keywords.values())


def _only_column_of_words(rows: list[Row]) -> Iterable[tuple[str, str]]:
    """Without a header, the keywords are still plain to see beside empty or numbered columns."""
    columns = zip_longest(*(row.unnamed for row in rows), fillvalue="")
    worded = [column for column in columns if not all(map(_NUMBER.fullmatch, column))]
    if len(worded) != 1:
        place = next(row.place for row in rows if len(row.unnamed) > 1)
        raise InputError(
            f"{place}: there are several columns, and none is headed keyword. "
            "Add that heading, or put one keyword on each line of a .txt file."
        )
    return zip((row.place for row in rows), worded[0], strict=True)
