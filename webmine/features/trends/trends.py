"""Categories, terms and fields of a stored collection over the dates of publication."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sqlalchemy import and_

from webmine.errors import InputError
from webmine.features import categories
from webmine.features.cases import link_judgments
from webmine.features.explore import Criteria, conditions, count_matches, matching_ids
from webmine.features.trends.spikes import Calendar, Spike, find_spikes, make_calendar
from webmine.store.database import Collection
from webmine.text.matching.query import parse_query
from webmine.text.topic_stopwords import VAGUE_WORDS

_MIN_PAGES = 5  # that use a term, for it to be tried
_MAX_CELLS = 2_000_000  # terms x periods
_MOST_VALUES = 12
_RECOUNTED = 3  # times the terms that are wanted


@dataclass(frozen=True)
class Series:
    name: str
    counts: list[int]  # pages in each period
    spikes: list[Spike]
    criteria: Criteria  # that find its pages, at any date


class Omission(NamedTuple):
    reason: str
    pages: int
    criteria: Criteria


@dataclass(frozen=True)
class Trends(Calendar):
    places: dict[int, int] = field(repr=False)  # each counted page's period
    scope: Criteria  # that find those pages, at any date
    omissions: list[Omission]
    series: Sequence[Series] = ()

    @cached_property
    def totals(self) -> list[int]:
        return self.count(self.places)

    def count(self, pages: Iterable[int]) -> list[int]:
        places = [self.places[page] for page in pages if page in self.places]
        return np.bincount(np.array(places, int), minlength=len(self.starts)).tolist()

    def criteria(self, series: Series | None = None, place: int | None = None) -> Criteria:
        """Return the criteria that find the pages of a series, or of all, in one period or in all."""
        first, last = (0, -1) if place is None else (place, place)
        whose = series.criteria if series else self.scope
        return replace(whose, since=self.starts[first].isoformat(), until=self.end(last).isoformat())

    def following(self, named: Mapping[str, Criteria], counts: Iterable[ArrayLike]) -> "Trends":
        table = np.array(list(counts), int).reshape(len(named), len(self.starts))
        spikes = find_spikes(table, np.array(self.totals))
        return replace(self, series=list(map(Series, named, table.tolist(), spikes, named.values())))


def find_trends(
    collection: Collection,
    *,
    taxonomy: str | None = None,
    terms: Sequence[str] = (),
    period: str | None = None,
) -> Trends:
    """A series for each category or, given `terms`, for each of these full-text queries."""
    if not terms:
        return _category_trends(collection, taxonomy, period)
    if wordless := [term for term in terms if parse_query(term) is None]:
        raise InputError(f"The term {wordless[0]!r} holds no word.")
    trends = _timeline(collection, _term_scope(collection, taxonomy), period)
    named = {term: replace(trends.scope, query=term) for term in terms}
    return trends.following(named, (trends.count(matching_ids(collection, one)) for one in named.values()))


def find_value_trends(
    collection: Collection, name: str, *, taxonomy: str | None = None, period: str | None = None
) -> Trends:
    """A series for each of the commonest values of a field, such as `disposition`."""
    link_judgments(collection)  # it merges the judges
    trends = _timeline(collection, _term_scope(collection, taxonomy), period)
    with collection.read() as connection:
        values = categories.attribute_values(connection, collection.name, name)
    spellings: dict[str, str] = {}
    holders: dict[str, set[int]] = defaultdict(set)
    for page_id in trends.places:
        for value in values.get(page_id, ()):
            holders[spellings.setdefault(categories.name_key(value), value)].add(page_id)
    commonest = sorted(holders, key=lambda value: -len(holders[value]))[:_MOST_VALUES]
    named = {value: replace(trends.scope, values=[(name, value)]) for value in commonest}
    return trends.following(named, (trends.count(holders[value]) for value in named))


def find_spiking_terms(
    collection: Collection, *, taxonomy: str | None = None, period: str | None = None, limit: int = 10
) -> Trends:
    """The terms with the most significant spikes, out of all that the taxonomy's pages use."""
    draft = categories.open_draft(collection, taxonomy)
    trends = _timeline(collection, _term_scope(collection, draft.name), period)
    corpus, periods = draft.units.corpus, len(trends.starts)
    page_ids, owners = np.unique(draft.units.page_ids, return_inverse=True)
    uses = (categories.membership(owners) @ corpus.counts).sign()
    by_period = (
        categories.membership(np.array([trends.places.get(page, -1) for page in page_ids.tolist()])) @ uses
    )
    by_period.resize(periods, uses.shape[1])
    spread = by_period.sum(axis=0) * [term not in VAGUE_WORDS for term in corpus.terms]
    tried = np.argsort(-spread, kind="stable")[: _MAX_CELLS // periods]
    tried = tried[spread[tried] >= _MIN_PAGES]
    rows = dict(zip((corpus.terms[column] for column in tried), by_period[:, tried].toarray().T, strict=True))
    named = dict.fromkeys(rows, trends.scope)
    likely = _by_significance(trends.following(named, rows.values()).series)[: _RECOUNTED * limit]
    # Clustering skips parts of a text that a search finds, so the likely terms are counted again by a search.
    for term in (series.name for series in likely):
        named[term] = replace(trends.scope, query=f'"{term}"' if " " in term else term)
        rows[term] = trends.count(matching_ids(collection, named[term]))
    searched = [series for series in trends.following(named, rows.values()).series if series.criteria.query]
    return replace(trends, series=_by_significance(searched)[:limit])


def _by_significance(series: Iterable[Series]) -> list[Series]:
    return sorted((s for s in series if s.spikes), key=lambda s: min(spike.p for spike in s.spikes))


def _category_trends(collection: Collection, taxonomy: str | None, period: str | None) -> Trends:
    with collection.read() as connection:
        head = categories.require_head(connection, collection.name, taxonomy)
        known = categories.load_categories(connection, head.id)
        groups: dict[str, list[int]] = {category.name: [] for category in known if not category.deleted}
        for page_id, name in categories.category_names(connection, collection.name, head.name).items():
            groups.setdefault(name, []).append(page_id)
    trends = _timeline(collection, Criteria(taxonomy=head.name, only=["sorted"]), period)
    if waiting := count_matches(collection, new := Criteria(taxonomy=head.name, only=["new"])):
        trends.omissions.append(Omission("not filed yet", waiting, new))
    named = {name: Criteria(taxonomy=head.name, category=name, only=["originals"]) for name in groups}
    return trends.following(named, map(trends.count, groups.values()))


def _term_scope(collection: Collection, taxonomy: str | None) -> Criteria:
    """Terms are followed through all pages, filed or not, unless the taxonomy is that of a set."""
    if not taxonomy:
        return Criteria()
    found = categories.require_taxonomy(collection, taxonomy)
    return Criteria(taxonomy=found.name, only=["sorted"] * bool(found.recipe.set_name))


def _timeline(collection: Collection, whole: Criteria, period: str | None) -> Trends:
    """The pages in their periods, without any series yet."""
    with collection.read() as connection:
        scope = and_(*conditions(connection, collection.name, whole))
        pages = list(categories.stream_scope(connection, scope, "published", "duplicate_of"))
    # A story that ten sites copied is one event, and the test takes pages to be independent.
    originals = [page for page in pages if page.duplicate_of is None]
    dates = {page.id: page.published for page in originals if page.published}
    if not dates:
        raise InputError("No page has a date of publication. An imported table can give one as `published`.")
    calendar = make_calendar(list(dates.values()), period)
    first, last = calendar.starts[0], calendar.end(-1)
    places = {page: calendar.place(day) for page, day in dates.items() if first <= day <= last}
    counted = replace(whole, only=[*whole.only, "originals"])
    omissions = [
        Omission("copied", len(pages) - len(originals), replace(whole, only=[*whole.only, "copies"])),
        Omission("undated", len(originals) - len(dates), replace(counted, only=[*counted.only, "undated"])),
        *_strays(list(dates.values()), first, last, counted),
    ]
    return Trends(calendar.period, calendar.starts, places, counted, [one for one in omissions if one.pages])


def _strays(dates: list[date], first: date, last: date, scope: Criteria) -> Iterator[Omission]:
    if early := sum(day < first for day in dates):
        yield Omission("dated far earlier", early, replace(scope, until=(first - timedelta(1)).isoformat()))
    if late := sum(day > last for day in dates):
        yield Omission("dated far later", late, replace(scope, since=(last + timedelta(1)).isoformat()))
