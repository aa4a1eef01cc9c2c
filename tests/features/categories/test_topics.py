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
from webmine.features.categories import (
    Recipe,
    analyse_topics,
    cluster_collection,
    count_unfiled,
    edits,
    list_taxonomies,
    map_points,
    members,
    render_topics,
    require_taxonomy,
    reshaping,
    units,
)
from webmine.features.categories.queries.reading import cache_path
from webmine.pages.document import Document, Segment
from webmine.store.database import Collection
from webmine.store.pages import delete_pages
from webmine.store.sets import insert_set, remove_set
from webmine.toolkit.commands import console

pytestmark = pytest.mark.slow


def test_clusters_are_stored_with_their_descriptions(any_store):
    add(any_store, ["sport", "law", "food"])
    taxonomy = recluster(any_store, 3).taxonomy

    assert [(c.number, c.size) for c in taxonomy.categories] == [(1, 12), (2, 12), (3, 12)]
    law = taxonomy.category(name_of(any_store, "law"))
    assert subjects_in(any_store, law.name) == {"law": 12}
    assert set(law.terms) <= set(text("law", 0, 500).split())
    assert law.cohesion > 0.8 and law.distinctness == pytest.approx(1)
    typicality = [member.typicality for member in members(Collection(any_store, C), taxonomy, law.number)]
    assert typicality == sorted(typicality, reverse=True)
    assert (
        members(Collection(any_store, C), taxonomy, law.number, offset=2, limit=3)
        == members(Collection(any_store, C), taxonomy, law.number)[2:5]
    )
    points = map_points(Collection(any_store, C), taxonomy)
    assert len({(point.x, point.y) for point in points}) == 36
    assert len({point.category for point in map_points(Collection(any_store, C), taxonomy, 10)}) == 3


def test_copies_are_one_example(store):
    add_pages(store, C, {f"{name}{n}": Document(text("law", name), name) for name in "ab" for n in range(2)})
    assert sorted(member.title for member in recluster(store, 1).examples[1]) == ["a", "b"]


def test_a_plain_clustering_gives_exactly_k(store):
    clustered(store)
    for k in (7, 2, 1, 4):
        recluster(store, k, seed=k)
        assert len(filed(store)) == 36 and len(set(filed(store).values())) == k


@pytest.mark.parametrize(
    "texts", [["goal"], ["goal striker", "oven flour"], ["", "!"], ["goal striker"] * 3, ["", "goal", "oven"]]
)
@pytest.mark.parametrize("k", [None, 5])
def test_tiny_collections_have_a_result_and_take_new_pages(store, texts, k):
    assert analyse_topics(Collection(store, C), k) is None
    add_pages(store, C, {f"u{n}": words for n, words in enumerate(texts)})

    topics = analyse_topics(Collection(store, C), k)

    assert topics.taxonomy.pages == len(texts)
    assert bool(topics.notes) == (k == 5)
    with console.capture() as shown:
        console.print(render_topics(topics))
    assert topics.taxonomy.categories[0].name in shown.get()
    add_pages(store, C, {"one more": "goal"})
    assert analyse_topics(Collection(store, C), k).taxonomy.pages == len(texts) + 1


def test_a_repeated_crawl_keeps_its_categories(any_store):
    add(any_store, ["sport", "law", "food"])
    analyse_topics(Collection(any_store, C), 3)
    before = filed(any_store)
    assert analyse_topics(Collection(any_store, C), 3).notes == []

    add_pages(any_store, C, {url("law", 50): text("law", 50), url("sport", 0): text("food", 99)})
    topics = analyse_topics(Collection(any_store, C))

    changed = {url("law", 50): before[url("law", 0)], url("sport", 0): before[url("food", 0)]}
    assert filed(any_store) == before | changed
    assert topics.notes == ["Filed 2 new or changed pages under the taxonomy 'topics'."]
    assert topics.taxonomy.evaluation.measures["documents"] == 37
    assert not topics.taxonomy.evaluation.outdated


def test_another_k_clusters_again(store):
    add(store, ["sport", "law"])
    analyse_topics(Collection(store, C), 2)
    assert len(analyse_topics(Collection(store, C), 4).taxonomy.categories) == 4


@pytest.mark.parametrize(
    ("first", "then", "is_edited", "clustered_pages"),
    [(4, 8, False, 16), (4, 8, True, 8), (12, 36, False, 24), (12, 120, False, 240), (12, 120, True, 24)],
)
def test_only_an_unedited_sketch_is_clustered_again(store, first, then, is_edited, clustered_pages):
    add(store, ["sport", "law"], range(first))
    analyse_topics(Collection(store, C))
    if is_edited:
        edits.rename_category(Collection(store, C), 1, "Mine")
    add(store, ["sport", "law"], range(first, then))

    topics = analyse_topics(Collection(store, C))

    assert (topics.taxonomy.clustered, topics.taxonomy.pages) == (clustered_pages, 2 * then)
    assert ("webmine cluster" in " ".join(topics.notes)) == (clustered_pages < 2 * then)


def test_growth_does_not_bring_back_the_k_from_before_a_merge(store):
    add(store, ["sport", "law", "food"])
    analyse_topics(Collection(store, C), 3)
    reshaping.merge_categories(
        Collection(store, C), [name_of(store, "sport"), name_of(store, "food")], "Leisure"
    )
    add(store, ["sport", "law", "food"], range(12, 24))

    assert len(analyse_topics(Collection(store, C), 3).taxonomy.categories) == 2
    assert subjects_in(store, "Leisure") == {"sport": 24, "food": 24}


