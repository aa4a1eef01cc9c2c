import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

from tests.commands import PROJECT
from tests.features.categories.subjects import C, clustered, name_of, text
from tests.stored import add_pages
from webmine.errors import InputError
from webmine.features.categories import require_taxonomy
from webmine.features.categories.classify import classify_pages
from webmine.features.categories.clusters.classifiers import SCORERS, train_classifier
from webmine.features.categories.clusters.vectors import unit_rows
from webmine.store.database import Collection


def noisy(sizes, seed, signal=0.25):
    """Each class prefers ten of 200 terms."""
    random = np.random.default_rng(seed)
    classes = np.repeat(np.arange(len(sizes)), sizes)
    chances = 0.08 + signal * (np.arange(200) // 10 == classes[:, None])
    return unit_rows(sparse.csr_array(random.random(chances.shape) < chances, dtype=np.float32)), classes


@pytest.mark.parametrize("name", SCORERS)
@pytest.mark.parametrize("sizes", [[30, 30], [30, 30, 30]])
def test_every_candidate_learns(name, sizes):
    examples, classes = noisy(sizes, 0, signal=0.7)
    documents, truth = noisy(sizes, 1, signal=0.7)
    assert np.mean(SCORERS[name](examples, classes, documents).argmax(axis=1) == truth) > 0.9


def test_accuracy_and_confidence_foretell_the_share_filed_rightly():
    classifier = train_classifier(*noisy([150] * 4, 0))
    documents, truth = noisy([400] * 4, 1)

    labels, confidence = classifier.predict(documents)

    right = labels == truth
    assert classifier.accuracies[classifier.name] == max(classifier.accuracies.values())
    assert classifier.accuracies[classifier.name] == pytest.approx(right.mean(), abs=0.06)
    for chosen in (confidence < 0.6, confidence > 0.8):
        assert confidence[chosen].mean() == pytest.approx(right[chosen].mean(), abs=0.08)


@pytest.mark.parametrize("sizes", [[1], [5], [1, 1], [2, 1], [2, 2, 2], [40, 1, 2], [1] * 19 + [3]])
def test_tiny_categories(sizes):
    vectors, classes = noisy(sizes, 0, signal=0.9)
    classifier = train_classifier(vectors, 10 * classes)

    labels, confidence = classifier.predict(sparse.vstack([vectors, sparse.csr_array((1, 200))], "csr"))

    assert np.mean(labels[:-1] == 10 * classes) > 0.9
    assert confidence[-1] == pytest.approx(max(sizes) / sum(sizes))
    assert set(classifier.recall) == {10 * c for c, size in enumerate(sizes) if size > 1 and len(sizes) > 1}


def test_new_pages_are_filed_the_least_sure_first(any_store):
    with pytest.raises(InputError, match="webmine cluster"):
        classify_pages(Collection(any_store, C))
    clustered(any_store)
    law = require_taxonomy(Collection(any_store, C)).category(name_of(any_store, "law"))
    add_pages(any_store, C, {"clear": text("law", 50), "mixed": f"{text('law', 51)} {text('food', 51)}"})

    outcome = classify_pages(Collection(any_store, C))

    mixed, clear = outcome.filed
    assert (clear.url, clear.category, clear.how) == ("clear", law.number, "classified")
    assert mixed.confidence < 0.8 < clear.confidence < 1
    assert [(row.examples, row.recall) for row in outcome.report.categories] == [(12, 1)] * 3
    assert require_taxonomy(Collection(any_store, C)).classifier == outcome.report
    assert classify_pages(Collection(any_store, C)).filed == []


@pytest.mark.slow
def test_a_small_collection_is_clustered_and_filed_without_the_slow_imports(tmp_path):
    script = f"""
import sys
from tests.features.categories.subjects import C, add
from webmine.features.categories import analyse_topics
from webmine.store.database import Collection, Store

with Store({str(tmp_path)!r}) as store:
    for numbers in range(8), range(8, 10):
        add(store, ["law", "food"], numbers)
        notes = analyse_topics(Collection(store, C)).notes
print(*notes, sorted({{"sklearn", "scipy.stats", "pandas"}} & sys.modules.keys()))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=PROJECT, text=True)
    assert printed == "Filed 4 new or changed pages under the taxonomy 'topics'. []\n"
