"""Turn scikit-learn's histogram gradient boosting into the plain arrays that webmine ships."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from webmine.pages.trees import Trees

MODELS = Path(__file__).resolve().parents[2] / "webmine" / "pages" / "models"


def export_trees(model: HistGradientBoostingClassifier | HistGradientBoostingRegressor) -> Trees:
    """Convert a regressor or a two-class classifier. Fit it with a small `max_depth`: size is 2**depth."""
    fitted = [predictors[0].nodes for predictors in model._predictors]
    width = 2 ** max(1, *(int(nodes["depth"].max()) for nodes in fitted))
    feature = np.zeros((len(fitted), width), np.int16)
    threshold = np.full((len(fitted), width), np.inf, np.float32)
    leaf = np.zeros((len(fitted), width), np.float32)
    for tree, nodes in enumerate(fitted):
        pending = [(nodes[0], 1)]
        while pending:
            node, place = pending.pop()
            if place >= width:
                leaf[tree, place - width] = node["value"]
            elif node["is_leaf"]:  # an infinite threshold sends every row left, down to the last level
                pending.append((node, 2 * place))
            else:
                feature[tree, place] = node["feature_idx"]
                threshold[tree, place] = _round_down(node["num_threshold"])
                pending += [(nodes[node["left"]], 2 * place), (nodes[node["right"]], 2 * place + 1)]
    return Trees(feature, threshold, leaf, float(model._baseline_prediction.item()))


def _round_down(value: np.float64) -> np.float32:
    rounded = np.float32(value)
    return rounded if rounded <= value else np.nextafter(rounded, np.float32(-np.inf))


def save_arrays(name: str, **arrays: NDArray) -> None:
    """Write the file that `load_arrays(name)` reads."""
    np.savez_compressed(MODELS / f"{name}.npz", allow_pickle=False, **arrays)


def save_trees(name: str, trees: Trees) -> None:
    """Write the file that `load_trees(name)` reads."""
    save_arrays(
        name, feature=trees.feature, threshold=trees.threshold, leaf=trees.leaf, bias=np.array(trees.bias)
    )
