"""Ranking by words and meaning, with the real model."""

import pytest

from tests.stored import add_pages
from webmine.features.explore import sets
from webmine.features.explore.criteria import Criteria
from webmine.features.explore.finding import find, find_nearest
from webmine.features.reading_lists.local_engine import search_collection
from webmine.features.reading_lists.recommending import recommend
from webmine.store.database import Collection
from webmine.store.ranking import embedding

LEASE = (
    "# Rent\n\nRent falls due on the first day of each month, and is paid by bank transfer.\n\n"
    "# Subletting\n\nA lessee who rents the flat to someone else without permission may be made to leave."
)
PAGES = {
    "http://law.test/lease": LEASE,
    "http://law.test/flat": "The landlord must repair the roof of the flat, and keep the heating working.",
    "http://food.test/soup": "Simmer the onions and carrots for an hour, then season the broth.",
    "http://sky.test/mars": "Mars has two small moons, and a thin atmosphere of carbon dioxide.",
    "de": "Die Mieter haben die alten Häuser am Fluss im letzten Sommer gestrichen.",
    "zh": "去年夏天租户粉刷了河边的老房子。",
}
QUESTION = "can a tenant be evicted for having a subtenant"


def ask(store, question=QUESTION, wait=True, **criteria):
    return find(Collection(store, "notes"), Criteria(ask=question, **criteria), wait=wait)


def urls(found):
    return [match.url for match in found.matches]


@pytest.fixture
def embedded(model, monkeypatch):
    """The texts that the model is given."""
    vectors = model.embed(["The first comparison embeds some texts of its own."])
    model.similarity(vectors, vectors[0])
    texts, embed = [], model.embed
    monkeypatch.setattr(model, "embed", lambda more: texts.extend(more) or embed(more))
    return texts


def test_a_question_needs_no_word_to_match_and_shows_its_passage(any_store, model):
    add_pages(any_store, "notes", PAGES)
    found = ask(any_store)
    best = found.matches[0]
    assert (best.url, best.heading, best.position, found.notes) == (
        "http://law.test/lease",
        "Subletting",
        2,
        [],
    )
    assert "may be made to leave" in best.passage and "bank transfer" not in best.passage
    assert "http://sky.test/mars" not in urls(found)
    assert urls(ask(any_store, "a recipe for dinner", site="food.test")) == ["http://food.test/soup"]
    assert urls(ask(any_store, query="roof")) == ["http://law.test/flat"]
    assert urls(ask(any_store, "谁粉刷了房子？")) == ["zh"]
    german = ask(any_store, "Wer hat das alte Haus gestrichen?")
    assert urls(german) == ["de"] and "does not know this language" in german.notes[0]


def test_every_way_in_uses_the_same_ranking(store, model):
    add_pages(store, "notes", PAGES)
    expected = urls(ask(store))
    assert [page.url for page in recommend(store, "notes", QUESTION).pages] == expected
    assert [hit.url for hit in search_collection(Collection(store, "notes"), QUESTION, 9)[0]] == expected
    assert sets.save_set(Collection(store, "notes"), "asked", Criteria(ask=QUESTION)).size == len(expected)
    assert (
        urls(find(Collection(store, "notes"), Criteria(like_page="http://law.test/flat")))[0]
        == "http://law.test/lease"
    )
    embedding.embed_in_background(Collection(store, "notes")).join()
    nearest = find_nearest(Collection(store, "notes"), Criteria("landlord"))
    assert (urls(nearest)[0], nearest.by_words) == ("http://law.test/lease", False)
    assert "http://law.test/flat" not in urls(nearest)
    assert find_nearest(Collection(store, "notes"), Criteria('"landlord"')) is None


def test_only_new_and_changed_passages_are_embedded(store, embedded):
    add_pages(store, "notes", PAGES)
    ask(store)
    assert len(embedded) == 5 + 1  # not the German or the Chinese page
    embedded.clear()
    add_pages(store, "notes", {"http://law.test/lease": LEASE.replace("first day", "last day")})
    ask(store)
    assert ["last day" in text for text in embedded] == [True, False]
    add_pages(store, "notes", {"http://law.test/lease": LEASE.partition("# Sub")[0].replace("first", "last")})
    assert len(embedding.collection_vectors(Collection(store, "notes"), True).vectors.rows) == 4


def test_a_stopped_run_answers_by_words_and_is_resumed(store, model, embedded, monkeypatch):
    add_pages(store, "notes", PAGES)
    monkeypatch.setattr(embedding, "_PASSAGES_AT_ONCE", 1)
    embed = model.embed

    def embed_two_pages(texts):
        if len(embedded) >= 3:
            raise MemoryError
        return embed(texts)

    with monkeypatch.context() as patch:
        patch.setattr(model, "embed", embed_two_pages)
        embedding.embed_in_background(Collection(store, "notes")).join()
        found = ask(store, "moons of Jupiter", wait=False)
        embedding.embed_in_background(Collection(store, "notes")).join()
    assert urls(found) == ["http://sky.test/mars"]
    assert "by words alone for now" in found.notes[0] and "2 of 4 pages" in found.notes[0]
    assert ask(store).notes == [] and len(embedded) == 5 + 1


def test_without_a_model_words_rank_and_likeness_goes_past_fifty(store):
    add_pages(store, "notes", PAGES | {f"bee{n}": f"The bees of hive {n} gather nectar." for n in range(70)})
    found = ask(store, "who must repair a leaking roof")
    assert urls(found) == ["http://law.test/flat"] and "by words alone" in found.notes[0]
    assert find(Collection(store, "notes"), Criteria(like_page="bee0")).total == 69
