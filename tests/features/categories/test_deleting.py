"""Deleting a category that was made from a query gives its pages back."""

import pytest

from tests.features.categories.subjects import WORDS, C, add, clustered, name_of, recluster, text, url
from tests.stored import add_pages
from webmine import api


def any_word(subject):
    return " OR ".join(WORDS[subject].split())


def sizes(store):
    taxonomy = api.load_taxonomy(store, C)
    return {category.name: category.size for category in taxonomy.categories}, taxonomy.set_aside


def test_a_cluster_that_the_query_emptied_comes_back_and_undo_retraces_it(any_store):
    clustered(any_store, ("sport", "law", "food", "space"))
    api.delete_category(any_store, C, name_of(any_store, "space"))
    before = sizes(any_store)
    api.create_category(any_store, C, "Mine", f"{any_word('law')} OR {any_word('space')}")
    between = sizes(any_store)
    add(any_store, ["food"], [50])  # it waits for `classify`

    said = api.delete_category(any_store, C, "Mine")

    assert sizes(any_store) == before
    assert (
        said
        == "Deleted 'Mine' and filed 12 pages again. Set aside, for being like a deleted category: 12 pages."
    )
    api.undo(any_store, C)
    assert sizes(any_store) == between
    api.redo(any_store, C)
    assert sizes(any_store) == before


@pytest.mark.parametrize("order", ["AB", "BA"])
def test_pages_go_back_through_several_queries(store, order):
    clustered(store)
    before = sizes(store)
    api.create_category(store, C, "A", f"{any_word('law')} OR {any_word('food')} OR {any_word('sport')}")
    api.create_category(store, C, "B", any_word("law"))
    for name in order:
        api.delete_category(store, C, name)
    assert sizes(store) == before


def test_pages_follow_the_edits_made_since_and_later_ones_are_classified(store):
    add_pages(store, C, {url("sport", 90): text("sport", 90) + " scandal"})
    clustered(store, ("sport", "law", "food", "space"))
    law, space = name_of(store, "law"), name_of(store, "space")
    api.create_category(store, C, "Mine", f"scandal OR {any_word('law')}")
    api.merge_categories(store, C, [name_of(store, "food"), name_of(store, "sport")], "Leisure")
    add(store, ["law"], range(12, 15))
    recluster(store, 2)

    assert api.delete_category(store, C, "Mine") == "Deleted 'Mine' and filed its 16 pages again."
    assert sizes(store) == ({"Leisure": 25, law: 15, space: 12}, 0)
