"""Small made-up inputs for the tests of clustering."""

import numpy as np
from scipy import sparse

from tests.features.categories.subjects import WORDS, text


def texts_and_subjects(each, subjects=tuple(WORDS), words=40):
    pairs = [(text(subject, number, words), subject) for number in range(each) for subject in subjects]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def random_counts(seed):
    """Up to 30 documents, of which some are empty, some constant and some repeat another."""
    random = np.random.default_rng(seed)
    documents, terms = random.integers(1, 31), random.integers(1, 13)
    dense = random.integers(1, 6, (documents, terms)) * (random.random((documents, terms)) < random.random())
    dense[random.random(documents) < 0.1] = 0
    dense[random.random(documents) < 0.1] = 3
    dense[random.random(documents) < 0.2] = dense[0]
    return sparse.csr_array(dense.astype(np.float32))


def groups(labels):
    """The rows of each cluster, whatever its number."""
    return {frozenset(np.flatnonzero(np.asarray(labels) == label).tolist()) for label in set(labels)}
