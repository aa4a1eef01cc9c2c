"""The high tier on Cranfield, beside as many of the engine's first results."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from benchmarks.datasets import argument_parser, read_rows
from webmine.mining.density_tiers import density_tiers
from webmine.mining.impact import Candidate, Tier, Verdict, consensus_tiers
from webmine.text.density import measure_keyword
from webmine.text.tokens import stem, tokenize

RESULTS = 15
TARGET_RATIO, TARGET_PAGES = 1.10, 3


def content_words(text: str) -> list[str]:
    return [token for token in tokenize(text) if token not in ENGLISH_STOP_WORDS]


ENGINES: dict[str, Callable[[str], list[str]]] = {
    "BM25": tokenize,
    "BM25, stop words": content_words,
    "BM25, stop words, stems": lambda text: stem(content_words(text)),
}


class Search(NamedTuple):
    query: str
    candidates: list[Candidate]
    densities: list[float]
    relevant: list[bool]


def bm25(texts: list[str], queries: list[str], analyzer: Callable[[str], list[str]]) -> np.ndarray:
    vectorizer = CountVectorizer(analyzer=analyzer, dtype=float)
    weights = vectorizer.fit_transform(texts).tocoo()
    lengths, holders = np.asarray(weights.sum(axis=1)).ravel(), np.bincount(weights.col)
    rarity = np.log1p((len(texts) - holders + 0.5) / (holders + 0.5))
    damping = 1.2 * (0.25 + 0.75 * lengths / lengths.mean())
    weights.data = rarity[weights.col] * weights.data * 2.2 / (weights.data + damping[weights.row])
    return (vectorizer.transform(queries) @ weights.T).toarray()


def cranfield_searches(folder: Path, analyzer: Callable[[str], list[str]]) -> list[Search]:
    documents, queries, judgments = (
        list(read_rows(folder / f"cranfield-{name}.jsonl.xz")) for name in ("docs", "queries", "qrels")
    )
    relevant = {(row["query_id"], row["doc_id"]) for row in judgments if row["relevant"]}
    scores = bm25([row["text"] for row in documents], [row["text"] for row in queries], analyzer)
    searches = []
    for query, row in zip(queries, scores, strict=True):
        search = Search(query["text"], [], [], [])
        for rank, index in enumerate(np.argsort(-row, kind="stable")[:RESULTS], 1):
            document = documents[index]
            measure = measure_keyword(search.query, tokenize(document["text"]))
            search.candidates.append(Candidate(rank, document["title"], document["text"], measure.stuffed))
            search.densities.append(measure.density)
            search.relevant.append((query["id"], document["id"]) in relevant)
        searches.append(search)
    return searches


def by_consensus(searches: list[Search]) -> list[Verdict]:
    return [verdict for search in searches for verdict in consensus_tiers(search.query, search.candidates)]


def by_density(searches: list[Search]) -> list[Verdict]:
    return density_tiers([pair for search in searches for pair in enumerate(search.densities, 1)])[0]


def compare(searches: list[Search], verdicts: list[Verdict]) -> tuple[float, float, float]:
    """High pages a query, their relevant share, and that of as many of the engine's first results."""
    relevant = np.array([search.relevant for search in searches])
    high = np.array([verdict.tier == Tier.HIGH for verdict in verdicts]).reshape(relevant.shape)
    first = np.arange(RESULTS) < high.sum(axis=1, keepdims=True)
    return high.sum() / len(searches), relevant[high].mean(), relevant[first].mean()


def main() -> None:
    folder = argument_parser(__doc__).parse_args().data / "relevance"
    print(f"Target for consensus: a ratio of {TARGET_RATIO:.2f} with {TARGET_PAGES} pages a query.")
    print(f"{'engine':25}{'method':14}{'pages':>6}{'high':>7}{'engine':>7}{'ratio':>7}{'CPU s':>7}")
    for engine, analyzer in ENGINES.items():
        searches = cranfield_searches(folder, analyzer)
        for name, method in (("consensus", by_consensus), ("density", by_density)):
            start = time.process_time()
            size, ours, theirs = compare(searches, method(searches))
            seconds = time.process_time() - start
            print(
                f"{engine:25}{name:14}{size:6.1f}{ours:7.3f}{theirs:7.3f}{ours / theirs:7.2f}{seconds:7.1f}"
            )


if __name__ == "__main__":
    main()
