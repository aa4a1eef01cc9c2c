"""The names of clusters, and collections in several languages."""

import random
from collections import Counter

import numpy as np
import pytest

from tests.features.categories.clusters.corpora import groups
from tests.features.categories.subjects import C, filed, text
from tests.stored import add_pages
from webmine.features.categories import Recipe, analyse_topics, closing, cluster_collection
from webmine.features.categories.clusters.clustering import cluster
from webmine.features.categories.clusters.descriptions import describe
from webmine.features.categories.clusters.naming import name_clusters
from webmine.features.categories.clusters.vectors import count_terms
from webmine.features.categories.reclustering import group
from webmine.store.database import Collection
from webmine.text.corpus.languages import language_groups, share_clusters
from webmine.text.tokens import stem, tokenize

SENTENCES = {
    "de": (
        "Und dann haben wir wieder über {} gesprochen, weil es uns etwas angeht.",
        ["Fußball Torhüter Stürmer Schiedsrichter", "Käse Gemüse Soße Brötchen"],
    ),
    "fr": (
        "Et nous avons encore parlé de {} parce que cela nous concerne tous.",
        ["football gardien arbitre équipe", "fromage légumes crème pâtisserie"],
    ),
    "en": (
        "And then we talked about {} again, because it concerns all of us.",
        ["football keeper referee striker", "cheese vegetables gravy pastry"],
    ),
}


def page(language, subject, seed):
    frame, subjects = SENTENCES[language]
    words = random.Random(seed).choices(subjects[subject].split(), k=12)
    return " ".join(frame.format(", ".join(words[start::3])) for start in range(3))


def names_of(texts, labels, language="en", model=None):
    corpus = count_terms([(each, language) for each in texts])
    found = name_clusters(corpus, describe(corpus, labels), lambda rows: [texts[row] for row in rows], model)
    return list(found.values())


@pytest.mark.parametrize(
    ("language", "texts", "name"),
    [
        ("en", ["BREACH OF CONTRACT\nA breach of contract.", "For breach of contract"], "breach of contract"),
        ("en", ["With PostgreSQL.", "On PostgreSQL!"], "PostgreSQL"),
        ("en", ["Rent. Lease; rent", "Rent, lease. The rent"], "rent, lease"),
        ("de", ["Die SPÖ und die Straße", "Für die SPÖ ist es eine Straße, so die SPÖ"], "SPÖ, Straße"),
        ("fr", ["La réforme des retraites.", "Contre la réforme des retraites"], "réforme des retraites"),
        ("zh", ["这是最高法院的。", "是最高法院了。"], "最高法院"),
        ("ja", ["これはパッケージです。", "そのパッケージを"], "パッケージ"),
    ],
)
def test_a_name_is_spelled_as_in_the_pages(language, texts, name):
    assert names_of(texts, [0, 0], language) == [name]


@pytest.mark.parametrize("seed", range(10))
def test_a_name_is_in_the_pages_and_has_no_word_twice(seed):
    chance = random.Random(seed)
    words = [*"distutils.command Distutils commands of the build_ext build C++ , . Tax tax".split(), "\n"]  # noqa: SIM905
    texts = [" ".join(chance.choices(words, k=60)) for _ in range(8)]
    for name in names_of(texts, [0, 1] * 4):
        assert all(any(part in each for each in texts) for part in name.split(", "))
        assert max(Counter(stem(tokenize(name.replace("_", " ")))).values()) == 1


def test_meaning_prefers_the_subject_to_a_word_that_is_only_frequent(model):
    own = ("Football, goalkeeper", "Football, referee", "Goalkeeper, referee", "Football, referee")
    texts = [f"Butter. Butter. {what}." for what in own] + ["Pastry, oven.", "Oven, pastry, flour."]
    labels = [0, 0, 0, 0, 1, 1]
    assert names_of(texts, labels)[0].startswith("Butter")
    assert not names_of(texts, labels, model=model)[0].startswith("Butter")


def test_a_notice_on_a_few_of_many_pages_makes_no_cluster():
    notice = " ".join(f"notice{letter}{other}" for letter in "abcdefghij" for other in "abcdefghij")
    subjects = ["law", "food", "space"] * 100
    texts = [f"{text(subject, n)} {notice * (n < 9)}" for n, subject in enumerate(subjects)]
    assert groups(cluster(count_terms(texts).vectors)) == groups(subjects)


@pytest.mark.parametrize(
    ("sizes", "k", "expected"),
    [
        ({"en": 50, "de": 25, "": 3}, 6, {"en": (53, 4), "de": (25, 2)}),
        ({"en": 500, "de": 3}, 4, {"en": (503, 4)}),
        ({"de": 90, "fr": 1, "it": 1, "": 1}, None, {"de": (91, None), "others": (2, 1)}),
        ({"de": 9, "en": 8, "fr": 7}, 2, {"de": (9, 1), "others": (15, 1)}),
        ({"de": 9, "en": 8}, 1, {"de": (17, 1)}),
        ({"": 4}, 2, {"": (4, 2)}),
    ],
)
def test_k_is_shared_among_the_languages(sizes, k, expected):
    found = language_groups(np.array(list(Counter(sizes).elements())), k)
    assert (
        dict(zip(found, zip(map(len, found.values()), share_clusters(found, k), strict=True), strict=True))
        == expected
    )


def test_pages_in_a_rare_language_join_the_cluster_that_has_their_names():
    subjects = ["law", "food", "space"] * 20
    texts = [(text(subject, n), "nl" if n < 3 else "en") for n, subject in enumerate(subjects)]
    assert groups(group(count_terms(texts), 3, Recipe())) == groups(subjects)


def test_another_languages_stop_words_are_no_terms_in_a_half_translated_page():
    norwegian = "Det er en pakke som ikke kan brukes til noe, og det var man"
    english = ["The man and the war", "A man of war", f"This is a package. {norwegian}"]
    corpus = count_terms([(each, "en") for each in english] + [(norwegian, "no")] * 2)
    terms = [{corpus.terms[column] for column in corpus.counts[[row]].indices} for row in (0, 2)]
    assert terms == [{"man", "war"}, {"package", "pakke", "brukes"}]


def test_a_mixed_collection_is_clustered_and_filed_within_each_language(any_store, monkeypatch):
    monkeypatch.setattr("webmine.text.corpus.phrases.STOCK_MIN_DOCUMENTS", 100)
    monkeypatch.setattr(closing, "_MANY_PAGES", 10)
    pages = {f"{code}/{n % 2}/{n}": page(code, n % 2, n) for code in SENTENCES for n in range(12)}
    add_pages(any_store, C, pages)

    found = cluster_collection(Collection(any_store, C), Recipe(k=6))

    assert "each language was clustered apart: de (2 categories), en (2 categories), fr" in found.notes[0]
    assert groups(list(filed(any_store).values())) == groups([url[:4] for url in filed(any_store)])
    for url, name in filed(any_store).items():
        assert set(name.split(", ")) <= set(SENTENCES[url[:2]][1][int(url[3])].split())
        assert found.taxonomy.category(name).language == url[:2]
    add_pages(any_store, C, {"new": page("fr", 0, 99)})
    analyse_topics(Collection(any_store, C))
    assert filed(any_store)["new"] == filed(any_store)["fr/0/0"]
