import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import normalized_mutual_info_score, silhouette_score

from tests.features.categories.clusters.corpora import texts_and_subjects
from webmine.features.categories.clusters.evaluation import agreement, evaluate, silhouette, stability
from webmine.features.categories.clusters.vectors import count_terms, unit_rows


@pytest.mark.parametrize(
    ("labels", "truth", "entropy_purity_nmi"),
    [
        ([1, 1, 0, 0], "aabb", (0, 1, 1)),
        ([0, 1, 0, 1], "aabb", (1, 0.5, 0)),
        ([0, 0, 0], "abc", (1, 1 / 3, 0)),
        ([0, 1, 2, 3], "aabb", (0, 1, 2 / 3)),
        ([0, 0, 1, 1, -1, 1], ["a", "a", "b", "b", "a", None], (0, 1, 1)),
        # Figure 16.4 of Manning, Raghavan and Schütze's Introduction to Information Retrieval.
        ([0] * 6 + [1] * 6 + [2] * 5, "xxxxxo" + "xooood" + "xxddd", (0.6036, 12 / 17, 0.3646)),
    ],
)
def test_known_values(labels, truth, entropy_purity_nmi):
    assert tuple(agreement(labels, list(truth)).values()) == pytest.approx(entropy_purity_nmi, abs=1e-4)


@pytest.mark.parametrize("truth", [[None, None], ["a", "a"], ["a", ""]])
def test_agreement_needs_two_classes(truth):
    assert agreement([0, 1], truth) is None


@pytest.mark.parametrize("seed", range(10))
def test_nmi_and_silhouette_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    labels, truth = random.integers(0, 2 + seed, 25), random.choice(list("abc"), 25).tolist()
    dense = random.random((25, 6)) ** 3

    assert agreement(labels, truth)["nmi"] == pytest.approx(normalized_mutual_info_score(truth, labels))
    expected = silhouette_score(dense, labels, metric="cosine")
    assert silhouette(unit_rows(sparse.csr_array(dense)), labels) == pytest.approx(expected, abs=1e-4)


def test_subjects_are_stable_and_cuts_through_one_subject_are_not():
    assert stability(count_terms(texts_and_subjects(10)[0]).vectors, 5) == pytest.approx(1)
    assert stability(count_terms(texts_and_subjects(50, ["law"])[0]).vectors, 5) < 0.6


def test_the_table_has_every_weighting_under_every_similarity():
    texts, subjects = texts_and_subjects(8, ["law", "food"])
    result = evaluate(count_terms(texts), [0, 1] * 8, subjects)
    assert (result["labelled"], result["classes"], result["k"], result["agreement"]["purity"]) == (
        16,
        2,
        2,
        1,
    )
    assert len({(cell["weighting"], cell["measure"]) for cell in result["table"]}) == 12
    assert all(cell["agreement"]["entropy"] == pytest.approx(0) for cell in result["table"])
