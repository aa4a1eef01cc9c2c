"""Numbers, dates and guesses in sentences."""

from collections.abc import Iterable
from datetime import date
from difflib import get_close_matches


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "page"), counted(1200, "category", "categories")
    ('1 page', '1,200 categories')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def day(when: date | None) -> str:
    return f"{when.day} {when:%b %Y}" if when else ""


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing if no known word is close."""
    return "".join(f" Did you mean {close}?" for close in get_close_matches(typed, known, 1))
