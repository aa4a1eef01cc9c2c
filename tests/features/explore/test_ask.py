"""Ranking by words and meaning, with the real model."""

import pytest

from tests.stored import add_pages
from webmine import api
from webmine.features.explore import sets
from webmine.features.explore.criteria import Criteria
from webmine.features.explore.finding import find, find_nearest
from webmine.features.reading_lists.local_engine import search_collection
from webmine.features.reading_lists.recommending import recommend
from webmine.store.database import Collection
from webmine.store.ranking import embedding
from webmine.text.grading.wordings import Query
from webmine.text.meaning.model import ModelNames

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
    """The texts whose vectors are made for the store."""
    texts, make = [], embedding._vectors_of

    def spy(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(model, "embed", lambda more, embed=model.embed: texts.extend(more) or embed(more))
            return make(*arguments)

    monkeypatch.setattr(embedding, "_vectors_of", spy)
    return texts


def finish_threads():
    for job in list(embedding._jobs.values()):
        job.join()


def test_a_question_needs_no_word_to_match_and_shows_its_passage(any_store, models):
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
    assert [
        hit.url for hit in search_collection(Collection(store, "notes"), Query(QUESTION), 9, ModelNames())[0]
    ] == expected
    assert sets.save_set(Collection(store, "notes"), "asked", Criteria(ask=QUESTION)).size == len(expected)
    assert (
        urls(find(Collection(store, "notes"), Criteria(like_page="http://law.test/flat")))[0]
        == "http://law.test/lease"
    )
    ask(store, wait=False)
    finish_threads()
    nearest = find_nearest(Collection(store, "notes"), Criteria("landlord"))
    assert (urls(nearest)[0], nearest.by_words) == ("http://law.test/lease", False)
    assert "http://law.test/flat" not in urls(nearest)
    assert find_nearest(Collection(store, "notes"), Criteria('"landlord"')) is None


def test_only_new_and_changed_passages_are_embedded(store, model, embedded):
    add_pages(store, "notes", PAGES)
    ask(store)
    assert len(embedded) == 5  # not the German or the Chinese page
    embedded.clear()
    add_pages(store, "notes", {"http://law.test/lease": LEASE.replace("first day", "last day")})
    ask(store)
    assert ["last day" in text for text in embedded] == [True]
    add_pages(store, "notes", {"http://law.test/lease": LEASE.partition("# Sub")[0].replace("first", "last")})
    assert len(embedding.collection_vectors(Collection(store, "notes"), model, [], True).vectors.rows) == 4


def test_no_question_waits_for_all_vectors(store, embedded, monkeypatch, webmine):
    add_pages(store, "notes", PAGES)
    monkeypatch.setattr(embedding, "_WORDS_A_QUESTION", 15)
    found = ask(store, "How many moons does Mars have?")
    assert (urls(found)[0], found.answered, len(embedded)) == ("http://sky.test/mars", True, 1)
    assert "may still improve: so far 1 of 4 pages" in found.notes[0]
    for _ in range(2):  # the first may only load the models
        ask(store, wait=False)
        finish_threads()
    assert ask(store).notes == []


def test_embed_makes_all_vectors(store, model, webmine):
    add_pages(store, "notes", PAGES)
    webmine.environment["WEBMINE_MODEL"] = "none"
    assert "is none" in webmine.run("embed", "-c", "notes", check=False).stderr
    webmine.environment["WEBMINE_MODEL"] = ""
    assert "Made the vectors of 4 pages." in webmine.run("embed", "-c", "notes").stdout


@pytest.mark.parametrize("with_models", [False, True])
def test_a_question_that_nothing_answers_is_flagged(store, request, with_models):
    if with_models:
        request.getfixturevalue("models")
    add_pages(store, "notes", PAGES)
    found = ask(store, "Who must repair the roof of the flat?")
    assert (found.answered, [match.answers for match in found.matches[:2]]) == (True, [True, False])
    found = ask(store, "Who painted the roof of the Sistine Chapel?")
    assert found.answered is False and {match.answers for match in found.matches} == {False}
    assert ask(store, site="nowhere.test").answered is False
    assert find(Collection(store, "notes"), Criteria("roof")).answered is None


def test_the_terminal_leads_with_the_doubt(store, webmine):
    add_pages(store, "notes", PAGES)
    shown = webmine.run("find", "--ask", "Who painted the roof of the Sistine Chapel?").stdout
    assert shown.startswith("No stored page answers this. These are the nearest passages.")
    assert "(answers it)" in webmine.run("find", "--ask", "Who must repair the roof of the flat?").stdout


def test_without_a_model_words_rank_and_likeness_goes_past_fifty(store):
    add_pages(store, "notes", PAGES | {f"bee{n}": f"The bees of hive {n} gather nectar." for n in range(70)})
    found = ask(store, "who must repair a leaking roof")
    assert urls(found) == ["http://law.test/flat"] and "by words alone" in found.notes[0]
    assert find(Collection(store, "notes"), Criteria(like_page="bee0")).total == 69


def test_a_manuals_index_leads_to_a_page_in_other_words(store, tmp_path):
    entries = {f"{letter}{letter}{n}": "other.html" for letter in "abxyz" for n in range(8)}
    entries = sorted((entries | {"lost updates": "locks.html"}).items())
    listed = "".join(f'<dt>{term}, <a href="{page}">Introduction</a></dt>' for term, page in entries)
    bodies = {
        "terms": f"<h1>Index</h1><dl>{listed}</dl>",
        "locks": "<h1>Locks</h1><p>A writer waits until the other writer of the row has committed.</p>",
        "other": "<h1>Other</h1><p>Updates of the manual come out each year, and the old ones are kept.</p>",
    }
    for name, body in bodies.items():
        (tmp_path / f"{name}.html").write_text(f"<html><body><main>{body}</main></body></html>")
    api.import_paths(store, "notes", list(tmp_path.glob("*.html")))
    assert any(url.endswith("locks.html") for url in urls(ask(store, "lost updates")))
