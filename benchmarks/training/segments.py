"""Train the classifier of segment boundaries on pages whose blocks people marked."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.datasets import read_rows
from benchmarks.training.export import export_trees, save_trees
from webmine.pages.content.main_text import find_content
from webmine.pages.content.segments import find_seams, seam_features
from webmine.pages.markup.dom import Flags
from webmine.pages.markup.dom_blocks import DomBlocks, find_blocks
from webmine.pages.markup.parsing import parse_html
from webmine.pages.metadata.head import read_head
from webmine.pages.trees import Trees

DATA_SETS = ("blocks", "portals")
_LEAST_STAKE = 0.003
_DRAWS = 30_000  # of seams, by their stakes
_WEIGHT_OF_SET = {"blocks": 1.0, "portals": 1.5}  # there are few portals


@dataclass(slots=True)
class MarkedPage:
    data_set: str
    site: str
    blocks: DomBlocks
    content: Flags
    truth: NDArray  # for each text, the innermost marked element around it, or 0


def load_pages(data_folder: Path) -> Iterator[MarkedPage]:
    rows = (
        (name, row) for name in DATA_SETS for row in read_rows(data_folder / "segments" / f"{name}.jsonl.xz")
    )
    for name, row in rows:
        dom = parse_html(row["html"])
        truth = np.zeros(len(dom.texts), int)
        for element, attributes in enumerate(dom.attributes):
            attributes.pop("data-block-type", None)
            if attributes.pop("data-block", None):
                truth[dom.text_start[element] : dom.text_end[element]] = element
        if truth.any():
            blocks = find_blocks(dom)
            yield MarkedPage(name, row["id"], blocks, find_content(blocks, read_head(dom)), truth)


def fit(pages: list[MarkedPage]) -> Trees:
    rows, cuts, stakes = map(np.concatenate, zip(*map(_labelled_seams, pages), strict=True))
    model = HistGradientBoostingClassifier(
        max_iter=60,
        max_depth=4,  # deeper trees carry over less well to another kind of site
        learning_rate=0.1,
        min_samples_leaf=30,
        max_features=0.3,
        l2_regularization=10,
        max_bins=31,
        early_stopping=False,
        random_state=0,
    )
    drawn = np.random.default_rng(0).choice(len(rows), _DRAWS, p=stakes / stakes.sum())
    return export_trees(model.fit(rows[drawn], cuts[drawn]))


def _labelled_seams(page: MarkedPage) -> tuple[NDArray, NDArray, NDArray]:
    """Features, labels, and how much of the BCubed score a wrong decision at each seam would cost."""
    blocks = page.blocks
    marked = page.truth[blocks.start]
    cuts = marked[1:] != marked[:-1]
    run = np.append(0, cuts).cumsum()
    run_size, reached = np.bincount(run, blocks.chars), blocks.chars.cumsum()
    before = (reached - (run_size.cumsum() - run_size)[run])[:-1]
    after = (run_size.cumsum()[run] - reached + blocks.chars)[1:]
    stakes = 2 * before * after / (before + after) / reached[-1] + _LEAST_STAKE
    stakes /= np.where(cuts, 1, np.sqrt(np.bincount(run)[run[1:]]))
    stakes *= _WEIGHT_OF_SET[page.data_set]
    known = (marked[1:] > 0) | (marked[:-1] > 0)
    return seam_features(blocks, find_seams(blocks), page.content)[known], cuts[known], stakes[known]


def train(data_folder: Path) -> None:
    save_trees("segment_boundaries", fit(list(load_pages(data_folder))))
