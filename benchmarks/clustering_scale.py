"""CPU time and peak memory of counting, clustering, naming and mapping 7,500 and 75,000 documents."""

import random
import resource
import time
from collections import defaultdict

from benchmarks.clustering import load, print_row
from benchmarks.datasets import argument_parser
from webmine.features.categories.clusters.clustering import cluster
from webmine.features.categories.clusters.descriptions import describe
from webmine.features.categories.clusters.document_map import document_map
from webmine.features.categories.clusters.evaluation import agreement
from webmine.features.categories.clusters.naming import name_clusters
from webmine.features.categories.clusters.vectors import count_terms

SIZES = (7_500, 75_000)


def spliced(posts, labels):
    """Each joins the start of one post to the end of another of its group."""
    chance = random.Random(0)
    for label in labels:
        (first, second), cut = chance.sample(posts[label], 2), chance.uniform(0.3, 0.7)
        yield f"{first[: int(cut * len(first))]} {second[int(cut * len(second)) :]}"


def measure(posts, size):
    truth = random.Random(size).choices(list(posts), k=size)
    texts = list(spliced(posts, truth))
    started = time.process_time()
    corpus = count_terms(texts)
    labels = cluster(corpus.vectors, len(posts))
    name_clusters(corpus, describe(corpus, labels), lambda rows: [texts[row] for row in rows])
    document_map(corpus.vectors, labels)
    seconds = time.process_time() - started
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print_row(
        f"{size:,}", f"{agreement(labels, truth)['entropy']:.3f}", f"{seconds:.1f}", f"{megabytes:,.0f}"
    )


def main():
    posts = defaultdict(list)
    for text, label in zip(*load(argument_parser(__doc__).parse_args().data, "20ng"), strict=True):
        posts[label].append(text)
    print_row("Documents", "Entropy", "CPU s", "Peak MB")
    for size in SIZES:
        measure(posts, size)


if __name__ == "__main__":
    main()
