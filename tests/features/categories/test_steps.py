"""Undo and redo, and edits that must hit only what was meant."""

import random

import pytest

from tests.features.categories.subjects import C, add, clustered, filed, recluster, text, url
from tests.stored import add_pages
from webmine.errors import InputError
from webmine.features.categories import (
    PagePassage,
    Recipe,
    analyse_topics,
    cluster_collection,
    edits,
    members,
    require_taxonomy,
    reshaping,
)
from webmine.features.categories.classify import classify_pages
from webmine.features.categories.queries.reading import load_filings
from webmine.features.categories.taxonomy import Seen, Stale
from webmine.features.explore.criteria import Criteria
from webmine.features.explore.sets import save_set
from webmine.store.database import Collection
from webmine.store.prepared import digest_of

pytestmark = pytest.mark.slow


def state(store):
    taxonomy = require_taxonomy(Collection(store, C))
    with store.read() as connection:
        return taxonomy.categories, taxonomy.history, sorted(load_filings(connection, taxonomy.id))


def test_any_walk_of_undo_and_redo_meets_the_same_states(any_store):
    store = any_store
    clustered(store)
    states = [state(store)]
    for edit in (
        lambda: edits.rename_category(Collection(store, C), 1, "First"),
        lambda: edits.move_pages(Collection(store, C), [url("law", 0)], "Mine"),
        lambda: reshaping.create_category(Collection(store, C), "Goals", "goal"),
        lambda: recluster(store, 2),
    ):
        edit()
        states.append(state(store))
    place, chance = len(states) - 1, random.Random(1)
    for step in [-1] * 4 + [1] * 4 + [chance.choice((-1, 1)) for _ in range(12)]:
        if 0 <= place + step < len(states):
            (edits.redo if step > 0 else edits.undo)(Collection(store, C))
            place += step
            assert state(store) == states[place]


def test_redo_files_later_pages_and_ends_with_a_new_edit(store):
    clustered(store)
    reshaping.merge_categories(Collection(store, C), [1, 2], "Both")
    edits.undo(Collection(store, C))
    add(store, ["sport", "law", "food"], [20])
    classify_pages(Collection(store, C))
    assert edits.redo(Collection(store, C)).startswith("Redone: Merged")
    assert sorted(category.size for category in require_taxonomy(Collection(store, C)).categories) == [13, 26]

    edits.undo(Collection(store, C))
    edits.rename_category(Collection(store, C), 1, "Instead")
    with pytest.raises(InputError, match="nothing to redo"):
        edits.redo(Collection(store, C))


def test_an_edit_of_a_category_that_was_seen_otherwise_is_refused(store):
    one = clustered(store).taxonomy.category(1)
    before = state(store)
    for seen in (Seen(1, "Another"), Seen(9, one.name)):
        with pytest.raises(Stale):
            edits.move_pages(Collection(store, C), [url("law", 0)], seen)
    with pytest.raises(Stale):
        reshaping.merge_categories(Collection(store, C), [2, Seen(1, one.name, one.size - 1)])
    assert state(store) == before
    assert reshaping.delete_category(Collection(store, C), Seen(1, one.name, one.size)).startswith("Deleted")


def test_a_set_does_not_replace_the_taxonomy_whose_name_it_has(store):
    clustered(store)
    for name in ("Topics", "law"):
        save_set(Collection(store, C), name, Criteria(site="law.test"))
    with pytest.raises(InputError, match="already a taxonomy 'topics'"):
        cluster_collection(Collection(store, C), Recipe(set_name="Topics"))
    for k in (1, 2):
        assert (
            len(cluster_collection(Collection(store, C), Recipe(k, set_name="law")).taxonomy.categories) == k
        )


def test_passages_move_alone_stay_put_and_take_their_page_along(store):
    pages = {
        url(s, n): "\n\n".join(text(s, 3 * n + part) for part in range(3))
        for s in ("law", "food")
        for n in range(4)
    }
    add_pages(store, C, pages)
    cluster_collection(Collection(store, C), Recipe(2, by="paragraph"))
    home = filed(store)[url("law", 0)]

    edits.move_passages(Collection(store, C), [PagePassage("law-0", 2, digest_of(text("law", 1)))], "Mine")
    taxonomy = cluster_collection(Collection(store, C), Recipe(2)).taxonomy
    assert [
        (m.url, m.part) for m in members(Collection(store, C), taxonomy, taxonomy.category("Mine").number)
    ] == [(url("law", 0), 2)]
    assert filed(store)[url("law", 0)] == filed(store)[url("law", 1)] != "Mine"
    edits.move_passages(Collection(store, C), [PagePassage("law-0", 3)], "Mine")
    assert filed(store)[url("law", 0)] == "Mine" != home

    before = state(store)
    with pytest.raises(Stale):
        edits.move_passages(
            Collection(store, C), [PagePassage("law-1", 1, digest_of("Its earlier text."))], "Mine"
        )
    with pytest.raises(InputError, match="from 1 to 3"):
        edits.move_passages(Collection(store, C), [PagePassage("law-1", 4)], "Mine")
    assert state(store) == before
    assert (
        edits.move_pages(Collection(store, C), ["law-1"], "Mine")
        == "Moved 1 page, with 3 passages, to 'Mine'."
    )


def test_the_newer_query_wins_whatever_its_number_and_after_a_merge(store):
    add(store, ["sport", "law"])
    add_pages(
        store, C, {url("law", 20): "bail", url("law", 21): "anticipatory bail", url("law", 22): "surety"}
    )
    recluster(store, 2)
    reshaping.create_category(Collection(store, C), "Spare")
    reshaping.create_category(Collection(store, C), "Bail", "bail")
    reshaping.delete_category(Collection(store, C), "Spare")
    assert "It took 1 from 'Bail'" in reshaping.create_category(
        Collection(store, C), "Early", '"anticipatory bail"'
    )
    reshaping.create_category(Collection(store, C), "Surety", "surety")
    reshaping.merge_categories(Collection(store, C), ["Bail", "Surety"])

    add_pages(store, C, {url("law", 23): "on anticipatory bail", url("law", 24): "on bail"})
    classify_pages(Collection(store, C))
    assert [filed(store)[url("law", n)] for n in (21, 23, 24)] == ["Early", "Early", "Bail"]


def test_the_close_of_a_crawl_says_what_it_set_aside(store):
    clustered(store)
    reshaping.delete_category(Collection(store, C), filed(store)[url("food", 0)])
    add(store, ["food", "law"], [20])
    assert (
        "Set aside, for being like a deleted category: 1 page."
        in analyse_topics(Collection(store, C)).notes[0]
    )
