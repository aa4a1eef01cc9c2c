"""Entropy of the default categories of judgments against their subjects, beside scikit-learn's k-means."""

import re
from pathlib import Path
from statistics import mean

from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.clustering import print_row
from benchmarks.datasets import argument_parser
from benchmarks.judgments import archive_files
from webmine.features.categories.clusters.evaluation import agreement
from webmine.features.categories.clusters.vectors import count_terms
from webmine.features.categories.reclustering import group
from webmine.features.categories.subjects import subject_text
from webmine.features.categories.taxonomy import Recipe
from webmine.pages.document import Document
from webmine.pages.judgments.judgment import read_judgment
from webmine.pages.pdf.reader import read_pdf

SEEDS = range(5)
ACT_HEADINGS = re.compile(r"^ACT:.*?(?=HEADNOTE:|JUDGMENT:)", re.M | re.S)
PEERS = {"scikit-learn": {}, "with stop words": {"stop_words": "english", "min_df": 2, "max_df": 0.5}}


def load_labels():
    """By file name: the subject, and whether it was unseen."""
    labels = {}
    for line in Path(__file__).with_name("subject_labels.txt").read_text().splitlines():
        if not line.startswith("#"):
            subject, numbers = line.split(":")
            labels |= {f"{number}.pdf": (subject, place % 2) for place, number in enumerate(numbers.split())}
    return labels


def main():
    archive, labels = argument_parser(__doc__).parse_args().data / "judis" / "pdfs.tar.xz", load_labels()
    judgments = {
        name: read_judgment(Document(ACT_HEADINGS.sub("", read_pdf(data).text, count=1)))
        for name, data in archive_files(archive)
        if name in labels
    }
    subjects, is_unseen = zip(*map(labels.get, judgments), strict=True)
    unseen = [subject if flag else None for subject, flag in zip(subjects, is_unseen, strict=True)]
    texts = [f"{each.title}\n{each.text}" for each in judgments.values()]
    corpus = count_terms(map(subject_text, texts, (each.fields for each in judgments.values())))
    vectors = {name: TfidfVectorizer(**options).fit_transform(texts) for name, options in PEERS.items()}
    print_row("k", "Labels", "webmine", *PEERS)
    for k in (None, len(set(subjects))):
        ours = [group(corpus, k, Recipe(seed=seed)) for seed in SEEDS]
        sizes = [int(found.max()) + 1 for found in ours]
        theirs = [
            [KMeans(sizes[seed], n_init=10, random_state=seed).fit_predict(rows) for seed in SEEDS]
            for rows in vectors.values()
        ]
        for name, truth in (("all", subjects), ("unseen", unseen)):
            entropies = (mean(agreement(run, truth)["entropy"] for run in runs) for runs in (ours, *theirs))
            print_row(str(k or sizes), name, *(f"{entropy:.3f}" for entropy in entropies))


if __name__ == "__main__":
    main()
