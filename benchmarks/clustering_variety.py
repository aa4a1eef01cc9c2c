"""The default clustering on short, uneven, few and long texts, beside scikit-learn; and the k it chooses."""

import random
from collections import Counter
from statistics import mean

from benchmarks.clustering import SEEDS, load, ours, peer, print_row
from benchmarks.datasets import argument_parser
from benchmarks.judgments import archive_files
from webmine.mining.clusters.evaluation import agreement
from webmine.outcomes import NotRead
from webmine.pages.judgments.judgment import read_judgment
from webmine.pages.pdf.reader import read_pdf

UNEVEN_SIZES = (500, 250, 80, 40, 20)
COMMON_STATUTES = 6


def openings(articles, words):
    return [(" ".join(text.split()[:words]), label) for text, label in articles]


def uneven(articles):
    sizes = zip(sorted({label for _, label in articles}), UNEVEN_SIZES, strict=True)
    return [one for label, size in sizes for one in [a for a in articles if a[1] == label][:size]]


def judgments(folder):
    """The longest first, of those whose principal statute is a common one."""
    found = []
    for _, data in archive_files(folder / "judis" / "pdfs.tar.xz"):
        try:
            judgment = read_judgment(read_pdf(data))
        except NotRead:
            continue
        if statute := judgment.fields.get("principal_statute"):
            found.append((judgment.text, statute))
    common = dict(Counter(statute for _, statute in found).most_common(COMMON_STATUTES))
    return sorted((pair for pair in found if pair[1] in common), key=lambda pair: -len(pair[0]))


def compare(name, documents):
    texts, truth = zip(*documents, strict=True)
    k = len(set(truth))
    entropies = (mean(agreement(way(texts, k, s), truth).entropy for s in SEEDS) for way in (ours, peer))
    chosen = ours(texts, None, 0).max() + 1
    print_row(name, f"{len(texts):,}", str(k), *(f"{entropy:.3f}" for entropy in entropies), str(chosen))


def main():
    folder = argument_parser(__doc__).parse_args().data
    articles = list(zip(*load(folder, "bbc"), strict=True))
    print_row("Texts", "Documents", "Classes", "webmine", "scikit-learn", "k when chosen")
    compare("bbc, first 30 words", openings(articles, 30))
    compare("bbc, first 100 words, uneven sections", openings(uneven(articles), 100))
    compare("bbc, a few", random.Random(0).sample(articles, 50))
    compare("long judgments", judgments(folder)[:50])


if __name__ == "__main__":
    main()
