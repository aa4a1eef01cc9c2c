"""What a keyword may be, what makes two the same, and the names of their units."""

import re

from webmine.errors import InputError
from webmine.text.tokens import fold, tokenize

MAX_KEYWORD_CHARACTERS = 400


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
    return re.sub(r"^(?:\w+[ .#-]+\w+:\s|(?:\w+[ -]*)??(?:[\d.]+|[IVX]+)(?:$|:\s))", "", unit)


def unit_title(unit: str) -> str:
    """A unit as a heading: a spreadsheet's bare "2" becomes "Unit 2"."""
    return f"Unit {unit}" if re.fullmatch(r"[\d.]+|[IVX]+", unit) else unit
