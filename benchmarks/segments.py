"""BCubed F of segments against the blocks that people marked, in folds split by site."""

import numpy as np
from numpy.typing import NDArray

from benchmarks.datasets import argument_parser
from benchmarks.training.folds import FOLDS, fold_of
from benchmarks.training.segments import DATA_SETS, MarkedPage, fit, load_pages
from webmine.pages.content.segments import divide


def bcubed(truth: NDArray, found: NDArray, weights: NDArray) -> tuple[float, float, float]:
    """F, precision and recall of one grouping of weighted items against another."""
    pairs = np.unique(truth * (found.max() + 1) + found, return_inverse=True)[1]
    shared = np.bincount(pairs, weights)[pairs]
    precision, recall = (
        np.average(shared / np.bincount(groups, weights)[groups], weights=weights)
        for groups in (found, truth)
    )
    return 2 * precision * recall / (precision + recall), precision, recall


def score(page: MarkedPage, begins: NDArray) -> list[float]:
    blocks, marked = page.blocks, page.truth > 0
    found = begins.cumsum().repeat(blocks.end - blocks.start)[marked]
    truth, chars = page.truth[marked], np.diff(blocks.dom.chars_before)[marked]
    kept = []
    for block in np.unique(truth):
        inside = truth == block
        blocked = found == found[inside][inside.sum() // 2]
        kept.append(1 - chars[blocked & ~inside].sum() / max(chars[~inside].sum(), 1))
    return [*bcubed(truth, found, chars), np.mean(kept), begins.sum()]


def main() -> None:
    pages = list(load_pages(argument_parser(__doc__).parse_args().data))
    models = [fit([page for page in pages if fold_of(page.site) != fold]) for fold in range(FOLDS)]
    strangers = {name: fit([page for page in pages if page.data_set != name]) for name in DATA_SETS}
    methods = {
        "whole page": lambda page: np.arange(len(page.blocks)) == 0,
        "every block": lambda page: np.ones(len(page.blocks), bool),
        "webmine": lambda page: divide(page.blocks, page.content, models[fold_of(page.site)]).begins,
        "other set": lambda page: divide(page.blocks, page.content, strangers[page.data_set]).begins,
    }
    print("Kept: the other blocks' text that is left when one block's segment is removed.")
    print("Other set: webmine with a model that was trained on the other set alone.")
    for data_set in DATA_SETS:
        chosen = [page for page in pages if page.data_set == data_set]
        columns = "".join(f"{name:>11}" for name in ("F", "precision", "recall", "kept", "segments"))
        print(f"{f'{data_set} ({len(chosen)})':14}{columns}")
        for name, method in methods.items():
            means = np.mean([score(page, method(page)) for page in chosen], axis=0)
            print(f"  {name:12}" + "".join(f"{mean:11.3f}" for mean in means))


if __name__ == "__main__":
    main()
