"""Choose among text classifiers by cross-validation, and file documents with a calibrated confidence."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import log_softmax, softmax

from webmine.features.categories.clusters.kmeans import centroids, membership, unit

_FOLDS = 5
_FEW_EXAMPLES = 100  # too few to tell four classifiers apart, and not worth loading scikit-learn for
_MAX_TESTED = 2000
_MAX_LEARNED = 10_000
_ALWAYS_TAKEN = 10  # documents of each class in a sample
_NEIGHBOURS = 15
_BLOCK_ROWS = 500
_TEMPERATURES = np.geomspace(1e-3, 1e3, 61)

# From examples, their classes (from 0, each present) and documents, to documents x classes.
Scorer = Callable[[sparse.csr_array, np.ndarray, sparse.csr_array], np.ndarray]


def _nearest_centre(
    examples: sparse.csr_array, classes: np.ndarray, documents: sparse.csr_array
) -> np.ndarray:
    return documents @ unit(centroids(examples, classes)).T


def _naive_bayes(examples: sparse.csr_array, classes: np.ndarray, documents: sparse.csr_array) -> np.ndarray:
    from sklearn.naive_bayes import ComplementNB

    return ComplementNB(alpha=0.3).fit(examples, classes).predict_joint_log_proba(documents)


def _linear_svm(examples: sparse.csr_array, classes: np.ndarray, documents: sparse.csr_array) -> np.ndarray:
    from sklearn.svm import LinearSVC

    with warnings.catch_warnings(action="ignore"):  # a rough fit, or tiny classes, show in the accuracy
        model = LinearSVC(dual=True, tol=0.05, max_iter=100, random_state=0).fit(examples, classes)
    margins = model.decision_function(documents)
    return margins if margins.ndim == 2 else np.column_stack([-margins, margins])


def _nearest_neighbours(
    examples: sparse.csr_array, classes: np.ndarray, documents: sparse.csr_array
) -> np.ndarray:
    by_term, members, count = examples.T.tocsr(), membership(classes), min(_NEIGHBOURS, len(classes))
    blocks = []
    for start in range(0, documents.shape[0], _BLOCK_ROWS):
        cosines = (documents[start : start + _BLOCK_ROWS] @ by_term).toarray()
        cosines[cosines < np.partition(cosines, -count, axis=1)[:, [-count]]] = 0
        blocks.append(np.sqrt(cosines**2 @ members.T))
    return np.vstack(blocks)


# Of equally accurate ones, the earlier is chosen.
SCORERS: dict[str, Scorer] = {
    "nearest centre": _nearest_centre,
    "naive Bayes": _naive_bayes,
    "linear SVM": _linear_svm,
    "nearest neighbours": _nearest_neighbours,
}
_FOR_FEW_EXAMPLES = ("nearest centre", "nearest neighbours")


@dataclass(frozen=True)
class Classifier:
    name: str
    accuracies: dict[str, float]  # of each candidate; empty where nothing could be tested
    recall: dict[int, float]  # by label; a label with a single example is not tested
    precision: dict[int, float]
    labels: np.ndarray
    examples: sparse.csr_array
    classes: np.ndarray  # of each example, its place in `labels`
    temperature: float | None

    def predict(self, documents: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """A label for each document, and the estimated chance that it is right."""
        count = documents.shape[0]
        if len(self.labels) == 1 or not count:
            return np.full(count, self.labels[0]), np.ones(count)
        scores = SCORERS[self.name](self.examples, self.classes, documents).astype(float)
        chances = softmax(scores / (self.temperature or 1), axis=1)
        wordless = np.diff(documents.indptr) == 0
        chances[wordless] = np.bincount(self.classes) / len(self.classes)
        return self.labels[chances.argmax(axis=1)], chances.max(axis=1)


def train_classifier(vectors: sparse.csr_array, labels: np.ndarray, *, seed: int = 0) -> Classifier:
    """Learn from at least one unit row with its label. Large collections are sampled."""
    present, classes = np.unique(labels, return_inverse=True)
    order, places = _sampling_order(classes, np.random.default_rng(seed))
    learned = order[: max(_MAX_LEARNED, _ALWAYS_TAKEN * len(present))]
    tried = order[: max(_MAX_TESTED, _ALWAYS_TAKEN * len(present))]
    # A lone example is in no fold: it is always learned from, and never tested.
    folds = np.where(np.bincount(classes)[classes] > 1, (places + classes) % _FOLDS, -1)[tried]
    fitted = (present, vectors[learned], classes[learned])
    if len(present) < 2 or not vectors.nnz or (folds < 0).all():
        return Classifier(next(iter(SCORERS)), {}, {}, {}, *fitted, None)

    truth = classes[tried][folds >= 0]
    scores = {
        name: _held_out_scores(SCORERS[name], vectors[tried], classes[tried], folds)
        for name in (_FOR_FEW_EXAMPLES if len(classes) < _FEW_EXAMPLES else SCORERS)
    }
    accuracies = {name: float(np.mean(table.argmax(axis=1) == truth)) for name, table in scores.items()}
    best = max(accuracies, key=accuracies.__getitem__)
    guesses = scores[best].argmax(axis=1)
    recall, precision = (
        {int(present[c]): float(np.mean((guesses == truth)[side == c])) for c in np.unique(side)}
        for side in (truth, guesses)
    )
    return Classifier(best, accuracies, recall, precision, *fitted, fit_temperature(scores[best], truth))


def _sampling_order(classes: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """An order whose every start is a fair sample that misses no class; each row's place in its class."""
    by_class, sizes = np.lexsort((random.random(len(classes)), classes)), np.bincount(classes)
    places = np.empty(len(classes), np.intp)
    places[by_class] = np.arange(len(classes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return np.argsort(np.where(places < _ALWAYS_TAKEN, 0, places / sizes[classes]), kind="stable"), places


def _held_out_scores(
    scorer: Scorer, vectors: sparse.csr_array, classes: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    scores = np.zeros((len(classes), classes.max() + 1))
    for fold in np.unique(folds[folds >= 0]):
        held = folds == fold
        scores[held] = scorer(vectors[~held], classes[~held], vectors[held])
    return scores[folds >= 0]


def fit_temperature(scores: np.ndarray, truth: np.ndarray) -> float:
    """What to divide scores by to get the best chances. Few examples never give certainty (Platt)."""
    doubt = 1 / (len(truth) + 2)

    def loss(temperature: float) -> float:
        logs = log_softmax(scores / temperature, axis=1)
        return -((1 - doubt) * logs[np.arange(len(truth)), truth].mean() + doubt * logs.mean())

    return float(min(_TEMPERATURES, key=loss))
