"""Train the classifier of main text on wcxb, articles and snippets."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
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
from webmine.pages.content.features import PageShape, Vocabulary, block_rows, context_features, measure_shape
from webmine.pages.content.furniture import find_boxes
from webmine.pages.content.main_text import ContentModel
from webmine.pages.markup.dom_blocks import DomBlocks, find_blocks
from webmine.pages.markup.parsing import parse_html
from webmine.pages.metadata.head import Head, read_head
from webmine.pages.trees import Trees

DATA_SETS = ("wcxb", "articles", "snippets")
_WEIGHT_OF_A_PAGE = {"wcxb": 100, "articles": 300}  # for each main text's worth of blocks
_WEIGHT_OF_A_SNIPPET, _WEIGHT_OF_RARE_TYPES = 3.5, 1.5
_LEAST_WEIGHT = 2  # lighter blocks are sampled
_TYPES_OF_SORT = (("listing", "collection"), ("product",), ("forum",), ("article", "documentation"))
_BINS = 48


@dataclass(slots=True)
class Example:
    site: str
    page_type: str
    shape: PageShape
    drawn: NDArray  # the blocks to learn from
    weights: NDArray  # how much each of them matters to the page's score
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
        if name == "snippets":
            shares = snippet_labels(blocks.texts, row["with"], row["without"])
        else:
            shares = matched_shares(blocks.texts, row["text"] or "")
        yield _example(name, site, row.get("type", "article"), blocks, read_head(dom), shares, random)


def _example(
    name: str,
    site: str,
    page_type: str,
    blocks: DomBlocks,
    head: Head,
    shares: NDArray,
    random: np.random.Generator,
) -> Example:
    shape = measure_shape(blocks, find_boxes(blocks), head)
    if name == "snippets":
        weights = _WEIGHT_OF_A_SNIPPET * ~np.isnan(shares)
    else:
        weights = _WEIGHT_OF_A_PAGE[name] * _stakes(shape.size, shares)
        weights *= 1 if page_type in _TYPES_OF_SORT[-1] else _WEIGHT_OF_RARE_TYPES
    drawn = np.flatnonzero(_LEAST_WEIGHT * random.random(len(blocks)) < weights)
    return Example(
        site, page_type, shape, drawn, np.maximum(weights, _LEAST_WEIGHT)[drawn], shares[drawn] > 0.5
    )


def _stakes(size: NDArray, shares: NDArray) -> NDArray:
    """Roughly how much of the page's F1 hangs on each block, capped so that no page or block dominates."""
    tempered = (size + 10) ** 0.85
    stakes = tempered / max(tempered @ shares, 0.05 * tempered.sum(), 50)
    return np.minimum(stakes / max(1, stakes.sum() / 4), 0.25)


def fit(examples: list[Example]) -> list[ContentModel]:
    """A model without each fold's sites, and last one of all sites.

    Each step must see inputs as poor as those of a new site, so it takes them from the other folds' models.
    """
    folds = [fold_of(example.site) for example in examples]
    words = _fit_words(examples, folds)
    rows = [
        block_rows(each.shape, words[fold], words[fold].names.score(each.shape.names))
        for each, fold in zip(examples, folds, strict=True)
    ]
    alone = _fit_trees(examples, rows, folds, max_iter=50, max_depth=5, learning_rate=0.2)
    rows = [
        np.hstack([page, context_features(each.shape, alone[fold].probability(page))])
        for each, page, fold in zip(examples, rows, folds, strict=True)
    ]
    in_context = _fit_trees(examples, rows, folds, max_iter=80, max_depth=6, learning_rate=0.09)
    return list(map(ContentModel, words, alone, in_context))


