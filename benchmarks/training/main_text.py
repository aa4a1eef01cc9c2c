"""Train the classifier of main text on wcxb, articles and snippets."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.datasets import read_rows
from benchmarks.training.export import export_trees, save_arrays, save_trees
from benchmarks.training.folds import FOLDS, fold_of, site_of
from benchmarks.training.labels import matched_shares, snippet_labels
from benchmarks.training.word_weights import bags, fit_weights, name_bags, vocabulary
from webmine.pages.content.features import PageShape, WordWeights, block_rows, context_features, measure_shape
from webmine.pages.content.main_text import ContentModel
from webmine.pages.markup.dom_blocks import find_blocks
from webmine.pages.markup.parsing import parse_html
from webmine.pages.metadata.head import read_head
from webmine.pages.trees import Trees

DATA_SETS = ("wcxb", "articles", "snippets")
_DRAWS_A_PAGE = {"wcxb": 100, "articles": 300}  # of blocks, for each main text's worth of them
_DRAWS_A_SNIPPET = 3.5
_INNER_FOLDS = 4


@dataclass(slots=True)
class Example:
    site: str
    shape: PageShape
    drawn: NDArray  # the blocks to learn from, each as often as it matters to the page's score
    labels: NDArray


def labelled_pages(data_folder: Path) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The data set, the site and the row of each page."""
    for name in DATA_SETS:
        for row in read_rows(data_folder / "pages" / f"{name}.jsonl.xz"):
            yield name, site_of(row["url"] or ""), row


def load_examples(data_folder: Path) -> Iterator[Example]:
    random = np.random.default_rng(0)
    for name, site, row in labelled_pages(data_folder):
        dom = parse_html(row["html"])
        if not dom.texts:
            continue
        blocks = find_blocks(dom)
        shape = measure_shape(blocks, read_head(dom))
        if name == "snippets":
            shares = snippet_labels(blocks.texts, row["with"], row["without"])
            draws = _DRAWS_A_SNIPPET * ~np.isnan(shares)
        else:
            shares = matched_shares(blocks.texts, row["text"] or "")
            draws = _DRAWS_A_PAGE[name] * _stakes(shape.size, shares)
        drawn = np.arange(len(blocks)).repeat((draws + random.random(len(blocks))).astype(int))
        yield Example(site, shape, drawn, shares[drawn] > 0.5)


def _stakes(size: NDArray, shares: NDArray) -> NDArray:
    """Roughly how much of the page's F1 hangs on each block, capped so that no page or block dominates."""
    tempered = (size + 10) ** 0.85
    stakes = tempered / max(tempered @ shares, 0.05 * tempered.sum(), 50)
    return np.minimum(stakes / max(1, stakes.sum() / 4), 0.25)


def fit(examples: list[Example]) -> ContentModel:
    folds = [fold_of(f"inner {example.site}", _INNER_FOLDS) for example in examples]
    *held_out, final = _fit_words(examples, folds, _INNER_FOLDS + 1)  # the last leaves no page out
    # The trees must see word scores as poor as those of a new site, so they come from the other folds.
    rows = [_rows(each.shape, *held_out[fold]) for each, fold in zip(examples, folds, strict=True)]
    return ContentModel(*final, *_fit_stages(examples, rows))


def fit_folds(examples: list[Example]) -> Iterator[ContentModel]:
    """For each fold, word weights and trees that were fitted on the other folds' sites."""
    folds = [fold_of(example.site) for example in examples]
    words = _fit_words(examples, folds, FOLDS)
    rows = [_rows(each.shape, *words[fold]) for each, fold in zip(examples, folds, strict=True)]
    for left_out in range(FOLDS):
        kept = [number for number, fold in enumerate(folds) if fold != left_out]
        stages = _fit_stages([examples[number] for number in kept], [rows[number] for number in kept])
        yield ContentModel(*words[left_out], *stages)


def _rows(shape: PageShape, names: WordWeights, openings: WordWeights) -> NDArray:
    return block_rows(shape, names.score(shape.names), openings.score(shape.openings))


def _with_context(shape: PageShape, rows: NDArray, alone: Trees) -> NDArray:
    return np.hstack([rows, context_features(shape, alone.probability(rows))])


def _fit_stages(examples: list[Example], rows: list[NDArray]) -> tuple[Trees, Trees]:
    alone = _fit_trees(examples, rows, max_iter=50, max_depth=5, learning_rate=0.2)
    rows = [_with_context(each.shape, page, alone) for each, page in zip(examples, rows, strict=True)]
    return alone, _fit_trees(examples, rows, max_iter=80, max_depth=6, learning_rate=0.1)


def _fit_words(
    examples: list[Example], folds: list[int], count: int
) -> list[tuple[WordWeights, WordWeights]]:
    """Weights of names and of openings, fitted without each of `count` folds in turn."""
    names = vocabulary(((each.site, each.shape.names) for each in examples), fewest_sites=6)
    openings = vocabulary(((each.site, each.shape.openings) for each in examples), fewest_sites=12)
    name_rows, opening_rows = [], []
    for each in examples:
        size_and_links = np.column_stack([np.log(each.shape.size) - 4, 2 * each.shape.linked])[each.drawn]
        name_rows.append(sparse.hstack([name_bags(each.shape, each.drawn, names), size_and_links]))
        opening_rows.append(sparse.hstack([bags(each.shape.openings, openings)[each.drawn], size_and_links]))
    by_name, by_opening = sparse.vstack(name_rows, "csr"), sparse.vstack(opening_rows, "csr")
    labels = np.concatenate([each.labels for each in examples])
    fold_of_row = np.repeat(folds, [len(each.drawn) for each in examples])
    return [
        (
            fit_weights(by_name[kept], labels[kept], names, trust=0.015),
            fit_weights(by_opening[kept], labels[kept], openings, trust=0.3),
        )
        for kept in (fold_of_row != fold for fold in range(count))
    ]


def _fit_trees(examples: list[Example], rows: list[NDArray], **size: float) -> Trees:
    model = HistGradientBoostingClassifier(
        max_leaf_nodes=40,
        min_samples_leaf=150,
        max_features=0.25,
        l2_regularization=50,
        max_bins=63,
        early_stopping=False,
        random_state=0,
        **size,
    )
    drawn = np.vstack([page[each.drawn] for each, page in zip(examples, rows, strict=True)])
    return export_trees(model.fit(drawn, np.concatenate([each.labels for each in examples])))


def train(data_folder: Path) -> None:
    model = fit(list(load_examples(data_folder)))
    for name, words in (("names", model.names), ("openings", model.openings)):
        weights = np.array(list(words.weights.values()), np.float32)
        save_arrays(f"main_text_{name}", words=np.array(list(words.weights)), weights=weights)
    save_trees("main_text_alone", model.alone)
    save_trees("main_text_in_context", model.in_context)
