"""Which numbers or days of an archive to fetch, and at which addresses. A day's number is its ordinal."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from string import Formatter
from typing import Annotated, NamedTuple
from urllib.parse import parse_qsl, urlencode

from pydantic import PlainValidator

from webmine.crawling.arguments import Arguments, Limit
from webmine.errors import Hint, InputError
from webmine.pages.markup.selection import Selector, css_or_xpath
from webmine.urls import absolute_url, canonical_url, without_login, without_secrets

NEXT = "next"
_PLACEHOLDERS = "{n} or {n:05d} for a number, or {date:%d-%m-%Y} for a day"
_LONGEST_NUMBER_FORMAT = 4
_NEIGHBOURS = 100  # how far from its own number an index's "next" link is looked for
_PAGE_NUMBER = re.compile(r"(?:page|pg|seite|pagina|offset|start|skip)[a-z_]{0,7}[=/_-]?\{n", re.I)
_NO_END = 10**18
_MISSES_WITHOUT_LAST = 100


@dataclass(frozen=True)
class ArchiveTemplate:
    url: str
    form: str | None = None

    @cached_property
    def placeholders(self) -> set[str]:
        return {name for text in (self.url, self.form or "") for name, _ in _placeholders_in(text)}

    @property
    def is_dated(self) -> bool:
        return "date" in self.placeholders

    @property
    def counts_pages(self) -> bool:
        """Whether it says that its number is that of a listing's page."""
        return bool(_PAGE_NUMBER.search(f"{self.url} {self.form}"))

    def address(self, number: int) -> str:
        return without_login(self._fill(self.url, number))

    def form_values(self, number: int) -> list[tuple[str, str]]:
        return parse_qsl(self._fill(self.form or "", number), keep_blank_values=True)

    def key(self, number: int) -> str:
        """The address under which the answer is stored. A form's values stand in it as a query."""
        address = self.address(number)
        if self.form is None:
            return address
        address = address.partition("#")[0]
        return address + without_secrets(
            ("&" if "?" in address else "?") + urlencode(self.form_values(number))
        )

    def written(self, number: int) -> str:
        """The number or the day, as the archive's addresses write it."""
        specs = [spec for _, spec in _placeholders_in(self.url)]
        return format(date.fromordinal(number), specs[0]) if self.is_dated and specs else str(number)

    def shown(self, number: int) -> str:
        return date.fromordinal(number).isoformat() if self.is_dated else str(number)

    def is_neighbour(self, url: str, number: int, step: int) -> bool:
        """Whether the address is that of another number or day near this one."""
        if not _placeholders_in(self.url):
            return False
        near = {number + step, *range(max(number - _NEIGHBOURS, 1), number + _NEIGHBOURS)}
        return canonical_url(url) in {canonical_url(self.address(other)) for other in near}

    def _fill(self, text: str, number: int) -> str:
        day = date.fromordinal(min(number, date.max.toordinal())) if self.is_dated else None
        return text.format(n=number, date=day)


def url_template(text: str) -> str:
    with suppress(ValueError):
        if absolute_url(_filled_example(text)):
            return text
    raise ValueError(f"an http or https address, with {_PLACEHOLDERS}")


def _form_template(text: str) -> str:
    with suppress(ValueError):
        if re.match(r"[^=&{]+=", text) and _filled_example(text):
            return text
    raise ValueError(f"a form's values, such as court=1&day=..., with {_PLACEHOLDERS}")


def _number_or_date(text: str, or_else: str = "") -> int | date:
    with suppress(ValueError):
        return int(text) if re.fullmatch("[0-9]{1,18}", text) else datetime.strptime(text, "%Y-%m-%d").date()
    raise ValueError(f"a whole number from 0, or a date that exists, written as 2024-01-31{or_else}")


def _number_date_or_next(text: str) -> int | date | str:
    return NEXT if text.lower() == NEXT else _number_or_date(text, f", or {NEXT}")


def _placeholders_in(text: str) -> list[tuple[str, str]]:
    return [(name, spec or "") for _, name, spec, _ in Formatter().parse(text) if name is not None]


def _filled_example(text: str) -> str:
    """Raises ValueError for a placeholder that is not one of ours."""
    for name, spec in _placeholders_in(text):
        is_number = name == "n" and len(spec) <= _LONGEST_NUMBER_FORMAT
        is_day = name == "date" and (not spec or re.search(r"%-?[A-Za-z]", spec))
        if "{" in spec or not (is_number or is_day):
            raise ValueError(name)
    return text.format(n=1, date=date(2000, 1, 1))


class Bounds(NamedTuple):
    first: int | None  # None: the one after the highest that is stored
    last: int
    max_misses: int | None
    description: str  # runs with equal descriptions may share the work


class IterateArguments(Arguments):
    url: Annotated[str, PlainValidator(url_template)]
    first: Annotated[int | date | str, PlainValidator(_number_date_or_next)] | None = None
    last: Annotated[int | date, PlainValidator(_number_or_date)] | None = None
    step: Limit = 1
    max_misses: Limit | None = None
    form: Annotated[str, PlainValidator(_form_template)] | None = None
    follow: Annotated[Selector, PlainValidator(css_or_xpath)] | None = None
    next_page: Annotated[Selector, PlainValidator(css_or_xpath)] | None = None

    def model_post_init(self, context: object) -> None:
        super().model_post_init(context)
        placeholders = self.template.placeholders
        if len(placeholders) > 1:
            raise InputError("Use {n} or {date}, not both.")
        if self.next_page and not self.follow:
            raise InputError("next_page needs follow, the selector of the links to the documents.")
        if not placeholders and not self.follow:
            raise InputError(
                f"url must be an address with {_PLACEHOLDERS}, unless form holds one of them.",
                Hint("For a single index page, add -a follow=SELECTOR."),
            )
        is_dated = self.template.is_dated
        if is_dated and self.first is None:
            raise InputError("An archive by date needs its first day, such as -a first=2024-01-31.")
        for name, value in (("first", self.first), ("last", self.last)):
            if placeholders and value not in (None, NEXT) and isinstance(value, date) != is_dated:
                wanted = "{date} needs a date such as 2024-01-31" if is_dated else "{n} needs a number"
                raise InputError(f"{name} is {value}, but {wanted}.")

    @property
    def template(self) -> ArchiveTemplate:
        return ArchiveTemplate(self.url, self.form)

    def bounds(self, usual_last: int | None = None) -> Bounds:
        """Raises InputError for a range that is reversed."""
        template = self.template
        if not template.placeholders:
            return Bounds(1, 1, None, "")
        first = None if self.first == NEXT else _number(1 if self.first is None else self.first)
        last = None if self.last is None else _number(self.last)
        if last is None and first is not None and not template.is_dated:
            last = usual_last
        end = last if last is not None else date.today().toordinal() if template.is_dated else _NO_END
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
