"""Categories and terms of a stored collection over the dates of publication."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
from sqlalchemy import Connection

from webmine.errors import InputError
from webmine.library.taxonomy.draft import open_draft
from webmine.library.taxonomy.loading import load_categories, require_head, scope_of
from webmine.mining.clusters.kmeans import membership
from webmine.mining.trends import Calendar, Spike, find_spikes, make_calendar
from webmine.store.database import Store
from webmine.store.taxonomy import topic_pages
from webmine.store.taxonomy.taxonomies import category_names
from webmine.text.query import parse_query
from webmine.text.topic_stopwords import VAGUE_WORDS

_MIN_PAGES = 5  # that use a term, for it to be tried
_MAX_CELLS = 2_000_000  # terms x periods


@dataclass(frozen=True)
class Series:
    name: str
    counts: list[int]  # pages in each period
    spikes: list[Spike]


@dataclass(frozen=True)
class Trends:
    period: str
    starts: list[date]
    labels: list[str]
    totals: list[int]
    series: list[Series]
    left_out: int  # pages without a date or with a stray one, and copies


@dataclass(frozen=True)
class _Timeline:
    calendar: Calendar
    places: dict[int, int]  # by page
    left_out: int

    def count(self, places: Sequence[int]) -> np.ndarray:
        return np.bincount(np.array(places, int), minlength=len(self.calendar.starts))

    def trends(self, names: Sequence[str], counts: np.ndarray) -> Trends:
        totals, calendar = self.count(list(self.places.values())), self.calendar
        series = list(map(Series, names, counts.tolist(), find_spikes(counts, totals)))
        return Trends(
            calendar.period, calendar.starts, calendar.labels, totals.tolist(), series, self.left_out
        )


def find_trends(
    store: Store,
    collection: str,
    *,
    taxonomy: str | None = None,
    terms: Sequence[str] = (),
    period: str | None = None,
) -> Trends:
    """A series for each category or, given `terms`, for each of these full-text queries."""
    with store.read() as connection:
        if terms and taxonomy is None:
            scope = topic_pages.whole_collection(collection)
        else:
            scope = topic_pages.filed_in(require_head(connection, collection, taxonomy).id)
        timeline = _timeline(connection, scope, period)
        groups = (
            _term_pages(connection, collection, terms)
            if terms
            else _category_pages(connection, collection, taxonomy)
        )
    counts = [
        timeline.count([timeline.places[page] for page in pages & timeline.places.keys()])
        for pages in groups.values()
    ]
    return timeline.trends(
        list(groups), np.array(counts, int).reshape(len(groups), len(timeline.calendar.starts))
    )


def find_spiking_terms(
    store: Store, collection: str, *, taxonomy: str | None = None, period: str | None = None, limit: int = 10
) -> Trends:
    """The terms with the most significant spikes, out of all that the taxonomy's pages use."""
    draft = open_draft(store, collection, taxonomy)
    with store.read() as connection:
        head = require_head(connection, collection, draft.name)
        timeline = _timeline(connection, scope_of(collection, head.id, draft.recipe), period)
    corpus, periods = draft.units.corpus, len(timeline.calendar.starts)
    page_ids, owners = np.unique(draft.units.page_ids, return_inverse=True)
    uses = (membership(owners) @ corpus.counts).sign()
    by_period = membership(np.array([timeline.places.get(page, -1) for page in page_ids.tolist()])) @ uses
    by_period.resize(periods, uses.shape[1])
    spread = by_period.sum(axis=0) * [term not in VAGUE_WORDS for term in corpus.terms]
    tried = np.argsort(-spread, kind="stable")[: _MAX_CELLS // periods]
    tried = tried[spread[tried] >= _MIN_PAGES]
    trends = timeline.trends(
        [corpus.terms[column] for column in tried], by_period[:, tried].toarray().T.astype(int)
    )
    spiking = sorted((s for s in trends.series if s.spikes), key=lambda s: min(spike.p for spike in s.spikes))
    return replace(trends, series=spiking[:limit])


def _timeline(connection: Connection, scope: topic_pages.Scope, period: str | None) -> _Timeline:
    pages = list(topic_pages.stream_scope(connection, scope, "published", "duplicate_of"))
    # A story that ten sites copied is one event, and the test takes pages to be independent.
    dates = {page.id: page.published for page in pages if page.published and not page.duplicate_of}
    if not dates:
        raise InputError("No page has a date of publication. An imported table can give one as `published`.")
    calendar = make_calendar(list(dates.values()), period)
    places = {page: place for page, place in zip(dates, calendar.places.tolist(), strict=True) if place >= 0}
    return _Timeline(calendar, places, len(pages) - len(places))


def _term_pages(connection: Connection, collection: str, terms: Sequence[str]) -> dict[str, set[int]]:
    groups = {}
    for term in terms:
        if parse_query(term) is None:
            raise InputError(f"The term {term!r} holds no word.")
        groups[term] = topic_pages.matching_pages(connection, collection, term)
    return groups


def _category_pages(connection: Connection, collection: str, taxonomy: str | None) -> dict[str, set[int]]:
    categories = load_categories(connection, require_head(connection, collection, taxonomy).id)
    groups: dict[str, set[int]] = {category.name: set() for category in categories if not category.deleted}
    for page_id, name in category_names(connection, collection, taxonomy).items():
        groups.setdefault(name, set()).add(page_id)
    return groups
