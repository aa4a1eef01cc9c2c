import numpy as np
import pytest

from tests.features.categories.clusters.corpora import groups, random_counts, texts_and_subjects
from tests.features.categories.subjects import WORDS
from webmine.features.categories.clusters import clustering
from webmine.features.categories.clusters.clustering import cluster, nearest_neighbours
from webmine.features.categories.clusters.descriptions import describe
from webmine.features.categories.clusters.document_map import document_map
from webmine.features.categories.clusters.evaluation import evaluate
from webmine.features.categories.clusters.naming import name_clusters
from webmine.features.categories.clusters.refinement import refine
from webmine.features.categories.clusters.vectors import count_terms, unit_rows

ODD_COLLECTIONS = {
    "none": ([], 0),
    "one": (["rent and lease"], 1),
    "two": (["rent and lease", "orbit of a comet"], 2),
    "twelve": (texts_and_subjects(4, ["law", "food", "space"])[0], 3),
    "identical": (["rent and lease"] * 12, 1),
    "wordless": (["", "the of 12", "?!"] * 4, 1),
    "partly wordless": (["", "rent", "rent", "comet", "the"], 2),
}


@pytest.mark.parametrize(("texts", "clusters"), ODD_COLLECTIONS.values(), ids=ODD_COLLECTIONS)
@pytest.mark.slow
def test_odd_collections_have_a_defined_result(texts, clusters):
    corpus = count_terms(texts)
    assert len(set(cluster(corpus.vectors, 3))) == clusters
    for labels in cluster(corpus.vectors, 3), cluster(corpus.vectors):
        found, points = describe(corpus, labels), document_map(corpus.vectors, labels)
        assert sum(one.size for one in found) == len(texts) == len(points)
        assert all(0 <= one.cohesion <= 1 and 0 <= one.distinctness <= 1 for one in found)
        assert all(name_clusters(corpus, found, lambda rows: [texts[row] for row in rows]).values())
        assert ((points >= 0) & (points <= 1)).all()
        assert "nan" not in repr(evaluate(corpus, labels, [text[:1] for text in texts]))


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.slow
def test_any_vectors_fill_every_cluster_and_keep_equals_together(seed):
    vectors, k = unit_rows(random_counts(seed)), [None, 2, 3, 7, 40][seed % 5]
    rows = [tuple(row) for row in vectors.toarray().round(5).tolist()]

    labels = cluster(vectors, k, seed=seed)

    assert np.bincount(labels).all()
    assert len(set(zip(rows, labels, strict=True))) == len(set(rows))
    if k:
        assert labels.max() + 1 == max(min(k, len(set(filter(any, rows)))), 1)
    assert labels.tolist() == cluster(vectors, k, seed=seed).tolist()


@pytest.mark.parametrize(("each", "count"), [(4, 3), (12, 2), (12, 5), (40, 4)])
def test_k_is_chosen(each, count):
    texts, subjects = texts_and_subjects(each, list(WORDS)[:count])
    assert groups(cluster(count_terms(texts).vectors)) == groups(subjects)


def test_a_small_subject_is_found_beside_large_ones():
    large, small = texts_and_subjects(60, ["law", "food"]), texts_and_subjects(5, ["space"])
    assert groups(cluster(count_terms(large[0] + small[0]).vectors, 3)) == groups(large[1] + small[1])


def test_documents_beyond_the_sample_join_their_subject(monkeypatch):
    monkeypatch.setattr(clustering, "GRAPH_DOCUMENTS", 60)
    texts, subjects = texts_and_subjects(50, words=12)
    assert groups(cluster(count_terms(texts).vectors, 5)) == groups(subjects)


@pytest.mark.parametrize("seed", range(10))
def test_neighbours_and_refinement_against_dense_arithmetic(seed):
    counts = random_counts(seed)
    vectors = unit_rows(counts[np.diff(counts.indptr) > 0])
    dense, start = vectors.toarray(), np.arange(vectors.shape[0]) % 3

    def quality(labels):
        return sum(np.linalg.norm(dense[labels == label].sum(axis=0)) for label in set(labels))

    def top_three(cosines):
        return np.sort(cosines, axis=1)[:, -3:]

    expected = top_three(dense @ dense.T * (1 - np.eye(len(dense))))
    assert top_three(nearest_neighbours(vectors, 3).toarray()) == pytest.approx(expected, abs=1e-5)
    labels, reported = refine(vectors, start, rounds=20)
    assert reported == pytest.approx(quality(labels), abs=1e-3) and reported >= quality(start) - 1e-3


def test_a_cluster_is_shown_by_its_terms_and_typical_documents():
    tax = [f"The income tax on {what}; income tax is owed." for what in ("salary", "salary", "rare stamps")]
    breach = [f"A breach of contract by a {who}: breach of contract." for who in ("builder", "printer")]

    first, second = describe(count_terms(tax + breach), [0, 0, 0, 4, 4])

    assert (first.examples, first.nearest, first.distinctness) == ([0, 1, 2], 4, 1)
    assert set(second.terms[:2]) == {"breach", "contract"}


def test_on_the_map_a_document_lies_nearest_to_the_middle_of_its_own_cluster():
    vectors = count_terms(texts_and_subjects(20)[0]).vectors
    labels = cluster(vectors, 5)
    points = document_map(vectors, labels)
    middles = np.array([points[labels == label].mean(axis=0) for label in range(5)])
    assert np.linalg.norm(points[:, None] - middles, axis=2).argmin(axis=1).tolist() == labels.tolist()
