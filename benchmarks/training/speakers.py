"""Fit the model that tells counsel's sentences from the others."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from more_itertools import sliced
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.datasets import read_rows
from benchmarks.training.export import export_trees, save_trees
from webmine.pages.judgments.voices import COUNSEL_MODEL, Sentence, features_of
from webmine.pages.trees import Trees

_PIECE_SENTENCES = 25


class Labelled(NamedTuple):
    sentences: list[Sentence]  # without paragraphs, and mostly without their quotation marks
    roles: list[str]


def load(data_folder: Path) -> list[Labelled]:
    rows = read_rows(data_folder / "judis" / "roles.jsonl.xz")
    return [Labelled([Sentence(text) for text in row["sentences"]], row["roles"]) for row in rows]


def fit(judgments: Iterable[Labelled]) -> Trees:
    """Each is also seen in pieces, since these judgments are all long and most of the archive's are short."""
    features, roles = [], []
    for judgment in judgments:
        features += map(features_of, [judgment.sentences, *sliced(judgment.sentences, _PIECE_SENTENCES)])
        roles += 2 * judgment.roles
    model = HistGradientBoostingClassifier(
        max_depth=3, learning_rate=0.08, max_features=0.3, l2_regularization=5, random_state=0
    )
    return export_trees(model.fit(np.vstack(features), np.array(roles) == "argument"))


def train(data_folder: Path) -> None:
    save_trees(COUNSEL_MODEL, fit(load(data_folder)))
