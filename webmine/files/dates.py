"""A table's dates, as people spell them."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from typing import NamedTuple

from dateutil import parser

from webmine.errors import InputError
from webmine.pages.metadata.published import parse_date

_NUMBERS = re.compile(r"(\d\d?) ?[-/.] ?(\d\d?) ?[-/.] ?(\d{4}|\d\d)(?:[ ,T].*)?")
_EXCEL_DAY = re.compile(r"\d{5}(?:[.,]\d+)?")
_EXCEL_EPOCH = date(1899, 12, 30)
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")
_LONGEST = 100
_MISSING = frozenset(["", "-", "?", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "unknown", "n.d."])


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class DateMeanings(NamedTuple):
    """What a text means in each order; None where it can mean nothing."""

    day_first: date | None
    month_first: date | None
    is_partial: bool = False  # a year or a month, given as its first day

    @property
    def is_ambiguous(self) -> bool:
        return bool(self.day_first and self.month_first and self.day_first != self.month_first)

    @property
    def only_order(self) -> DateOrder | None:
        """The order that this date proves, as 31/01/2024 does."""
        if bool(self.day_first) == bool(self.month_first):
            return None
        return DateOrder.DAY_FIRST if self.day_first else DateOrder.MONTH_FIRST

    def in_order(self, order: DateOrder | None) -> date | None:
        if not self.is_ambiguous:
            return self.day_first or self.month_first
        if order is None:
            return None
        return self.day_first if order is DateOrder.DAY_FIRST else self.month_first


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def read_date(text: str) -> DateMeanings:
    text = " ".join(text.split())
    if len(text) > _LONGEST:
        return DateMeanings(None, None)
    if numbers := _NUMBERS.fullmatch(text):
        first, second, year = map(int, numbers.groups())
        year = _full_year(year) if len(numbers[3]) == 2 else year
        return DateMeanings(_valid(year, second, first), _valid(year, first, second))
    day = _machine_date(text) or parse_date(text)
    return DateMeanings(day, day) if day else _loose_date(text)


def _machine_date(text: str) -> date | None:
    if _EXCEL_DAY.fullmatch(text):
        return _EXCEL_EPOCH + timedelta(int(text[:5]))
    if seconds := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(seconds[1]), UTC).date()
    with suppress(ValueError):
        return datetime.fromisoformat(text).date()
    return None


class _Years(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if century_specified or year >= 100 else _full_year(year)


_PARSER = parser.parser(_Years())


def _loose_date(text: str) -> DateMeanings:
    """Other centuries, short years, and dates without a day.

    What the text leaves out comes from the default, so two defaults show what it holds.
    """
    is_year_first = re.match(r"\d{4}", text) is not None
    try:
        with warnings.catch_warnings(action="ignore"):
            month_first, day_first, other = (
                _PARSER.parse(text, default, ignoretz=True, dayfirst=order).date()
                for default, order in (
                    (datetime(2000, 1, 1), False),
                    (datetime(2000, 1, 1), not is_year_first),
                    (datetime(2004, 3, 28), False),
                )
            )
    except (ValueError, ArithmeticError):
        return DateMeanings(None, None)
    if (
        month_first.year != other.year
        or (month_first != other and str(other.year) not in text)
        or other.year < 1000
    ):
        return DateMeanings(None, None)
    return DateMeanings(day_first, month_first, is_partial=month_first != other)


def _full_year(short: int) -> int:
    """What has been published lies in the past."""
    return 2000 + short if 2000 + short <= date.today().year + 1 else 1900 + short


def _valid(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError):
        return date(year, month, day)
    return None


def read_since(typed: str) -> datetime:
    """In this machine's time zone, unless it names another."""
    typed = typed.strip()
    if days := re.fullmatch(r"(\d{1,4}) ?d(?:ays?)?", typed, re.I):
        return datetime.now().astimezone() - timedelta(int(days[1]))
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(typed).astimezone()
    readings = read_date(typed)
    if readings.is_ambiguous:
        raise InputError(f"--since {typed} may be {readings.day_first} or {readings.month_first}. Write one.")
    with suppress(ValueError, OverflowError):
        if found := readings.in_order(None):
            return datetime.combine(found, time()).astimezone()
    raise InputError(f"--since {typed!r} is not a date. Write it as 2024-01-31, or as 30d for 30 days ago.")
