"""Record extraction in folds split by site, and its CPU time."""

import time
from collections import defaultdict
from itertools import islice
from pathlib import Path
from statistics import mean

from benchmarks.datasets import argument_parser, read_rows
from benchmarks.training.records import FOLDS, Example, fit, load_examples
from webmine.pages.dom import parse_html
from webmine.pages.records import find_records


def print_scores(examples: list[Example]) -> None:
    results = defaultdict(list)
    for fold in range(FOLDS):
        models = fit([example for example in examples if example.fold != fold])
        for example in (example for example in examples if example.fold == fold):
            chosen = models.choose(example.regions, example.rows) if example.regions else []
            found = [text for region in chosen for text in example.texts[region]]
            results[example.source].append(
                (example.truth.f1(found), max(example.quality, default=0), not found)
            )
    print(f"{'':20} {'pages':>5} {'F1':>6} {'best proposal':>14} {'nothing found':>14}")
    for source, pages in results.items():
        f1, best, nothing = (f"{mean(column):.3f}" for column in zip(*pages, strict=True))
        if "listings" not in source:
            f1 = best = ""
        print(f"{source:20} {len(pages):5} {f1:>6} {best:>14} {nothing:>14}")


def cpu_milliseconds(pages: list[str]) -> str:
    parsing = finding = 0.0
    for html in pages:
        started = time.process_time()
        dom = parse_html(html)
        parsed = time.process_time()
        find_records(dom)
        parsing += parsed - started
        finding += time.process_time() - parsed
    return (
        f"records {1000 * finding / len(pages):.1f} ms, beside parsing {1000 * parsing / len(pages):.1f} ms"
    )


def print_times(folder: Path) -> None:
    pages = [row["html"] for row in islice(read_rows(folder / "pages" / "wcxb.jsonl.xz"), 0, None, 4)]
    print(f"a mean wcxb page: {cpu_milliseconds(pages)}")
    for count in (5_000, 50_000):
        cards = "".join(f'<li><a href="/{n}">Item {n}</a> <span>${n}</span></li>' for n in range(count))
        print(f"{count:,} siblings: {cpu_milliseconds([f'<ul>{cards}</ul>'])}")


if __name__ == "__main__":
    data = argument_parser(__doc__).parse_args().data
    print_scores(list(load_examples(data)))
    print_times(data)
