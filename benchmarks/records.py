"""Record extraction in folds split by site."""

from collections import defaultdict
from statistics import mean

from benchmarks.datasets import argument_parser
from benchmarks.training.folds import FOLDS
from benchmarks.training.records import Example, fit, load_examples


def print_scores(examples: list[Example]) -> None:
    results = defaultdict(list)
    for fold in range(FOLDS):
        models = fit([example for example in examples if example.fold != fold])
        for example in (example for example in examples if example.fold == fold):
            chosen = models.choose(example.regions, example.rows) if example.regions else []
            found = [text for region in chosen for text in example.texts[region]]
            results[example.source].append(
                (example.truth.f1(found), max(example.quality, default=0), not found, example.is_prose)
            )
    print(f"{'':20} {'pages':>5} {'F1':>6} {'best proposal':>14} {'nothing found':>14} {'skipped':>8}")
    for source, pages in results.items():
        f1, best, nothing, skipped = (f"{mean(column):.3f}" for column in zip(*pages, strict=True))
        if "listings" not in source:
            f1 = best = ""
        print(f"{source:20} {len(pages):5} {f1:>6} {best:>14} {nothing:>14} {skipped:>8}")


if __name__ == "__main__":
    print_scores(list(load_examples(argument_parser(__doc__).parse_args().data)))
