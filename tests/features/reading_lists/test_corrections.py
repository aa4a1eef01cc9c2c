"""A teacher's choices, and the lists that must outlast a bad search."""

import pytest

from tests.searches import add_search, article
from webmine.errors import InputError
from webmine.features.reading_lists import queries
from webmine.features.reading_lists.corrections import remove_keywords, set_tier
from webmine.features.reading_lists.results import describe_unsearched, reading_lists
from webmine.features.reading_lists.tiering import assign_tiers
from webmine.store.database import Collection

A, B, C = (f"http://a.test/{name}" for name in "abc")


def search(store, keyword, *urls):
    add_search(store, keyword, {url: article(url) for url in urls})
    assign_tiers(Collection(store, "search"))


def lists(store):
    with store.read() as connection:
        return reading_lists(connection, "search")


def test_a_choice_outlasts_searches_until_it_is_taken_back(any_store):
    search(any_store, "memory", A, B, C)
    search(any_store, "other", A, B, C)
    own = [(result.url, result.tier) for result in lists(any_store)[1].results]
    set_tier(Collection(any_store, "search"), "Memory", f"{C}#part", "high")
    set_tier(Collection(any_store, "search"), "memory", A, "hidden")
    search(any_store, "memory", A, B)

    memory, other = lists(any_store)
    pinned = memory.tiers["high"][0]
    assert (pinned.url, pinned.is_chosen, pinned.move) == (C, True, "no longer a result")
    assert "You pinned" in pinned.reason and [result.url for result in memory.hidden] == [A]
    assert [(result.url, result.tier) for result in other.results] == own

    for url in (A, C):
        set_tier(Collection(any_store, "search"), "memory", url, "auto")
    assert [(r.url, r.is_chosen) for r in lists(any_store)[0].results] == [(A, False), (B, False)]


@pytest.mark.parametrize(
    ("keyword", "url", "tier", "cause"),
    [
        ("memroy", A, "high", "Did you mean"),
        ("memory", C, "high", "not among the results"),
        ("memory", A, "top", "no tier 'top'"),
    ],
)
def test_a_wrong_choice_is_refused(store, keyword, url, tier, cause):
    search(store, "memory", A)
    with pytest.raises(InputError, match=cause):
        set_tier(Collection(store, "search"), keyword, url, tier)


@pytest.mark.parametrize(("hits", "cause"), [([], "found nothing"), ([B], "has not finished")])
def test_a_search_that_falls_short_leaves_the_list_standing(any_store, hits, cause):
    search(any_store, "memory", A)
    with any_store.write() as connection:
        queries.save_search(connection, "search", "memory", "memory", "x", [*map(queries.NewResult, hits)])
    assign_tiers(Collection(any_store, "search"))
    [kept] = lists(any_store)
    assert [result.url for result in kept.results] == [A] and cause in kept.setback


def test_keywords_are_removed_all_or_none_and_the_unsearched_are_named(any_store):
    with any_store.write() as connection:
        queries.place_keywords(connection, "search", {"stacks": "Unit 1", "heaps": "Unit 1", "memory": ""})
    search(any_store, "memory", A)
    search(any_store, "heaps")
    assert [(one.keyword, one.unit) for one in lists(any_store)] == [("heaps", "Unit 1"), ("memory", "")]
    with any_store.read() as connection:
        assert describe_unsearched(connection, "search").endswith("1 topic: stacks.")

    with pytest.raises(InputError, match="queues"):
        remove_keywords(Collection(any_store, "search"), ["memory", "queues"])
    remove_keywords(Collection(any_store, "search"), ["Memory", "stacks"])
    assert [one.keyword for one in lists(any_store)] == ["heaps"]
    with any_store.read() as connection:
        assert describe_unsearched(connection, "search") == ""
