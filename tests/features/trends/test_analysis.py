import random
from datetime import date, timedelta

import numpy as np
import pytest
from scipy.stats import fisher_exact
from sqlalchemy import update

from tests.features.categories.subjects import C, clustered, name_of, recluster, text, url
from tests.stored import add_pages
from webmine.errors import InputError
from webmine.features.trends.correlations import attributes, find_correlations
from webmine.features.trends.significance import correlate, holm, tail_chance
from webmine.features.trends.spikes import PERIODS, find_spikes, make_calendar
from webmine.features.trends.trends import find_spiking_terms, find_trends
from webmine.pages.document import Document
from webmine.store.database import Collection
from webmine.store.schema import pages


def spread(count, days):
    return [date(2001, 1, 1) + timedelta(days * n // count) for n in range(count)]


@pytest.mark.parametrize(
    ("dates", "period"),
    [
        (spread(1, 1), "day"),
        (spread(300, 20), "day"),
        (spread(300, 250), "week"),
        (spread(300, 730), "month"),
        (spread(15, 730), "quarter"),
        (spread(200, 365 * 65), "year"),
        ([date(2020, month, 1) for month in range(1, 13)] * 100, "month"),
        ([date(2020, 3, 1), date(2020, 3, 2)], "day"),
        ([date(2019, 1, 1), date(2020, 1, 1)], "year"),
    ],
)
def test_a_readable_period_is_chosen(dates, period):
    assert make_calendar(dates).period == period


def test_a_stray_date_does_not_stretch_the_calendar():
    calendar = make_calendar([date(1970, 1, 1), *spread(100, 365)])
    assert (calendar.labels[0], calendar.labels[-1]) == ("2001-01", "2001-12")


@pytest.mark.parametrize("period", PERIODS)
def test_each_date_lies_in_its_period(period):
    dates = spread(200, 1500)
    calendar = make_calendar(dates, period)
    assert all(
        calendar.starts[calendar.place(day)] <= day <= calendar.end(calendar.place(day)) for day in dates
    )
    assert [calendar.end(p) + timedelta(1) for p in range(len(calendar.starts) - 1)] == calendar.starts[1:]


def test_too_many_periods_are_refused():
    with pytest.raises(InputError, match="longer period"):
        make_calendar(spread(100, 9000), "day")


def test_only_a_jump_in_share_is_a_spike():
    totals = np.array([400] * 12 + [0] + [2000] + [400] * 6)
    shares = np.array([[0.1] * 20, np.linspace(0.05, 0.6, 20), [0.02] * 8 + [0.4] * 12, [0.1] * 20])
    shares[3, 5] = 0.3

    spikes = find_spikes((shares * totals).round().astype(int), totals)

    assert [[(s.place, s.count, s.expected) for s in row] for row in spikes] == [[], [], [], [(5, 120, 40)]]


@pytest.mark.slow
def test_chance_rarely_gives_a_spike_or_a_correlation():
    chance, alarms = np.random.default_rng(0), np.zeros(2)
    for _ in range(60):
        totals = chance.integers(5, 60, 30)
        categories, values = chance.choice(list("abcde"), 300), chance.choice(list("uvwxyz"), (300, 1))
        alarms += (
            any(find_spikes(chance.binomial(totals, 0.2, (5, 30)), totals)),
            any(link.significant for link in correlate(categories.tolist(), values.tolist())[0]),
        )
    assert alarms.max() <= 4


def test_the_tail_is_that_of_fishers_exact_test():
    chance = random.Random(0)
    for _ in range(100):
        a, b, c, d = (chance.randint(0, 30) + (n in (1, 2)) for n in range(4))
        expected = fisher_exact([[a, b], [c, d]], "greater" if a * d > b * c else "less").pvalue
        assert tail_chance(*np.array([[a], [a + b], [a + c]]), a + b + c + d) == pytest.approx([expected])


def test_holms_correction():
    assert holm(np.array([0.04, 0.01, 0.011, 0.6]), 5) == pytest.approx([0.12, 0.05, 0.05, 1])


@pytest.fixture
def dated(any_store):
    found = {url("law", 999): Document(text("law", 999))}
    for n in range(24 * 6):
        for subject, judge in (("law", "Ames"), ("food", "Bell")):
            published = date(2020 + n % 24 // 12, n % 12 + 1, 1 + n % 23)
            fields = {"bench": [judge.upper() if n % 2 else judge, "Cole" if n % 2 else "Dunn"]}
            found[url(subject, n)] = Document(text(subject, n), published=published, fields=fields)
    for n in range(200, 225):
        found[url("space", n)] = Document(text("space", n) + " eclipse", published=date(2021, 4, 8))
    add_pages(any_store, C, found)
    recluster(any_store, 3)
    return any_store


def test_trends_of_categories_and_terms(dated):
    trends = find_trends(Collection(dated, C))

    assert (trends.period, len(trends.labels), [one[:2] for one in trends.omissions]) == (
        "month",
        24,
        [("undated", 1)],
    )
    spikes = [(s.name, trends.labels[spike.place], spike.count) for s in trends.series for spike in s.spikes]
    assert spikes == [(name_of(dated, "space"), "2021-04", 25)]
    terms = find_trends(Collection(dated, C), terms=["Eclipses", "zebra"], period="year")
    assert [series.counts for series in terms.series] == [[0, 25], [0, 0]]
    spiking = {series.name for series in find_spiking_terms(Collection(dated, C), limit=50).series}
    assert spiking == {"eclipse", *text("space", 0, 500).split()}


def test_trends_need_dates(store):
    clustered(store)
    with pytest.raises(InputError, match="No page has a date"):
        find_trends(Collection(store, C))


@pytest.mark.slow
def test_correlations_with_a_list_field_and_another_taxonomy(dated):
    found = find_correlations(Collection(dated, C), "bench")

    assert (found.pages, found.comparisons) == (288, 8)
    assert {(link.category, link.value, link.lift) for link in found.links if link.significant} == {
        (name_of(dated, "law"), "Ames", 2),
        (name_of(dated, "law"), "Bell", 0),
        (name_of(dated, "food"), "Bell", 2),
        (name_of(dated, "food"), "Ames", 0),
    }
    recluster(dated, 3, taxonomy="again")
    assert attributes(Collection(dated, C)) == ["site", "judges", "year", "taxonomy:again"]
    links = find_correlations(Collection(dated, C), "taxonomy:again").links
    assert [link.category for link in links if link.lift > 1] == [
        link.value for link in links if link.lift > 1
    ]
    with pytest.raises(InputError, match="itself"):
        find_correlations(Collection(dated, C), "taxonomy:topics")


def test_gone_pages_count_in_no_trend_and_no_correlation(any_store):
    months = {"law": (1, 2), "food": (2, 3)}
    dated = {
        url(s, n): Document(text(s, n), published=date(2020, months[s][n % 2], 1))
        for s in months
        for n in range(8)
    }
    ids = add_pages(any_store, C, dated)
    recluster(any_store, 2)
    news, law = Collection(any_store, C), name_of(any_store, "law")
    with any_store.write() as connection:
        connection.execute(
            update(pages).where(pages.c.id.in_([ids[url("law", n)] for n in (0, 2, 4)])).values(gone_at=1)
        )

    trends, correlations = find_trends(news), find_correlations(news, "site")

    assert (trends.totals, trends.omissions) == ([1, 8, 4], [])
    assert {series.name: series.counts for series in trends.series}[law] == [1, 4, 0]
    assert find_spiking_terms(news).totals == [1, 8, 4]
    assert correlations.pages == 13
    assert {link.value: link.count for link in correlations.links if link.category == law} == {
        "law.test": 5,
        "food.test": 0,
    }
