"""The default clustering on short, uneven and few texts, beside scikit-learn; and the k it chooses."""

import random
from statistics import mean

import numpy as np
from scipy import sparse

from benchmarks.clustering import SEEDS, load, ours, peer, print_row
from benchmarks.datasets import argument_parser
from webmine.features.categories.clusters.clustering import cluster
from webmine.features.categories.clusters.evaluation import agreement
from webmine.features.categories.clusters.kmeans import unit
from webmine.features.categories.clusters.vectors import count_terms, unit_rows
from webmine.text.meaning.model import load_model, unit_length
from webmine.text.passages import cut_passages

UNEVEN_SIZES = (500, 250, 80, 40, 20)
FEW, SAMPLES = 50, 10
EMBEDDED_PASSAGES = 8
MEANING_SHARES = (0, 0.1, 0.3, 1)


def openings(articles, words):
    return [(" ".join(text.split()[:words]), label) for text, label in articles]


def uneven(articles):
    sizes = zip(sorted({label for _, label in articles}), UNEVEN_SIZES, strict=True)
    return [one for label, size in sizes for one in [a for a in articles if a[1] == label][:size]]


def compare(name, documents):
    texts, truth = zip(*documents, strict=True)
    k = len(set(truth))
    entropies = (mean(agreement(way(texts, k, s), truth)["entropy"] for s in SEEDS) for way in (ours, peer))
    chosen = ours(texts, None, 0).max() + 1
    print_row(name, f"{len(texts):,}", str(k), *(f"{entropy:.3f}" for entropy in entropies), str(chosen))


def meaning_of(text, model):
    """Return the mean vector of passages from all over a text."""
    passages = cut_passages(text)
    chosen = passages[:: len(passages) // EMBEDDED_PASSAGES + 1]
    return unit_length(model.embed([passage.body for passage in chosen])).mean(axis=0)


def compare_meaning(name, documents, model):
    """Cluster samples of a few documents by their terms, with a growing share for the model's vectors."""
    meanings = np.array([meaning_of(text, model) for text, _ in documents], np.float32)
    entropies = []
    for seed in range(SAMPLES):
        rows = random.Random(seed).sample(range(len(documents)), FEW)
        texts, truth = zip(*(documents[row] for row in rows), strict=True)
        terms, centred = count_terms(texts).vectors, unit(meanings[rows] - meanings[rows].mean(axis=0))
        # Shifted, no two vectors have a negative cosine, which a graph of neighbours cannot hold.
        meaning = sparse.csr_array(unit(np.c_[centred, np.ones(FEW, np.float32)]))
        mixes = (
            unit_rows(sparse.hstack([terms * (1 - share) ** 0.5, meaning * share**0.5], format="csr"))
            for share in MEANING_SHARES
        )
        entropies.append([agreement(cluster(mix, len(set(truth))), truth)["entropy"] for mix in mixes])
    print_row(name, *(f"{entropy:.3f}" for entropy in np.mean(entropies, axis=0)))


def longest(documents, count):
    return sorted(documents, key=lambda pair: -len(pair[0]))[:count]


def main():
    folder = argument_parser(__doc__).parse_args().data
    articles = list(zip(*load(folder, "bbc"), strict=True))
    print_row("Texts", "Documents", "Classes", "webmine", "scikit-learn", "k when chosen")
    compare("bbc", articles)
    compare("bbc, first 30 words", openings(articles, 30))
    compare("bbc, first 100 words, uneven sections", openings(uneven(articles), 100))
    compare("bbc, a few", random.Random(0).sample(articles, FEW))
    if model := load_model().model:
        print_row("Share of meaning", *map(str, MEANING_SHARES))
        compare_meaning("long bbc articles", longest(articles, FEW + 20), model)
        posts = [post for post in zip(*load(folder, "20ng"), strict=True) if post[1].startswith("sci")]
        compare_meaning("long 20ng posts on science", longest(posts, FEW + 20), model)


if __name__ == "__main__":
    main()
