import pytest

from tests.searches import add_search, article
from webmine.errors import InputError
from webmine.library.search.results import reading_lists
from webmine.library.search.tiers import ANALYSIS, assign_tiers
from webmine.store.analyses import load_analysis

TEXTS = {
    "a": article(1),
    "gone": None,
    "copy": article(1) + " mirrored",
    "rant": article(2) + " awful",
    "spam": "memory " * 50,
    "b": article(3),
}


def lists(store, keyword=None):
    with store.read() as connection:
        return reading_lists(connection, "search", keyword)


@pytest.mark.parametrize("method", ["consensus", "density"])
def test_only_pages_that_count_get_a_tier(any_store, method):
    add_search(any_store, "memory", TEXTS)
    assert assign_tiers(any_store, "search", method, max_subjectivity=0.6) == []
    [found] = lists(any_store)
    assert [(result.rank, result.outcome) for result in found.without_tier] == [
        (2, "HTTP 404"),
        (3, "near-duplicate"),
        (4, "opinion"),
    ]
    assert found.results[2].detail == "nearly the same text as result 1"
    assert [len(tier) for tier in found.tiers.values()] == [1, 1, 1]
    assert "stuff" in found.results[4].reason
    with any_store.read() as connection:
        assert len(load_analysis(connection, "search", ANALYSIS)["density_fit"]["elbow"]) == 3


def test_opinion_comes_back_without_the_limit(store):
    add_search(store, "memory", TEXTS)
    assign_tiers(store, "search", max_subjectivity=0.6)
    assign_tiers(store, "search")
    rant = lists(store)[0].results[3]
    assert (rant.outcome, rant.detail, bool(rant.tier)) == ("ok", None, True)


def test_warnings(store):
    add_search(store, "memroy", {"a": article(1)})
    add_search(store, "awful", {"rant": "awful"})
    add_search(store, "nothing", {})
    unmentioned, opinion = assign_tiers(store, "search", max_subjectivity=0.5)
    assert 'No result mentions the keyword "memroy".' in unmentioned
    assert '"awful" was left out' in opinion
    assert [found.keyword for found in lists(store)] == ["memroy", "awful", "nothing"]


def test_an_empty_collection_and_a_wrong_method(store):
    assert assign_tiers(store, "search") == []
    with pytest.raises(InputError, match="consensus or density"):
        assign_tiers(store, "search", "magic")


def test_moves_since_the_search_before(any_store):
    for keyword, urls in [("memory", "xy"), ("other", "x"), ("memory", "abc"), ("Memory", "bda")]:
        add_search(any_store, keyword, {url: article(url) if url in "ab" else None for url in urls})
        assign_tiers(any_store, "search")
    moved, unmoved = lists(any_store)
    assert [result.move for result in moved.results] == ["up 1, was average", "new", "down 2, was high"]
    assert [result.url for result in moved.dropped] == ["c"]
    assert (unmoved.previous_at, unmoved.results[0].move) == (None, "")
    assert lists(any_store, "MEMORY") == [moved]
