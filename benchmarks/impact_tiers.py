"""The high tier on judged collections, beside as many of the engine's first results."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from benchmarks.datasets import argument_parser, read_rows
from benchmarks.remembering import remember_outputs
from webmine.features.reading_lists.tiers.density_tiers import density_tiers
from webmine.features.reading_lists.tiers.faults import Candidate
from webmine.features.reading_lists.tiers.impact import Tier, Verdict, consensus_tiers
from webmine.text.grading.wordings import Query
from webmine.text.matching.density import measure_keyword
from webmine.text.meaning.model import Models, load_models
from webmine.text.tokens import stem, tokenize

RESULTS = 15
TARGET_RATIOS = {"dbpedia": 1.17, "cranfield": 1.15}
TARGET_PAGES, TARGET_STRAYS = 3, 0.01


class Search(NamedTuple):
    query: str
    candidates: list[Candidate]
    densities: list[float]
    relevant: list[bool]


def stems(text: str) -> list[str]:
    return stem([token for token in tokenize(text) if token not in ENGLISH_STOP_WORDS])


def bm25(texts: list[str], queries: list[str], analyzer: Callable[[str], list[str]]) -> np.ndarray:
    vectorizer = CountVectorizer(analyzer=analyzer, dtype=float)
    weights = vectorizer.fit_transform(texts).tocoo()
    lengths, holders = np.asarray(weights.sum(axis=1)).ravel(), np.bincount(weights.col)
    rarity = np.log1p((len(texts) - holders + 0.5) / (holders + 0.5))
    damping = 1.2 * (0.25 + 0.75 * lengths / lengths.mean())
    weights.data = rarity[weights.col] * weights.data * 2.2 / (weights.data + damping[weights.row])
    return (vectorizer.transform(queries) @ weights.T).toarray()


def load_searches(
    folder: Path, name: str, analyzer: Callable[[str], list[str]] = stems, shift: int = 0
) -> list[Search]:
    """Each query with BM25's first results: its own, or those of the query `shift` places before it."""
    documents, queries, judgments = (
        list(read_rows(folder / f"{name}-{part}.jsonl.xz")) for part in ("docs", "queries", "qrels")
    )
    relevant = {(row["query_id"], row["doc_id"]) for row in judgments if row["relevant"]}
    scores = bm25([row["text"] for row in documents], [row["text"] for row in queries], analyzer)
    searches = []
    for query, row in zip(queries, np.roll(scores, shift, axis=0), strict=True):
        search = Search(query["text"], [], [], [])
        for rank, index in enumerate(np.argsort(-row, kind="stable")[:RESULTS], 1):
            document = documents[index]
            measure = measure_keyword(search.query, tokenize(document["text"]))
            search.candidates.append(Candidate(rank, document["title"], document["text"], measure.stuffed))
            search.densities.append(measure.density)
            search.relevant.append((query["id"], document["id"]) in relevant)
        searches.append(search)
    return searches


def by_consensus(searches: list[Search], models: Models | None = None) -> list[Verdict]:
    judged = (consensus_tiers(Query(search.query), search.candidates, models) for search in searches)
    return [verdict for each in judged for verdict in each.verdicts]


def by_density(searches: list[Search]) -> list[Verdict]:
    return density_tiers([pair for search in searches for pair in enumerate(search.densities, 1)])[0]


def compare(searches: list[Search], verdicts: list[Verdict]) -> tuple[float, float, float]:
    """High pages a query, their relevant share, and that of as many of the engine's first results."""
    relevant = np.array([search.relevant for search in searches])
    high = np.array([verdict.tier == Tier.HIGH for verdict in verdicts]).reshape(relevant.shape)
    first = np.arange(RESULTS) < high.sum(axis=1, keepdims=True)
    return high.sum() / len(searches), relevant[high].mean(), relevant[first].mean()


def high_share(verdicts: list[Verdict]) -> float:
    return sum(verdict.tier == Tier.HIGH for verdict in verdicts) / len(verdicts)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--store", type=Path, help="a folder that keeps the models' outputs for the next run")
    parser.add_argument("--queries", type=int, help="only about this many of each set")
    options = parser.parse_args()
    if options.store:
        remember_outputs(options.store)
    folder, models = options.data / "relevance", load_models()
    if not models.reranker:
        raise SystemExit(models.warning or "This benchmark needs the models: unset WEBMINE_MODEL.")
    methods = {
        "consensus": lambda searches: by_consensus(searches, models),
        "words alone": by_consensus,
        "density": by_density,
    }
    print(f"Targets: {TARGET_RATIOS} with {TARGET_PAGES} pages a query; {TARGET_STRAYS:.0%} of strays high.")
    print(f"{'set':11}{'method':13}{'pages':>6}{'high':>7}{'engine':>7}{'ratio':>7}{'strays':>8}")
    for name in TARGET_RATIOS:
        searches = load_searches(folder, name)
        # Neighbouring queries of Cranfield are often about the same paper.
        strays = load_searches(folder, name, shift=len(searches) // 2)
        every = max(1, len(searches) // (options.queries or len(searches)))
        searches, strays = searches[::every], strays[::every]
        for label, method in methods.items():
            size, ours, theirs = compare(searches, method(searches))
            figures = f"{size:6.1f}{ours:7.3f}{theirs:7.3f}{ours / theirs:7.2f}"
            print(f"{name:11}{label:13}{figures}{high_share(method(strays)):8.1%}")


if __name__ == "__main__":
    main()