def _targets(examples: list[Example], folds: list[int]) -> tuple[NDArray, NDArray, list[NDArray]]:
    """The labels and weights of the drawn blocks, and those of them that each model may learn from."""
    labels, weights = (
        np.concatenate(each) for each in zip(*((e.labels, e.weights) for e in examples), strict=True)
    )
    fold_of_row = np.repeat(folds, [len(each.drawn) for each in examples])
    return labels, weights, [fold_of_row != fold for fold in range(FOLDS + 1)]


def _fit_words(examples: list[Example], folds: list[int]) -> list[Vocabulary]:
    pages = [(each.site, each.shape, each.drawn) for each in examples]
    names = vocabulary(((site, shape.names) for site, shape, _ in pages), fewest_sites=6)
    openings = vocabulary(((site, shape.openings) for site, shape, _ in pages), fewest_sites=12)
    headed = [(site, [shape.openings[each] for each in shape.heading[drawn]]) for site, shape, drawn in pages]
    headings = vocabulary(headed, fewest_sites=6)
    of_pages = vocabulary(((site, [shape.page_words]) for site, shape, _ in pages), fewest_sites=5)
    plain = np.vstack([np.column_stack([np.log(s.size) - 4, 2 * s.linked])[drawn] for _, s, drawn in pages])
    by_name, by_opening, by_heading = (
        sparse.hstack([words, plain], "csr")
        for words in (
            sparse.vstack([name_bags(shape, drawn, names) for _, shape, drawn in pages]),
            bags([shape.openings[each] for _, shape, drawn in pages for each in drawn], openings),
            bags([words for _, groups in headed for words in groups], headings),
        )
    )
    by_page = bags([shape.page_words for _, shape, _ in pages], of_pages)
    sorts = [np.isin([each.page_type for each in examples], types) for types in _TYPES_OF_SORT]
    labels, weights, parts = _targets(examples, folds)
    return [
        Vocabulary(
            fit_weights(by_name[part], labels[part], names, 0.015, weights[part]),
            fit_weights(by_opening[part], labels[part], openings, 0.3, weights[part]),
            fit_weights(by_heading[part], labels[part], headings, 0.03, weights[part]),
            *(fit_weights(by_page[others], sort[others], of_pages, 30) for sort in sorts),
        )
        for fold, part in enumerate(parts)
        for others in [np.not_equal(folds, fold)]
    ]


def _fit_trees(examples: list[Example], rows: list[NDArray], folds: list[int], **size: float) -> list[Trees]:
    """Binning the features once here is much quicker than scikit-learn's weighted binning for each fit."""
    columns = np.vstack([page[each.drawn] for each, page in zip(examples, rows, strict=True)]).T
    edges = np.full((len(columns), _BINS), np.inf, np.float32)
    for its_edges, column in zip(edges, columns, strict=True):
        if len(values := np.unique(column)) >= _BINS:
            values = np.quantile(column, np.arange(1, _BINS) / _BINS, method="lower")
        its_edges[: len(values)] = values
    bins = np.array(list(map(np.searchsorted, edges, columns)), np.uint8).T
    labels, weights, parts = _targets(examples, folds)
    model = HistGradientBoostingClassifier(
        max_leaf_nodes=40,
        min_samples_leaf=60,
        max_features=0.25,
        l2_regularization=50,
        max_bins=_BINS,
        early_stopping=False,
        random_state=0,
        **size,
    )
    fitted = [export_trees(model.fit(bins[part], labels[part], weights[part])) for part in parts]
    return [
        replace(trees, threshold=edges[trees.feature, np.minimum(trees.threshold, _BINS - 1).astype(int)])
        for trees in fitted
    ]


def save(model: ContentModel) -> None:
    for name, words in model.words._asdict().items():
        weights = np.array(list(words.weights.values()), np.float32)
        save_arrays(f"main_text_{name}", words=np.array(list(words.weights)), weights=weights)
    save_trees("main_text_alone", model.alone)
    save_trees("main_text_in_context", model.in_context)


def train(data_folder: Path) -> None:
    save(fit(list(load_examples(data_folder)))[-1])
