"""What a person asks of a collection: a query and filters, as typed, and the SQL that they mean."""

import calendar
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, select

from webmine.errors import InputError
from webmine.features.cases import citations
from webmine.features.categories import (
    find_category,
    find_taxonomy,
    load_categories,
    page_categories,
    pages_with_value,
    require_head,
)
from webmine.features.explore import queries as browsing
from webmine.features.explore.states import in_state
from webmine.features.reading_lists import Tier
from webmine.store.fulltext.index import Index
from webmine.store.prepared import site_of, storable
from webmine.store.schema import is_live, pages
from webmine.store.sets import members_of
from webmine.store.summaries import among
from webmine.text.matching.query import wording_key

TIERS = tuple(tier.value for tier in Tier)
_NAMED_IN_ONE_WAY = ("judges", "sections")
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


def conditions(connection: Connection, collection: str, criteria: Criteria) -> Iterator[ColumnElement[bool]]:
    """The filters but for fields, as conditions on `pages`."""
    yield pages.c.collection == collection
    if not criteria.gone:
        yield is_live
    if typed := storable(criteria.site).strip():
        site = site_of(typed if "//" in typed else f"//{typed}") or typed
        yield (pages.c.site == site) | pages.c.site.endswith(f".{site}", autoescape=True)
    if criteria.since:
        yield pages.c.published >= period(criteria.since)[0]
    if criteria.until:
        yield pages.c.published <= period(criteria.until)[1]
    if criteria.language.strip():
        yield pages.c.language.in_(_language_codes(criteria.language))
    if tier := criteria.tier.strip().lower():
        if tier not in TIERS:
            raise InputError(f"There is no tier {criteria.tier!r}. The tiers are: {', '.join(TIERS)}.")
        yield pages.c.id.in_(browsing.in_tier(collection, tier))
    if criteria.category:
        yield _in_category(connection, collection, criteria.category, criteria.taxonomy or None)
    if criteria.page_set:
        yield pages.c.id.in_(members_of(connection, collection, criteria.page_set))
    for state in criteria.only:
        yield in_state(connection, collection, state.strip().lower(), criteria.taxonomy or None)
    for name, value in criteria.values:
        yield among(pages_with_value(connection, collection, name, value))
    if criteria.cites:
        missing = select(citations.c.page_id).where(citations.c.cited_id.is_(None), ~citations.c.is_own)
        yield pages.c.id.in_(missing.where(citations.c.main_citation == storable(criteria.cites)))


def with_field(
    connection: Connection, collection: str, found: Select[Any], name: str, words: str
) -> Select[Any]:
    """Those of the found pages whose field holds the words. It reads each, so it should come last."""
    if name.casefold() in _NAMED_IN_ONE_WAY and (
        named := _naming(connection, collection, name.casefold(), words)
    ):
        return found.where(among(named))
    page_ids = browsing.having_field(connection, found, name, words)
    if name and not page_ids and name not in (known := browsing.suggestions(connection, collection).fields):
        spelled = {other.casefold(): other for other in known}.get(name.casefold())
        if spelled is None:
            advice = f"The fields are: {', '.join(known)}." if known else "Its pages have no fields."
            raise InputError(f"There is no field {name!r} in {collection}. {advice}")
        page_ids = browsing.having_field(connection, found, spelled, words)
    return select(pages.c.id).where(among(page_ids))


def _naming(connection: Connection, collection: str, name: str, typed: str) -> list[int]:
    """The pages with just this judge or section, whose words may also be among those of another."""
    from webmine.pages.judgments.judgment import usual_entry  # its patterns are slow to compile

    everything = select(pages.c.id).where(pages.c.collection == collection)
    for entry in dict.fromkeys([typed, usual_entry(name, typed)]):
        if page_ids := browsing.having_field(connection, everything, name, entry, exactly=True):
            return page_ids
    return []


def synonyms_of(index: Index, criteria: Criteria) -> dict[str, list[str]]:
    """Map each wording of the given synonyms, or of those that the taxonomy was made with, to its others."""
    preferred = criteria.synonyms
    if preferred is None:
        head = find_taxonomy(index.connection, index.collection, criteria.taxonomy or None)
        preferred = head.recipe["synonyms"] if head else {}
    groups: dict[str, list[str]] = {}
    for variant, wording in preferred.items():
        groups.setdefault(wording, [wording]).append(variant)
    others: dict[str, list[str]] = {}
    for group in groups.values():
        for wording in group:
            others.setdefault(wording_key(wording), []).extend(each for each in group if each != wording)
    return others


def _language_codes(typed: str) -> list[str]:
    codes = [re.split("[-_]", code)[0] for code in typed.lower().replace(",", " ").split()]
    if not all(re.fullmatch("[a-z]{2}", code) for code in codes):
        raise InputError(f"{typed!r} is not a language code. Write two letters, as in en, de or zh.")
    return codes


def _in_category(
    connection: Connection, collection: str, name: str, taxonomy: str | None
) -> ColumnElement[bool]:
    known = load_categories(connection, require_head(connection, collection, taxonomy).id)
    number = find_category(known, name).number
    filed = page_categories(connection, collection, taxonomy)
    return pages.c.id.in_(select(filed.c.page_id).where(filed.c.cluster == number))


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
