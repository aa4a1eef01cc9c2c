import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from benchmarks.training.export import export_trees

ROWS = np.random.default_rng(0).normal(size=(700, 5)).astype(np.float32)
TARGET = ROWS[:, 0] * ROWS[:, 1] + ROWS[:, 4]


@pytest.mark.parametrize("depth", [1, 3, 6])
def test_exported_classifier_agrees_with_scikit_learn(depth):
    model = HistGradientBoostingClassifier(max_iter=10, max_depth=depth).fit(ROWS, TARGET > 0)
    assert export_trees(model).probability(ROWS) == pytest.approx(model.predict_proba(ROWS)[:, 1], abs=1e-5)


def test_exported_regressor_agrees_with_scikit_learn():
    model = HistGradientBoostingRegressor(max_iter=10, max_depth=4).fit(ROWS, TARGET)
    trees = export_trees(model)
    assert trees.score(ROWS) == pytest.approx(model.predict(ROWS), abs=1e-5)
    assert trees.score(ROWS[:0]).shape == (0,)
