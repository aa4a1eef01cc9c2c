import random

import pytest

from tests.features.categories.subjects import (
    C,
    add,
    clustered,
    filed,
    name_of,
    recluster,
    subjects_in,
    text,
    url,
)
from tests.stored import add_pages
from webmine.errors import InputError
from webmine.features.categories import count_unfiled, edits, require_taxonomy, reshaping
from webmine.features.categories.classify import classify_pages
from webmine.features.categories.queries import writing
from webmine.features.categories.taxonomy import Category, mistyped
from webmine.store.database import Collection

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("any_store", "k"), [("sqlite", 2), ("postgresql", 6)], indirect=["any_store"])
def test_a_rename_and_a_move_outlast_new_pages_and_clusterings(any_store, k):
    clustered(any_store)
    edits.rename_category(Collection(any_store, C), name_of(any_store, "law").upper(), " Courts ")
    edits.move_pages(Collection(any_store, C), [url("food", 3)], "courts")
    add(any_store, ["sport", "law", "food"], range(12, 18))
    add_pages(any_store, C, {url("food", 3): text("sport", 99)})

    taxonomy = recluster(any_store, k, seed=k).taxonomy

    assert subjects_in(any_store, "Courts") == {"law": 18, "food": 1}
    assert (len(taxonomy.categories), taxonomy.pages, count_unfiled(Collection(any_store, C), taxonomy)) == (
        k,
        54,
        0,
    )


def test_a_new_subject_leaves_the_named_category_it_was_filed_in(store):
    clustered(store, ("sport", "law"))
    for subject in ("sport", "law"):
        edits.rename_category(Collection(store, C), name_of(store, subject), subject)
    add(store, ["space"])
    add(store, ["law"], range(12, 80))
    classify_pages(Collection(store, C))

    recluster(store, 3)

    assert subjects_in(store, "law") == {"law": 80}
    assert subjects_in(store, "sport") == {"sport": 12}
    assert subjects_in(store, name_of(store, "space")) == {"space": 12}


def test_merges_splits_and_deletes_are_respected(any_store):
    clustered(any_store, ("sport", "law", "food", "space", "music"))
    reshaping.merge_categories(
        Collection(any_store, C), [name_of(any_store, s) for s in ("sport", "food", "law")], "Life"
    )
    reshaping.split_category(Collection(any_store, C), "Life", 2)
    reshaping.delete_category(Collection(any_store, C), name_of(any_store, "music"))
    before = {page: name for page, name in filed(any_store).items() if "space" not in page}
    assert len(before) == 36 and all(name.startswith("Life: ") for name in before.values())
    add(any_store, ["music"], range(12, 15))

    taxonomy = recluster(any_store, 4, seed=3).taxonomy

    assert {page: name for page, name in filed(any_store).items() if "space" not in page} == before
    assert (len(taxonomy.categories), taxonomy.set_aside) == (4, 15)
    assert recluster(any_store, 5, fresh=True).taxonomy.pages == 63


def test_fewer_clusters_than_edited_categories_is_explained(store):
    clustered(store)
    edits.rename_category(Collection(store, C), 1, "One")
    edits.rename_category(Collection(store, C), "2", "Two")
    assert "There are 3 topics, not 2" in recluster(store, 2).notes[-1]
    edits.rename_category(Collection(store, C), 3, "Three")
    assert "Every page is in an edited category" in recluster(store, 5).notes[-1]


def test_a_query_takes_its_matches_now_and_later_but_not_moved_pages(any_store):
    add_pages(any_store, C, {url(s, 90): text(s, 90) + " scandal" for s in ("sport", "law", "food")})
    clustered(any_store)
    food = name_of(any_store, "food")
    edits.move_pages(Collection(any_store, C), [url("food", 90)], food)

    summary = reshaping.create_category(Collection(any_store, C), "Scandals", "scandals")
    add_pages(any_store, C, {url("law", 91): text("law", 91) + " scandal", url("law", 92): text("law", 90)})
    classify_pages(Collection(any_store, C))

    assert summary.startswith("Created 'Scandals' with 2 pages. It took 1 from '")
    assert summary.endswith("'. Left where they were moved: 1 matching page.")
    assert len(recluster(any_store, 3, seed=1).taxonomy.categories) == 4
    assert subjects_in(any_store, "Scandals") == {"sport": 1, "law": 2}
    reshaping.delete_category(Collection(any_store, C), "Scandals")
    assert subjects_in(any_store, name_of(any_store, "law")) == {"law": 15}


def test_a_category_made_by_hand_learns_from_the_pages_moved_there(store):
    clustered(store)
    reshaping.create_category(Collection(store, C), "Sky")
    add(store, ["space"])
    edits.move_pages(Collection(store, C), ["space-0", "space.test/space-1/", url("space", 2)], "Sky")

    classify_pages(Collection(store, C))

    assert subjects_in(store, "Sky") == {"space": 12}


def test_moving_to_a_new_name_makes_it_unless_it_looks_like_a_slip(store):
    clustered(store)
    page = [url("law", 0)]
    assert (
        edits.move_pages(Collection(store, C), page, "Reading")
        == "Moved 1 page to the new category 'Reading'."
    )
    with pytest.raises(InputError, match=r"Did you mean 'Reading'.*--new"):
        edits.move_pages(Collection(store, C), page, "Raeding")
    with pytest.raises(InputError, match="no category number 9"):
        edits.move_pages(Collection(store, C), page, "9")
    edits.move_pages(Collection(store, C), page, "2024", new=True)
    edits.move_pages(Collection(store, C), page, "Leading", new=True)
    edits.move_pages(Collection(store, C), page, "2024")
    assert filed(store)[page[0]] == "2024"


