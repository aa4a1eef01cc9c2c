"""Numbers and dates in sentences."""

from datetime import date


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "page"), counted(1200, "category", "categories")
    ('1 page', '1,200 categories')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def day(when: date | None) -> str:
    return f"{when.day} {when:%b %Y}" if when else ""
