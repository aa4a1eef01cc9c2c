import numpy as np
import pytest
from scipy import sparse

from tests.features.categories.clusters.corpora import groups, random_counts, texts_and_subjects
from webmine.features.categories.clusters import MEASURES, WEIGHTINGS
from webmine.features.categories.clusters.kmeans import Similarity, centroids, improve, kmeans
from webmine.features.categories.clusters.vectors import count_terms, weigh


def cosine(a, b):
    return a @ b / (np.linalg.norm(a) * np.linalg.norm(b)) if a.any() and b.any() else 0


REFERENCES = {
    "euclidean": lambda a, b: -(np.linalg.norm(a - b) ** 2),
    "cosine": cosine,
    "pearson": lambda a, b: np.corrcoef(a, b)[0, 1] if np.ptp(a) and np.ptp(b) else 0,
    "jaccard": lambda a, b: a @ b / (a @ a + b @ b - a @ b) if a.any() or b.any() else 0,
}


def dense_scores(rows, centres, measure):
    return np.array([[REFERENCES[measure](row, centre) for centre in centres] for row in rows], float)


@pytest.mark.parametrize("measure", MEASURES)
def test_each_similarity_equals_its_dense_reference(measure):
    for seed in range(30):
        counts = random_counts(seed)
        centres = np.vstack([counts[:4].toarray(), counts[:2].toarray().mean(axis=0)])
        expected = dense_scores(counts.toarray().astype(float), centres.astype(float), measure)
        assert Similarity(counts, measure).to(centres) == pytest.approx(expected, abs=1e-3), seed


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.slow
def test_rounds_equal_those_of_a_dense_k_means(measure):
    random = np.random.default_rng(1)
    dense = random.random((60, 15)) * (random.random((60, 15)) < 0.5)
    expected = start = np.arange(60) % 3
    for _ in range(30):
        centres = [dense[expected == label].mean(axis=0) for label in range(3)]
        expected = dense_scores(dense, centres, measure).argmax(axis=1)

    labels, _ = improve(Similarity(sparse.csr_array(dense), measure), start)

    assert labels.tolist() == expected.tolist() != start.tolist()


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_no_cluster_is_empty_and_no_score_is_nan(weighting, measure):
    for seed in range(12):
        vectors, k = weigh(random_counts(seed), weighting), 1 + seed % 7
        labels = kmeans(vectors, k, measure, seed=seed, starts=1)
        assert set(labels) == set(range(min(k, vectors.shape[0]))), seed
        assert np.isfinite(Similarity(vectors, measure).to(centroids(vectors, labels))).all(), seed


@pytest.mark.parametrize("measure", MEASURES)
def test_clear_subjects_are_found(measure):
    texts, subjects = texts_and_subjects(10, ["law", "food", "space"])
    assert groups(kmeans(weigh(count_terms(texts).counts, "tfidf"), 3, measure)) == groups(subjects)


def test_the_seed_decides_the_result():
    vectors = sparse.csr_array(np.random.default_rng(0).random((80, 6)))
    first, again, other = (kmeans(vectors, 9, seed=seed).tolist() for seed in (1, 1, 2))
    assert first == again != other
