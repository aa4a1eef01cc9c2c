"""Which numbers or days of an archive a run is to fetch."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from webmine.crawling.archives.template import (
    NEXT,
    Template,
    form_template,
    number_date_or_next,
    number_or_date,
    url_template,
)
from webmine.crawling.arguments import Arguments, argument, whole_number
from webmine.errors import InputError
from webmine.pages.markup.selection import Selector, css_or_xpath

NO_END = 10**18
_MISSES_WITHOUT_LAST = 100


class Bounds(NamedTuple):
    first: int | None  # None: the one after the highest that is stored
    last: int
    max_misses: int | None
    description: str  # runs with equal descriptions may share the work


@dataclass(frozen=True, kw_only=True)
class IterateArguments(Arguments):
    url: str = argument(url_template)
    first: int | date | str | None = argument(number_date_or_next, None)
    last: int | date | None = argument(number_or_date, None)
    step: int = argument(whole_number(1), 1)
    max_misses: int | None = argument(whole_number(1), None)
    form: str | None = argument(form_template, None)
    follow: Selector | None = argument(css_or_xpath, None)
    next_page: Selector | None = argument(css_or_xpath, None)

    def __post_init__(self) -> None:
        super().__post_init__()
        placeholders = self.template.placeholders
        if len(placeholders) > 1:
            raise InputError("Use {n} or {date}, not both.")
        if self.next_page and not self.follow:
            raise InputError("next_page needs follow, the selector of the links to the documents.")
        if not placeholders and not self.follow:
            raise InputError(
                "url must be an address with {n} or {n:05d} for a number, or {date:%d-%m-%Y} for a day, "
                "unless form holds one of them. For a single index page, add -a follow=SELECTOR."
            )
        if placeholders:
            self._check_range()

    def _check_range(self) -> None:
        is_dated = self.template.is_dated
        if is_dated and self.first is None:
            raise InputError("An archive by date needs its first day, such as -a first=2024-01-31.")
        for name, value in (("first", self.first), ("last", self.last)):
            if value not in (None, NEXT) and isinstance(value, date) != is_dated:
                wanted = "{date} needs a date such as 2024-01-31" if is_dated else "{n} needs a number"
                raise InputError(f"{name} is {value}, but {wanted}.")

    @property
    def template(self) -> Template:
        return Template(self.url, self.form)

    def bounds(self, usual_last: int | None = None) -> Bounds:
        """Raises InputError for a range that is reversed."""
        template = self.template
        if not template.placeholders:
            return Bounds(1, 1, None, "")
        first = None if self.first == NEXT else _number(1 if self.first is None else self.first)
        last = None if self.last is None else _number(self.last)
        if last is None and first is not None and not template.is_dated:
            last = usual_last
        end = last if last is not None else date.today().toordinal() if template.is_dated else NO_END
        if first is not None and first > end:
            raise InputError(
                f"first ({template.shown(first)}) is beyond last ({template.shown(end)}). "
                f"Give a {'later' if template.is_dated else 'higher'} last, or swap the two."
            )
        limits = f"first={NEXT if first is None else template.shown(first)}"
        limits += "" if last is None else f" last={template.shown(last)}"
        is_daily = template.key(1) != template.key(2)  # a month's page stands for many days
        max_misses = self.max_misses or (_MISSES_WITHOUT_LAST if last is None and is_daily else None)
        return Bounds(first, end, max_misses, f"{limits} step={self.step}")


def _number(value: int | date | str) -> int:
    return value.toordinal() if isinstance(value, date) else int(value)
