"""The close of a crawl: little work for few new pages, and no failure while a person edits."""

from itertools import count

import pytest

from tests.features.categories.subjects import C, add, clustered, filed, name_of, text, url
from tests.stored import add_pages
from webmine.features.categories import (
    Recipe,
    analyse_topics,
    classify,
    closing,
    cluster_collection,
    count_unfiled,
    draft,
    edits,
    members,
    require_taxonomy,
    reshaping,
    units,
)
from webmine.store.database import Collection

pytestmark = pytest.mark.slow


@pytest.fixture
def large(monkeypatch):
    """Let a few dozen pages count as a large collection, and a dozen more as few."""
    monkeypatch.setattr(closing, "_MANY_PAGES", 10)
    monkeypatch.setattr(closing, "_GROWTH", 1.5)


def meanwhile(monkeypatch, module, name, edit):
    """Run an edit each time before the function does."""
    original = getattr(module, name)

    def interrupted(*arguments):
        edit()
        return original(*arguments)

    monkeypatch.setattr(module, name, interrupted)


def test_a_few_new_pages_are_filed_without_reading_the_others(any_store, large, monkeypatch):
    add(any_store, ["sport", "law", "food"])
    analyse_topics(Collection(any_store, C), 3)
    add_pages(any_store, C, {"both": "oven flour goal striker"})
    edits.move_pages(Collection(any_store, C), ["both"], "Both")
    edits.move_pages(Collection(any_store, C), [url("food", 0)], name_of(any_store, "sport"))
    before = filed(any_store)
    new = {"new": text("law", 50), "alike": "goal, oven, striker, flour", url("sport", 1): text("food", 9)}
    add_pages(any_store, C, new | {url("food", 0): text("food", 70)})
    monkeypatch.delattr(units, "count_terms")

    found = analyse_topics(Collection(any_store, C))

    law, food = name_of(any_store, "law"), name_of(any_store, "food")
    assert filed(any_store) == before | {"new": law, "alike": "Both", url("sport", 1): food}
    assert found.notes == ["Filed 4 new or changed pages under the taxonomy 'topics'."]
    assert found.taxonomy.evaluation.outdated and not count_unfiled(Collection(any_store, C), found.taxonomy)
    [new] = [
        m
        for m in members(Collection(any_store, C), found.taxonomy, found.taxonomy.category(law).number)
        if m.url == "new"
    ]
    assert new.how == "classified" and new.confidence > 0.8 and new.typicality > 0.8


def test_queries_and_passages_count_for_a_few_new_pages(store, large, monkeypatch):
    add(store, ["sport", "law"])
    add_pages(store, C, {"old": "zebra " + text("law", 70)})
    cluster_collection(Collection(store, C), Recipe(k=2, by="paragraph"))
    reshaping.create_category(Collection(store, C), "Zebras", "zebra")
    mixed = "\n\n".join([text("sport", 71), text("law", 72), text("sport", 73)])
    add_pages(store, C, {"a": "zebra " + text("sport", 70), "b": mixed})
    monkeypatch.delattr(units, "count_terms")

    analyse_topics(Collection(store, C))

    assert (filed(store)["a"], filed(store)["b"]) == ("Zebras", name_of(store, "sport"))


def test_all_is_read_and_evaluated_again_after_much_growth(store, large):
    clustered(store)
    add(store, ["law"], range(12, 40))
    assert analyse_topics(Collection(store, C)).taxonomy.evaluation.measures["documents"] == 64


def test_centres_from_before_an_undo_are_not_used(store, large):
    clustered(store)
    reshaping.merge_categories(Collection(store, C), [name_of(store, "sport"), name_of(store, "law")])
    edits.undo(Collection(store, C))
    add(store, ["law"], [50])
    analyse_topics(Collection(store, C))
    assert filed(store)[url("law", 50)] == filed(store)[url("law", 0)]


@pytest.mark.parametrize(("any_store", "k"), [("sqlite", 2), ("postgresql", None)], indirect=["any_store"])
def test_endless_renaming_does_not_stop_the_filing(any_store, monkeypatch, k):
    clustered(any_store)
    add(any_store, ["law"], [50])
    monkeypatch.setattr(draft, "ATTEMPTS", 2)
    names = map("Name {}".format, count())
    for module, name in (draft, "_save"), (classify, "_save_arrivals"):
        meanwhile(
            monkeypatch,
            module,
            name,
            lambda: edits.rename_category(Collection(any_store, C), 1, next(names)),
        )

    found = analyse_topics(Collection(any_store, C), k)

    assert filed(any_store)[url("law", 50)] == filed(any_store)[url("law", 0)]
    assert found.taxonomy.category(1).name.startswith("Name ")
    assert ("webmine cluster -k 2" in found.notes[-1]) == (k == 2)


def test_a_page_that_is_moved_while_it_is_filed_stays_moved(store, large, monkeypatch):
    clustered(store)
    add(store, ["law"], [50, 51])
    meanwhile(
        monkeypatch,
        classify,
        "_save_arrivals",
        lambda: edits.move_pages(Collection(store, C), [url("law", 50)], "Mine"),
    )

    analyse_topics(Collection(store, C))

    assert [filed(store)[url("law", n)] for n in (50, 51)] == ["Mine", name_of(store, "law")]


def test_pages_wait_with_a_note_under_endless_reshaping(store, large, monkeypatch):
    monkeypatch.setattr(classify, "ATTEMPTS", 2)
    clustered(store)
    add(store, ["law"], [50])
    meanwhile(
        monkeypatch,
        classify,
        "_save_arrivals",
        lambda: reshaping.split_category(Collection(store, C), 1) and edits.undo(Collection(store, C)),
    )

    assert "1 page must wait" in analyse_topics(Collection(store, C)).notes[0]
    assert count_unfiled(Collection(store, C), require_taxonomy(Collection(store, C))) == 1
