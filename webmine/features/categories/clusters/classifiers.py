"""Filing documents with a calibrated confidence: by the best of several classifiers, or by stored centres."""

import io
import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from webmine.features.categories.clusters.kmeans import centroids, membership, ratio, renumber, unit
from webmine.features.categories.clusters.vectors import Corpus, row_lengths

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
        chances = np.exp(_log_softmax(scores / (self.temperature or 1)))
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
    return Classifier(best, accuracies, recall, precision, *fitted, _fit_temperature(scores[best], truth))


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


def _log_softmax(scores: np.ndarray) -> np.ndarray:
    """By row. To import scipy.special takes longer than to cluster a small collection."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def _fit_temperature(scores: np.ndarray, truth: np.ndarray) -> float:
    """What to divide scores by to get the best chances. Few examples never give certainty (Platt)."""
    doubt = 1 / (len(truth) + 2)

    def loss(temperature: float) -> float:
        logs = _log_softmax(scores / temperature)
        return -((1 - doubt) * logs[np.arange(len(truth)), truth].mean() + doubt * logs.mean())

    return float(min(_TEMPERATURES, key=loss))


@dataclass(frozen=True)
class Centres:
    """All that is needed to file further documents without reading the filed ones again."""

    stems: list[str]
    stock: np.ndarray
    rarities: np.ndarray  # of each stem
    labels: np.ndarray
    sums: sparse.csr_array  # labels x stems: the summed vectors of each label's documents
    temperature: float

    def cosines(self, vectors: sparse.csr_array) -> np.ndarray:
        """Documents x labels."""
        return ratio((vectors @ self.sums.T).toarray(), row_lengths(self.sums))

    def predict(self, vectors: sparse.csr_array, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the nearest of the allowed labels for each document, and the chance that it is right."""
        places = np.flatnonzero(np.isin(self.labels, allowed))
        chances = np.exp(_log_softmax(self.cosines(vectors)[:, places].astype(float) / self.temperature))
        return self.labels[places[chances.argmax(axis=1)]], chances.max(axis=1)

    def with_examples(self, vectors: sparse.csr_array, labels: np.ndarray) -> "Centres":
        present, numbers = renumber(np.r_[self.labels, labels])
        sums = membership(numbers) @ sparse.vstack([self.sums, vectors], format="csr")
        return replace(self, labels=np.array(present), sums=sums)

    def pack(self) -> bytes:
        file = io.BytesIO()
        arrays = {name: getattr(self, name) for name in ("stock", "rarities", "labels", "temperature")}
        arrays |= {name: getattr(self.sums, name) for name in ("data", "indices", "indptr")}
        np.savez(file, stems=json.dumps(self.stems).encode(), **arrays)
        return file.getvalue()

    @classmethod
    def unpack(cls, packed: bytes) -> "Centres":
        with np.load(io.BytesIO(packed)) as saved:
            stems, labels = json.loads(saved["stems"].item()), saved["labels"]
            parts = saved["data"], saved["indices"], saved["indptr"]
            sums = sparse.csr_array(parts, shape=(len(labels), len(stems)))
            return cls(stems, saved["stock"], saved["rarities"], labels, sums, float(saved["temperature"]))


def find_centres(corpus: Corpus, labels: np.ndarray) -> Centres:
    """At least one document must have a label; a negative one marks a document without."""
    present, numbers = renumber(labels)
    sums = membership(numbers) @ corpus.vectors
    rows = np.flatnonzero(numbers >= 0)
    rows = rows[:: len(rows) // _MAX_TESTED + 1]
    own = np.arange(len(rows)), numbers[rows]
    # Each tested document is taken out of its own centre, as a new one would not be in it.
    cosines, lengths = corpus.vectors[rows] @ unit(sums.toarray()).T, row_lengths(sums)[numbers[rows]]
    dots = cosines[own] * lengths
    cosines[own] = ratio((dots - 1).clip(0), np.sqrt((lengths**2 - 2 * dots + 1).clip(0)))
    temperature = _fit_temperature(cosines.astype(float), numbers[rows])
    return Centres(corpus.stems, corpus.stock, corpus.rarities, np.array(present), sums, temperature)
