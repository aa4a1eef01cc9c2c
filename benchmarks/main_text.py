"""F1 of the main text in folds split by site, and CPU time, beside trafilatura."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import trafilatura

from benchmarks.datasets import argument_parser
from benchmarks.training.folds import fold_of
from benchmarks.training.labels import WORD
from benchmarks.training.main_text import DATA_SETS, fit, labelled_pages, load_examples
from webmine.pages.content.main_text import ContentModel, find_content
from webmine.pages.content.segments import divide
from webmine.pages.html import read_html
from webmine.pages.markup.dom_blocks import find_blocks
from webmine.pages.markup.parsing import parse_html
from webmine.pages.metadata.head import read_head

Row = dict[str, Any]


def word_f1(text: str, row: Row) -> tuple[float, ...]:
    found, true = (Counter(WORD.findall(each.lower())) for each in (text, row["text"] or ""))
    return (2 * (found & true).total() / (found.total() + true.total()) if true else float(not found),)


def shingle_precision_and_recall(text: str, row: Row) -> tuple[float, ...]:
    found, true = (
        Counter(zip(words, words[1:], words[2:], words[3:], strict=False))
        for words in map(WORD.findall, (text, row["text"]))
    )
    shared = (found & true).total()
    return shared / max(found.total(), 1), shared / max(true.total(), 1)


def snippet_counts(text: str, row: Row) -> tuple[float, ...]:
    text = " ".join(text.split())
    right, wrong = (sum(" ".join(each.split()) in text for each in row[key]) for key in ("with", "without"))
    return right, wrong, len(row["with"])


# For each data set: the measure of one page, and F1 from the means of those measures.
MEASURES: dict[str, tuple[Callable[[str, Row], tuple[float, ...]], Callable[..., float]]] = {
    "wcxb": (word_f1, float),
    "articles": (shingle_precision_and_recall, lambda p, r: 2 * p * r / (p + r)),
    "snippets": (snippet_counts, lambda right, wrong, wanted: 2 * right / (right + wrong + wanted)),
}


def main_text_by(model: ContentModel, html: str) -> str:
    dom = parse_html(html)
    if not dom.texts:
        return ""
    blocks = find_blocks(dom)
    content = divide(blocks, find_content(blocks, read_head(dom), model)).content
    return dom.join_texts(content.repeat(blocks.end - blocks.start))


def print_table(scores: dict[tuple[str, str], list], seconds: dict[tuple[str, str], list]) -> None:
    print(f"{'':22}{'webmine F1':>12}{'trafilatura':>13}{'webmine ms':>12}{'trafilatura':>13}{'ratio':>7}")
    for name in sorted(
        {name for name, _ in scores}, key=lambda name: (DATA_SETS.index(name.split()[0]), name)
    ):
        combine = MEASURES[name.split()[0]][1]
        our_f1, peer_f1 = (combine(*np.mean(scores[name, who], axis=0)) for who in ("webmine", "trafilatura"))
        ours, peer = (1000 * np.mean(seconds[name, who]) for who in ("webmine", "trafilatura"))
        print(f"{name:22}{our_f1:12.3f}{peer_f1:13.3f}{ours:12.1f}{peer:13.1f}{ours / peer:7.2f}")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="time every tenth page; F1 is then on seen sites"
    )
    arguments = parser.parse_args()
    models = [] if arguments.quick else fit(list(load_examples(arguments.data)))
    readers = {"webmine": lambda html: read_html(html).text, "trafilatura": trafilatura.extract}
    scores, seconds = defaultdict(list), defaultdict(list)
    for number, (name, site, row) in enumerate(labelled_pages(arguments.data)):
        if arguments.quick and number % 10:
            continue
        for who, read in readers.items():
            start = time.process_time()
            text = read(row["html"]) or ""
            spent = time.process_time() - start
            if models and who == "webmine":
                text = main_text_by(models[fold_of(site)], row["html"])
            for group in (name, f"{name} {row['type']}") if "type" in row else (name,):
                scores[group, who].append(MEASURES[name][0](text, row))
                seconds[group, who].append(spent)
    print_table(scores, seconds)
    print(
        "webmine's time is for main text, segments, records, title, date and links; trafilatura's for text."
    )


if __name__ == "__main__":
    main()