@pytest.mark.parametrize(
    ("known", "typed", "is_slip"),
    [
        ("Sport", "Sports", True),
        ("Tax law", "taxlaw", True),
        ("Film, awards", "film awards", True),
        ("Part A", "Part B", False),
        ("Cases 2023", "Cases 2024", False),
        ("Relevant", "Irrelevant", False),
        ("Sport", "Sport news", False),
    ],
)
def test_slips(known, typed, is_slip):
    assert bool(mistyped([Category(1, known)], typed)) == is_slip


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda s: edits.rename_category(Collection(s, C), 2, "courts"), "already called 'Courts'"),
        (lambda s: edits.rename_category(Collection(s, C), 2, " "), "cannot be empty"),
        (lambda s: edits.rename_category(Collection(s, C), 2, "a\x00b"), "control characters"),
        (
            lambda s: edits.rename_category(Collection(s, C), "Corts", "x"),
            r"Did you mean 'Courts' \(number 1\)",
        ),
        (lambda s: edits.move_pages(Collection(s, C), [url("law", 0), "nowhere"], 1), "no page 'nowhere'"),
        (lambda s: reshaping.merge_categories(Collection(s, C), [1, "Courts"]), "two different"),
        (lambda s: reshaping.split_category(Collection(s, C), 1, 13), "too few different pages"),
        (lambda s: reshaping.create_category(Collection(s, C), "x", "zebra"), "No page matches"),
        (lambda s: reshaping.create_category(Collection(s, C), "x", "?!"), "holds no word"),
    ],
)
def test_a_refused_edit_changes_nothing(store, edit, message):
    clustered(store)
    edits.rename_category(Collection(store, C), 1, "Courts")
    before = require_taxonomy(Collection(store, C))
    with pytest.raises(InputError, match=message):
        edit(store)
    assert require_taxonomy(Collection(store, C)) == before


@pytest.mark.parametrize(("any_store", "seed"), [("sqlite", 0), ("postgresql", 1)], indirect=["any_store"])
def test_undo_retraces_any_run_of_edits(any_store, seed):
    store, chance = any_store, random.Random(seed)
    clustered(store, ("sport", "law", "food", "space"))

    def state():
        return filed(store), require_taxonomy(Collection(store, C))

    def some():
        return chance.choice(require_taxonomy(Collection(store, C)).categories).number

    choices = [
        lambda name: edits.rename_category(Collection(store, C), some(), name),
        lambda name: edits.move_pages(Collection(store, C), [url("law", chance.randrange(12))], some()),
        lambda name: edits.move_pages(Collection(store, C), [url("food", chance.randrange(12))], name),
        lambda name: reshaping.merge_categories(Collection(store, C), [some(), some()]),
        lambda name: reshaping.split_category(Collection(store, C), some()),
        lambda name: reshaping.delete_category(Collection(store, C), some()),
        lambda name: reshaping.create_category(
            Collection(store, C), name, chance.choice([None, "comet", "oven OR goal"])
        ),
        lambda name: recluster(store, chance.randint(2, 6)),
    ]
    states = []
    while len(states) < 12:
        before = state()
        try:
            chance.choice(choices)(f"Name {len(states)}")
        except InputError:
            continue
        states.append(before)
        taxonomy = require_taxonomy(Collection(store, C))
        assert taxonomy.pages + taxonomy.set_aside == 48
        assert len({category.name for category in taxonomy.categories}) == len(taxonomy.categories)
    for before in reversed(states):
        edits.undo(Collection(store, C))
        assert state() == before
    with pytest.raises(InputError, match="nothing to undo"):
        edits.undo(Collection(store, C))


def test_undo_files_again_the_pages_that_came_since(store):
    clustered(store)
    law = name_of(store, "law")
    reshaping.merge_categories(Collection(store, C), [name_of(store, "sport"), law])
    edits.move_pages(Collection(store, C), [url("food", 0)], "Mine")
    add(store, ["law"], range(12, 16))
    add_pages(store, C, {url("food", 50): text("food", 0)})
    classify_pages(Collection(store, C))

    assert edits.undo(Collection(store, C)) == "Undone: Moved 1 page to the new category 'Mine'."
    edits.undo(Collection(store, C))

    assert subjects_in(store, law) == {"law": 16}
    assert subjects_in(store, name_of(store, "food")) == {"food": 13}


def test_only_the_latest_steps_are_kept(any_store, monkeypatch):
    monkeypatch.setattr(writing, "MAX_STEPS", 2)
    clustered(any_store)
    for name in "ABC":
        edits.rename_category(Collection(any_store, C), 1, name)
    assert [step.summary for step in require_taxonomy(Collection(any_store, C)).history] == [
        "Renamed 'B' to 'C'.",
        "Renamed 'A' to 'B'.",
    ]


def test_an_edit_made_during_a_slow_one_is_not_lost(any_store):
    clustered(any_store)
    interruptions = [lambda: edits.rename_category(Collection(any_store, C), 3, "Meanwhile")]

    def slow_merge(draft):
        while interruptions:
            interruptions.pop()()
        return reshaping._merge(draft, [1, 2], "Both")

    reshaping._apply(Collection(any_store, C), None, slow_merge)

    assert [c.name for c in require_taxonomy(Collection(any_store, C)).categories] == ["Both", "Meanwhile"]