def test_a_set_has_a_taxonomy_of_its_own(any_store):
    ids = add(any_store, ["sport", "law", "food"])
    recluster(any_store, 3)
    with any_store.write() as connection:
        insert_set(connection, C, "fun", "", [id_ for page, id_ in ids.items() if "law" not in page])

    cluster_collection(Collection(any_store, C), Recipe(k=2, set_name="fun"))
    with any_store.write() as connection:
        remove_set(connection, C, "fun")
    add(any_store, ["law"], [40])
    analyse_topics(Collection(any_store, C))
    recluster(any_store, 4, taxonomy="FUN")

    assert [(t.name, t.pages, len(t.categories)) for t in list_taxonomies(Collection(any_store, C))] == [
        ("topics", 37, 3),
        ("fun", 24, 4),
    ]
    edits.drop_taxonomy(Collection(any_store, C), "fun")
    with pytest.raises(InputError, match=r"no taxonomy 'fun'\. It has: topics"):
        require_taxonomy(Collection(any_store, C), "fun")


@pytest.mark.parametrize(
    ("any_store", "by"), [("sqlite", "paragraph"), ("postgresql", "segment")], indirect=["any_store"]
)
def test_passages_are_clustered_and_a_page_follows_most_of_its_words(any_store, by):
    def page(number):
        parts = [text("law", number), text("food", number), text("law" if number % 2 else "food", -number)]
        segments = [*map(Segment, parts), Segment(text("space", number), is_content=False)]
        return Document("Heading\n\n" + "\n\n".join(parts), segments=segments)

    add_pages(any_store, C, {f"p{number}": page(number) for number in range(1, 11)})
    taxonomy = cluster_collection(Collection(any_store, C), Recipe(k=2, by=by)).taxonomy

    assert [(c.size, c.passages) for c in taxonomy.categories] == [(5, 15), (5, 15)]
    law = taxonomy.category(filed(any_store)["p1"])
    assert {
        m.passage.removeprefix("Heading\n") for m in members(Collection(any_store, C), taxonomy, law.number)
    } == {text("law", number) for number in (*range(1, 11), -1, -3, -5, -7, -9)}
    edits.move_pages(Collection(any_store, C), ["p2"], law.number)
    add_pages(any_store, C, {"p2": page(12), "p11": page(11)})
    analyse_topics(Collection(any_store, C))
    cluster_collection(Collection(any_store, C), Recipe(k=2, by="page"))
    assert filed(any_store)["p2"] == filed(any_store)["p11"] == law.name


def test_synonyms_stop_words_and_plain_k_means_are_used(store):
    pages = {"a": "car wheel", "b": "auto wheel", "c": "auto", "d": "oven wheel", "e": "oven"}
    add_pages(store, C, pages)
    recipe = Recipe(
        k=2, synonyms={"auto": "car"}, stop_words=["wheels"], weighting="tf", similarity="jaccard"
    )

    taxonomy = cluster_collection(Collection(store, C), recipe).taxonomy

    assert [(c.terms, c.size) for c in taxonomy.categories] == [(["car"], 3), (["oven"], 2)]
    assert taxonomy.recipe.synonyms == {"auto": "car"}


@pytest.mark.parametrize("wrong", [{"k": 0}, {"k": 501}, {"seed": -1}, {"by": "word"}, {"similarity": "l1"}])
def test_a_wrong_recipe_is_refused(wrong):
    with pytest.raises(InputError, match=str(*wrong.values())):
        Recipe(**wrong)


def test_deleted_pages_leave_the_taxonomy(any_store):
    ids = add(any_store, ["sport", "law"])
    recluster(any_store, 2)
    reshaping.split_category(Collection(any_store, C), 1)
    with any_store.write() as connection:
        delete_pages(connection, [ids[url("law", 0)]])

    edits.undo(Collection(any_store, C))

    taxonomy = require_taxonomy(Collection(any_store, C))
    assert (taxonomy.pages, count_unfiled(Collection(any_store, C), taxonomy)) == (23, 0)


def test_the_cache_of_terms_is_used_only_while_it_is_right(store, monkeypatch):
    monkeypatch.setattr(units, "_WORTH_CACHING", 0)
    add(store, ["sport", "law", "food"])
    first = recluster(store, 3).taxonomy.categories
    with monkeypatch.context() as patch:
        patch.delattr(units, "count_terms")
        assert recluster(store, 3).taxonomy.categories == first

    cache_path(Collection(store, C), "topics").write_bytes(b"damaged")
    assert recluster(store, 3).taxonomy.categories == first
    add_pages(store, C, {url("law", 0): text("food", 77)})
    recluster(store, 3)
    assert subjects_in(store, name_of(store, "food")) == {"food": 12, "law": 1}


def test_hints_point_at_halves_of_a_subject_and_at_mixtures(store):
    clustered(store, ("sport", "law", "food", "space", "music"))
    assert require_taxonomy(Collection(store, C)).hints == []
    mixed = [name_of(store, subject) for subject in ("sport", "law", "food")]
    reshaping.merge_categories(Collection(store, C), mixed, "Mixed")
    reshaping.split_category(Collection(store, C), name_of(store, "space"))

    taxonomy = require_taxonomy(Collection(store, C))

    halves = {taxonomy.category(name).number for page, name in filed(store).items() if "space" in page}
    assert [(hint.action, set(hint.numbers)) for hint in taxonomy.hints] == [
        ("merge", halves),
        ("split", {taxonomy.category("Mixed").number}),
    ]
