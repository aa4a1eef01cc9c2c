"""Entropy and CPU time of the default clustering, beside scikit-learn's tf-idf and KMeans(n_init=10)."""

import time
from statistics import mean

from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.datasets import argument_parser, read_rows
from webmine.features.categories.clusters import MEASURES, WEIGHTINGS
from webmine.features.categories.clusters.clustering import cluster
from webmine.features.categories.clusters.evaluation import agreement, evaluate
from webmine.features.categories.clusters.kmeans import kmeans
from webmine.features.categories.clusters.vectors import count_terms, unit_rows, weigh

CORPORA = ("bbc", "20ng", "webkb")
SEEDS = (0, 1, 2)


def ours(texts, k, seed):
    corpus = count_terms(texts)
    return cluster(corpus.vectors, k, seed=seed, finely=corpus.has_long_texts)


def peer(texts, k, seed):
    return KMeans(k, n_init=10, random_state=seed).fit_predict(TfidfVectorizer().fit_transform(texts))


def load(folder, name):
    rows = list(read_rows(folder / "topics" / f"{name}.jsonl.xz"))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def figures(agreements):
    return [f"{mean(one[name] for one in agreements):.3f}" for name in ("entropy", "purity", "nmi")]


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def compare(name, texts, truth):
    for title, method in (("webmine", ours), ("scikit-learn", peer)):
        started = time.process_time()
        runs = [method(texts, len(set(truth)), seed) for seed in SEEDS]
        seconds = (time.process_time() - started) / len(SEEDS)
        print_row(name, title, *figures([agreement(labels, truth) for labels in runs]), f"{seconds:.1f}")


def print_table(texts, truth):
    corpus, k = count_terms(texts), len(set(truth))
    labels = cluster(corpus.vectors, k)
    tables = [evaluate(corpus, labels, truth, seed=seed)["table"] for seed in SEEDS]
    print_row("Entropy / purity / NMI", *MEASURES)
    for weighting in WEIGHTINGS:
        cells = [cells for cells in zip(*tables, strict=True) if cells[0]["weighting"] == weighting]
        print_row(weighting, *(" / ".join(figures([cell["agreement"] for cell in same])) for same in cells))
    scaled = unit_rows(weigh(corpus.counts, "tfidf"))
    runs = [[kmeans(scaled, k, measure, seed=seed, starts=2) for seed in SEEDS] for measure in MEASURES]
    print_row(
        "tfidf of length 1", *(" / ".join(figures([agreement(x, truth) for x in same])) for same in runs)
    )


def main():
    folder = argument_parser(__doc__).parse_args().data
    print_row("Corpus", "Method", "Entropy", "Purity", "NMI", "CPU s")
    for name in CORPORA:
        compare(name, *load(folder, name))
    print("\nPlain k-means on bbc")
    print_table(*load(folder, "bbc"))


if __name__ == "__main__":
    main()
