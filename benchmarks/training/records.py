"""Train the two models that choose a page's records: the region ranker and the listing gate."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from benchmarks.datasets import read_rows
from benchmarks.record_scores import TrueRecords, word_counts
from benchmarks.training.export import export_trees, save_trees
from benchmarks.training.folds import fold_of
from benchmarks.training.simple_pages import PageMaker
from webmine.outcomes import NotRead
from webmine.pages.html import find_layout
from webmine.pages.markup.dom import Dom
from webmine.pages.markup.parsing import parse_html
from webmine.pages.records.columns import RecordRange
from webmine.pages.records.finding import RecordModels, describe_regions, is_prose, proposed_runs, record_runs
from webmine.pages.records.regions import Regions
from webmine.pages.trees import Trees

_GENERATED = 600
_RANKER_WEIGHTS = {"listings-2017": 1.0, "listings-2004": 0.6, "generated listings": 0.5}
_GATE_WEIGHTS = {
    "listings-2017": 2.0,
    "listings-2004": 0.5,
    "no-records": 2.0,
    "wcxb article": 0.6,
    "wcxb documentation": 0.4,
    "wcxb collection": 1.5,
    "wcxb listing": 0.7,
    "generated listings": 0.5,
    "generated articles": 1.0,
}
# Modern listings, whose records nobody has labelled. They teach the gate that new markup is not noise.
_UNLABELLED_LISTINGS = ("wcxb collection", "wcxb listing")


@dataclass
class Example:
    source: str
    site: str
    truth: TrueRecords
    is_listing: bool
    is_prose: bool
    regions: Regions | None
    rows: NDArray
    texts: list[list[str]]  # of each region's records
    quality: NDArray  # of each region: its F1, or for an unlabelled listing its share of the main text

    @property
    def fold(self) -> int:
        return fold_of(self.site)


def load_examples(folder: Path) -> Iterator[Example]:
    for name in ("listings-2017", "listings-2004", "no-records"):
        for row in read_rows(folder / "records" / f"{name}.jsonl.xz"):
            yield _example(
                name, row.get("site") or _site_in_file_name(row["id"]), row["html"], row["records"]
            )
    for row in read_rows(folder / "pages" / "wcxb.jsonl.xz"):
        if (source := f"wcxb {row['type']}") in _GATE_WEIGHTS:
            try:
                yield _example(source, urlsplit(row["url"]).hostname or "", row["html"], [], row["text"])
            except NotRead:
                continue
    for seed in range(_GENERATED):
        html, records = PageMaker(seed).listing()
        yield _example(
            "generated listings", str(seed), html, [re.sub("<[^>]*>", " ", each) for each in records]
        )
        yield _example("generated articles", str(seed), PageMaker(seed).article(), [])


def _site_in_file_name(name: str) -> str:
    """Some sites recur between the collections of 2004, as a folder or a file, with or without ".com"."""
    *folders, file = name.lower().split("/")
    site = folders[-1] if folders and not (folders[-1].isdigit() and file != "index.html") else file
    return site.removeprefix("www.").partition(".")[0]


def _example(source: str, site: str, html: str, records: list[str], main_text: str = "") -> Example:
    dom = parse_html(html)
    roles = find_layout(dom).roles
    regions, rows = describe_regions(dom, roles) or (None, np.empty(0))
    truth = TrueRecords(records)
    is_listing = bool(records) or source in _UNLABELLED_LISTINGS
    texts = [_texts(dom, record_runs(dom, regions, region)) for region in range(len(rows))]
    proposed = [_texts(dom, proposed_runs(regions, region)) for region in range(len(rows))]
    if source in _UNLABELLED_LISTINGS:
        main = word_counts(main_text)
        quality = [(word_counts(" ".join(each)) & main).total() / max(1, main.total()) for each in proposed]
    else:
        quality = [truth.f1(each) for each in proposed]
    return Example(
        source, site, truth, is_listing, is_prose(dom, roles), regions, rows, texts, np.array(quality)
    )


def _texts(dom: Dom, runs: list[RecordRange]) -> list[str]:
    return [dom.text_between(run.text_start, run.text_end) for run in runs]


def fit(examples: list[Example]) -> RecordModels:
    examples = [example for example in examples if example.regions]
    ranker = _fit_ranker([example for example in examples if example.source in _RANKER_WEIGHTS])
    return RecordModels(ranker, _fit_gate(examples, ranker))


def _fit_ranker(examples: list[Example]) -> Trees:
    model = HistGradientBoostingRegressor(
        max_iter=150,
        learning_rate=0.08,
        max_depth=5,
        max_features=0.3,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    )
    model.fit(
        np.vstack([example.rows for example in examples]),
        np.concatenate([_rank_target(example.quality) for example in examples]),
        np.concatenate([np.full(len(each.rows), _RANKER_WEIGHTS[each.source]) for each in examples]),
    )
    return export_trees(model)


def _rank_target(quality: NDArray) -> NDArray:
    """What matters is to tell the nearly right from the right, even if they differ by one record."""
    return quality**2 * np.where(quality == quality.max(), 1, 0.85)


def _fit_gate(examples: list[Example], ranker: Trees) -> Trees:
    rows, labels, weights = [], [], []
    for example in examples:
        ranks = ranker.score(example.rows)
        best = ranks.argmax()
        is_doubtful = example.quality[best] < 0.3 or (
            example.source in _UNLABELLED_LISTINGS and ranks[best] < 0.35
        )
        if not (example.is_listing and is_doubtful):
            rows.append(example.rows[best])
            labels.append(example.is_listing)
            weights.append(_GATE_WEIGHTS[example.source])
    model = HistGradientBoostingClassifier(
        max_iter=200,
        learning_rate=0.06,
        max_depth=4,
        max_features=0.2,
        max_bins=63,
        l2_regularization=1.0,
        early_stopping=False,
        random_state=0,
    )
    return export_trees(model.fit(np.array(rows), labels, np.array(weights)))


def train(data_folder: Path) -> None:
    models = fit(list(load_examples(data_folder)))
    save_trees("region_ranker", models.ranker)
    save_trees("listing_gate", models.gate)
