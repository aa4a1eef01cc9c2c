"""What a person asks of a collection: a query and filters, as typed."""

import calendar
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date

from webmine.errors import InputError

TIERS = ("high", "average", "low")
ORDERS = ("best", "newest", "oldest")
# What a search can ask pages to be. Whatever counts such pages counts them by these.
STATES = {
    "originals": "Without copies",
    "copies": "Only copies",
    "undated": "Without a date",
    "filed": "In a category",
    "set-aside": "Set aside",
    "sorted": "In a category or set aside",
    "new": "Not filed yet",
    "waiting": "New or changed since filing",
}
_PERIOD = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")


@dataclass(frozen=True)
class Criteria:
    """A page must meet all that are given."""

    query: str = ""
    site: str = ""  # its subdomains too
    since: str = ""  # 2004, 2004-05 or 2004-05-31
    until: str = ""
    tier: str = ""
    category: str = ""
    taxonomy: str = ""  # the category's, if it is not the main one
    fields: Sequence[tuple[str, str]] = ()  # a name ("" for any), and words that its value must hold
    page_set: str = ""
    like_page: str = ""  # a stored page's URL
    like_set: str = ""
    ask: str = ""  # a question: it ranks the pages by words and meaning, and none of its words need match
    language: str = ""  # ISO 639-1; several are joined by commas
    synonyms: Mapping[str, str] | None = field(default=None, hash=False)  # by default, the taxonomy's
    only: Sequence[str] = ()  # of the STATES
    values: Sequence[tuple[str, str]] = ()  # an attribute, and its whole value ("" for any)
    cites: str = ""  # the main citation of a case that is not stored
    weak: bool = False  # whether a ranking goes on to the pages that match only weakly
    gone: bool = False  # whether pages that are gone count too

    @property
    def is_ranked(self) -> bool:
        return bool(self.ask.strip() or self.like_page or self.like_set)

    def __str__(self) -> str:
        given = {
            part.name.replace("page_set", "in set").replace("_", " "): getattr(self, part.name)
            for part in fields(self)
            if part.name not in ("fields", "synonyms", "only", "values", "weak", "gone")
        }
        named = [*given.items(), *((name or "any field", words) for name, words in self.fields)]
        named += [(name, value or "any") for name, value in self.values]
        named += [("only", state) for state in self.only]
        named += [("gone pages", "included")] * self.gone
        return ", ".join(f"{name}: {value}" for name, value in named if value) or "all pages"


def language_codes(typed: str) -> list[str]:
    codes = [re.split("[-_]", code)[0] for code in typed.lower().replace(",", " ").split()]
    if not all(re.fullmatch("[a-z]{2}", code) for code in codes):
        raise InputError(f"{typed!r} is not a language code. Write two letters, as in en, de or zh.")
    return codes


def period(text: str) -> tuple[date, date]:
    """The first and the last day of a year, a month or a day."""
    problem = InputError(f"{text!r} is not a date. Write the year first: 2004, 2004-05 or 2004-05-31.")
    if not (parts := _PERIOD.fullmatch(text.strip())):
        raise problem
    year, month, day = parts.groups()
    try:
        first = date(int(year), int(month or 1), int(day or 1))
    except ValueError:
        raise problem from None
    last_month = int(month or 12)
    return first, date(first.year, last_month, int(day or calendar.monthrange(first.year, last_month)[1]))
