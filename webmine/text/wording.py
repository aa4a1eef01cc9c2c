"""Numbers and foreign text in messages."""

import re

_LINE_SPACE = re.compile("[\t-\r\x85\u2028\u2029]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "page"), counted(1200, "category", "categories")
    ('1 page', '1,200 categories')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def printable(text: str) -> str:
    """The text on one line, without the control characters that a terminal would obey."""
    return _UNPRINTABLE.sub("", _LINE_SPACE.sub(" ", text))
