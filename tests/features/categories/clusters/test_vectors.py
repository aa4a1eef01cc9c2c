import numpy as np
import pytest

from tests.features.categories.clusters.corpora import texts_and_subjects
from webmine.features.categories.clusters.vectors import count_terms, row_lengths, weigh
from webmine.text.corpus import words

FOOTER = "Subscribe today for unlimited access to premium newsletters delivered weekly by carrier pigeon"


def counted(texts, **options):
    corpus = count_terms(texts, **options)
    rows = corpus.counts.toarray()
    return [{term: count for term, count in zip(corpus.terms, row, strict=True) if count} for row in rows]


def test_stems_are_counted_under_their_usual_spelling_without_stop_words_or_numbers():
    assert counted(["The tenants and the tenant's 2 leases", "Tenants of 1999"]) == [
        {"tenants": 2, "leases": 1},
        {"tenants": 1},
    ]


def test_the_three_weightings():
    corpus = count_terms(["rent rent lease", "rent", "rent"])
    first = {name: weigh(corpus.counts, name).toarray()[0].tolist() for name in ("boolean", "tf", "tfidf")}
    assert first == {"boolean": [1, 1], "tf": [2, 1], "tfidf": pytest.approx([2 * np.log(4 / 3), np.log(4)])}


def test_default_vectors_have_length_one_or_none():
    assert row_lengths(count_terms(["rent rent lease", "", "rent"]).vectors) == pytest.approx([1, 0, 1])


@pytest.mark.parametrize(
    ("synonyms", "text", "expected"),
    [
        ({"auto": "car"}, "Autos and a car", {"car": 2}),
        ({"motor car": "auto"}, "motor cars, motor oil", {"auto": 1, "motor": 1, "oil": 1}),
        ({"ipc": "penal code"}, "the IPC", {"penal": 1, "code": 1}),
        ({"auto": "car", "car": "vehicle"}, "auto car", {"vehicle": 2}),
        ({"auto": "car", "car": "auto"}, "auto car", {"car": 2}),
        ({"tax": "levy", "tax return": "filing"}, "tax return tax", {"filing": 1, "levy": 1}),
    ],
)
def test_synonyms(synonyms, text, expected):
    assert counted([text], synonyms=synonyms) == [expected]


def test_more_stop_words_cover_their_inflections():
    assert counted(["Appeals on rent"], stop_words=["appeal"]) == [{"rent": 1}]


def test_phrases_are_terms_only_on_request():
    texts = ["income tax on income", "the income taxes"]
    assert "income tax" not in counted(texts)[0]
    assert [row["income tax"] for row in counted(texts, phrases=True)] == [1, 1]


def test_a_phrase_may_hold_of_but_never_spans_documents():
    found = count_terms(["a breach of contract", "damages"], phrases=True).terms
    assert found == ["breach", "contract", "damages", "breach of contract"]


def test_stock_text_is_removed_where_there_is_other_text():
    texts, _ = texts_and_subjects(4)
    rows = counted([f"{text} {FOOTER}" for text in texts] + [FOOTER, f"{texts[0]} premium"])
    assert not any("pigeon" in row for row in rows[:-2])
    assert "pigeon" in rows[-2] and "premium" in rows[-1]


def test_text_that_few_documents_share_is_not_stock():
    texts, _ = texts_and_subjects(4)
    assert "pigeon" in counted([f"{text} {FOOTER}" for text in texts[:3]] + texts[3:])[0]


def test_scripts_without_spaces_are_counted_in_pairs_of_characters():
    assert counted(["最高法院"]) == [{"最高": 1, "高法": 1, "法院": 1}]


def test_the_size_of_a_batch_does_not_matter(monkeypatch):
    texts = [f"{text} {FOOTER}" for text in texts_and_subjects(4)[0]] + [""]
    whole = counted(texts, phrases=True)
    monkeypatch.setattr(words, "_BATCH_WORDS", 70)
    assert counted(iter(texts), phrases=True) == whole
