"""Categories and terms of a stored collection over the dates of publication."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, and_

from webmine.errors import InputError
from webmine.features.categories import (
    category_names,
    load_categories,
    membership,
    open_draft,
    require_head,
    stream_scope,
)
from webmine.features.explore import Criteria, conditions, count_matches, matching_ids
from webmine.features.trends.spikes import Calendar, Spike, find_spikes, make_calendar
from webmine.store.database import Collection
from webmine.text.matching.query import parse_query
from webmine.text.topic_stopwords import VAGUE_WORDS

_MIN_PAGES = 5  # that use a term, for it to be tried
_MAX_CELLS = 2_000_000  # terms x periods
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
class Trends:
    period: str
    starts: list[date]
    labels: list[str]
    totals: list[int]
    series: list[Series]
    left_out: int  # pages without a date or with a stray one, and copies
    ends: list[date]
    scope: Criteria  # that find the pages of the totals, at any date
    omissions: list[Omission]  # those left out, and pages that wait for a category

    def criteria(self, series: Series | None = None, place: int | None = None) -> Criteria:
        """Return the criteria that find the pages of a series, or of all, in one period or in all."""
        first, last = (0, -1) if place is None else (place, place)
        whose = series.criteria if series else self.scope
        return replace(whose, since=self.starts[first].isoformat(), until=self.ends[last].isoformat())


@dataclass(frozen=True)
class _Timeline:
    calendar: Calendar
    places: dict[int, int]  # by page
    scope: Criteria
    omissions: list[Omission]

    def count(self, pages: Iterable[int]) -> np.ndarray:
        places = [self.places[page] for page in pages if page in self.places]
        return np.bincount(np.array(places, int), minlength=len(self.calendar.starts))

    def trends(self, named: Mapping[str, Criteria], counts: Sequence[np.ndarray] | np.ndarray) -> Trends:
        totals, calendar = self.count(self.places), self.calendar
        table = np.array(counts, int).reshape(len(named), len(totals))
        series = list(map(Series, named, table.tolist(), find_spikes(table, totals), named.values()))
        left_out = sum(omission.pages for omission in self.omissions)
        return Trends(
            calendar.period,
            calendar.starts,
            calendar.labels,
            totals.tolist(),
            series,
            left_out,
            calendar.ends,
            self.scope,
            self.omissions,
        )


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
    with collection.read() as connection:
        timeline = _timeline(
            connection, collection.name, _term_scope(connection, collection.name, taxonomy), period
        )
    named = {term: replace(timeline.scope, query=term) for term in terms}
    return timeline.trends(named, [timeline.count(matching_ids(collection, one)) for one in named.values()])


def find_spiking_terms(
    collection: Collection, *, taxonomy: str | None = None, period: str | None = None, limit: int = 10
) -> Trends:
    """The terms with the most significant spikes, out of all that the taxonomy's pages use."""
    draft = open_draft(collection, taxonomy)
    with collection.read() as connection:
        timeline = _timeline(
            connection, collection.name, _term_scope(connection, collection.name, draft.name), period
        )
    corpus, periods = draft.units.corpus, len(timeline.calendar.starts)
    page_ids, owners = np.unique(draft.units.page_ids, return_inverse=True)
    uses = (membership(owners) @ corpus.counts).sign()
    by_period = membership(np.array([timeline.places.get(page, -1) for page in page_ids.tolist()])) @ uses
    by_period.resize(periods, uses.shape[1])
    spread = by_period.sum(axis=0) * [term not in VAGUE_WORDS for term in corpus.terms]
    tried = np.argsort(-spread, kind="stable")[: _MAX_CELLS // periods]
    tried = tried[spread[tried] >= _MIN_PAGES]
    rows = dict(zip((corpus.terms[column] for column in tried), by_period[:, tried].toarray().T, strict=True))
    named = dict.fromkeys(rows, timeline.scope)
    likely = _by_significance(timeline.trends(named, list(rows.values())).series)[: _RECOUNTED * limit]
    # Clustering skips parts of a text that a search finds, so the likely terms are counted again by a search.
    for term in (series.name for series in likely):
        named[term] = replace(timeline.scope, query=f'"{term}"' if " " in term else term)
        rows[term] = timeline.count(matching_ids(collection, named[term]))
    trends = timeline.trends(named, list(rows.values()))
    searched = [series for series in trends.series if series.criteria.query]
    return replace(trends, series=_by_significance(searched)[:limit])


def _by_significance(series: list[Series]) -> list[Series]:
    return sorted((s for s in series if s.spikes), key=lambda s: min(spike.p for spike in s.spikes))


def _category_trends(collection: Collection, taxonomy: str | None, period: str | None) -> Trends:
    with collection.read() as connection:
        head = require_head(connection, collection.name, taxonomy)
        timeline = _timeline(
            connection, collection.name, Criteria(taxonomy=head.name, only=["sorted"]), period
        )
        categories = load_categories(connection, head.id)
        groups: dict[str, list[int]] = {category.name: [] for category in categories if not category.deleted}
        for page_id, name in category_names(connection, collection.name, head.name).items():
            groups.setdefault(name, []).append(page_id)
    named = {name: Criteria(taxonomy=head.name, category=name, only=["originals"]) for name in groups}
    trends = timeline.trends(named, list(map(timeline.count, groups.values())))
    new = Criteria(taxonomy=head.name, only=["new"])
    waiting = Omission("not filed yet", count_matches(collection, new), new)
    return replace(trends, omissions=trends.omissions + [waiting] * bool(waiting.pages))


def _term_scope(connection: Connection, collection: str, taxonomy: str | None) -> Criteria:
    """Terms are followed through all pages, filed or not, unless the taxonomy is that of a set."""
    head = require_head(connection, collection, taxonomy) if taxonomy else None
    return (
        Criteria(taxonomy=head.name, only=["sorted"] * bool(head.recipe["set_name"])) if head else Criteria()
    )


def _timeline(connection: Connection, collection: str, whole: Criteria, period: str | None) -> _Timeline:
    scope = and_(*conditions(connection, collection, whole))
    pages = list(stream_scope(connection, scope, "published", "duplicate_of"))
    # A story that ten sites copied is one event, and the test takes pages to be independent.
    originals = [page for page in pages if page.duplicate_of is None]
    dates = {page.id: page.published for page in originals if page.published}
    if not dates:
        raise InputError("No page has a date of publication. An imported table can give one as `published`.")
    calendar = make_calendar(list(dates.values()), period)
    places = {page: place for page, place in zip(dates, calendar.places.tolist(), strict=True) if place >= 0}
    counted = replace(whole, only=[*whole.only, "originals"])
    omissions = [
        Omission("copied", len(pages) - len(originals), replace(whole, only=[*whole.only, "copies"])),
        Omission("undated", len(originals) - len(dates), replace(counted, only=[*counted.only, "undated"])),
        *_strays(list(dates.values()), calendar.starts[0], calendar.ends[-1], counted),
    ]
    return _Timeline(calendar, places, counted, [omission for omission in omissions if omission.pages])


def _strays(dates: list[date], first: date, last: date, scope: Criteria) -> Iterator[Omission]:
    if early := sum(day < first for day in dates):
        yield Omission("dated far earlier", early, replace(scope, until=(first - timedelta(1)).isoformat()))
    if late := sum(day > last for day in dates):
        yield Omission("dated far later", late, replace(scope, since=(last + timedelta(1)).isoformat()))
