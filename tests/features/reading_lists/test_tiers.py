import lzma

import pytest
from sqlalchemy import func, select

from tests.releases.stores import RELEASED
from tests.searches import add_search, article, best_first, lesson
from webmine.errors import InputError
from webmine.features.reading_lists.results import reading_lists
from webmine.features.reading_lists.tiering import ANALYSIS, assign_tiers, reassign_tiers
from webmine.store.analyses import load_analysis
from webmine.store.database import Collection, Store
from webmine.store.schema import results, searches
from webmine.text.meaning.model import ModelNames

TEXTS = {
    "a": lesson(1),
    "gone": None,
    "copy": lesson(1) + " mirrored",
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
    assert assign_tiers(Collection(any_store, "search"), method, max_subjectivity=0.6) == []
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
    assign_tiers(Collection(store, "search"), max_subjectivity=0.6)
    assign_tiers(Collection(store, "search"))
    rant = lists(store)[0].results[3]
    assert (rant.outcome, rant.detail, bool(rant.tier)) == ("ok", None, True)


@pytest.mark.parametrize("method", ["consensus", "density"])
def test_a_search_leaves_other_keywords_as_they_are(store, method):
    add_search(store, "memory", TEXTS)
    assign_tiers(Collection(store, "search"), method, max_subjectivity=0.6)
    [before] = lists(store)
    add_search(store, "heap", {name: article(name, "heap") for name in "xyz"})
    assign_tiers(Collection(store, "search"), keys={"heap"})
    assert lists(store, "memory") == [before]
    reassign_tiers(Collection(store, "search"))
    assert lists(store, "memory")[0].results[3].outcome == "opinion"


@pytest.mark.parametrize(
    ("keyword", "texts", "advice"),
    [
        ("memroy", {"a": article(1)}, "No page explains this keyword. Did you mean “memory”?"),
        ("flash memory", {"a": article(1)}, "try a wider wording, such as “memory”."),
        ("memory palace", {"a": article(1)}, "try a wider wording."),
        ("memroy palace", {"a": article(1)}, "try a wider wording."),
        ("neural networks", {}, "try a wider wording."),
        ("memory", {"gone": None}, "None of the results could be read."),
    ],
)
def test_a_keyword_without_a_high_page_gets_advice(store, keyword, texts, advice):
    add_search(store, keyword, texts)
    assign_tiers(Collection(store, "search"))
    assert advice in lists(store)[0].advice


def test_another_form_of_the_keyword_raises_no_doubt(store):
    add_search(store, "memories", {"a": article(1)})
    assert assign_tiers(Collection(store, "search")) == []
    assert not lists(store)[0].advice


def test_a_list_says_which_parts_of_a_keyword_are_covered(store):
    add_search(store, "memory and volcanoes", {"a": article(1)})
    assign_tiers(Collection(store, "search"))
    assert lists(store)[0].coverage == "Covered: “memory”. Not found: “volcanoes”."


def test_a_missing_model_is_said_once(store, tmp_path):
    for keyword in ("memory", "heap"):
        add_search(store, keyword, {keyword: article(1, keyword)})
    [warning] = assign_tiers(Collection(store, "search"), model_names=ModelNames(str(tmp_path)))
    assert "ranked by their words alone" in warning
    assert [found.results[0].tier for found in lists(store)] == ["high", "high"]


def test_the_searches_of_a_first_release_store_can_be_judged_again(tmp_path):
    (tmp_path / "webmine.db").write_bytes(lzma.decompress((RELEASED / "0001.db.xz").read_bytes()))
    with Store(tmp_path) as store:
        with store.read() as connection:
            collection = connection.scalar(select(searches.c.collection))
        reassign_tiers(Collection(store, collection))
        with store.read() as connection:
            assert connection.scalar(select(func.count(results.c.passage_url))) > 0


def test_warnings(store):
    add_search(store, "memroy", {"a": article(1)})
    add_search(store, "awful", {"rant": "awful"})
    add_search(store, "nothing", {})
    unmentioned, opinion = assign_tiers(Collection(store, "search"), max_subjectivity=0.5)
    assert 'No result mentions the keyword "memroy".' in unmentioned
    assert '"awful" was left out' in opinion
    assert [found.keyword for found in lists(store)] == ["memroy", "awful", "nothing"]


def test_an_empty_collection_and_a_wrong_method(store):
    assert assign_tiers(Collection(store, "search")) == []
    with pytest.raises(InputError, match="consensus or density"):
        assign_tiers(Collection(store, "search"), "magic")


def test_moves_since_the_search_before(any_store):
    for keyword, urls in [("memory", "xy"), ("other", "x"), ("memory", "abc"), ("Memory", "bda")]:
        add_search(any_store, keyword, best_first(urls))
        assign_tiers(Collection(any_store, "search"))
    moved, unmoved = lists(any_store)
    assert [result.move for result in moved.results] == ["up 1, was average", "new", "down 2, was high"]
    assert [result.url for result in moved.dropped] == ["c"]
    assert (unmoved.previous_at, unmoved.results[0].move) == (None, "")
    assert lists(any_store, "MEMORY") == [moved]
