"""Entropy, CPU time and memory of `webmine cluster`, between `webmine import` and `webmine export`."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.clustering import CORPORA, figures, load, print_row
from benchmarks.datasets import argument_parser
from webmine.features.categories.clusters.evaluation import agreement


def run(folder, *words):
    """What the command's process used."""
    command = [sys.executable, "-m", "webmine", *map(str, words), "--collection", "measured"]
    environment = os.environ | {"WEBMINE_DIR": folder, "WEBMINE_DB": f"sqlite:///{folder}/webmine.db"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"webmine {words[0]} failed.")
    return usage


def measure(name, documents, k):
    with tempfile.TemporaryDirectory() as folder:
        given, exported = Path(folder, "given.jsonl"), Path(folder, "pages.jsonl")
        with given.open("w") as lines:
            lines.writelines(json.dumps({"text": text, "label": label}) + "\n" for text, label in documents)
        run(folder, "import", given)
        usage = run(folder, "cluster", "-k", k, "--seed", 1)
        run(folder, "export", "pages", "-o", exported)
        with exported.open(encoding="utf-8") as lines:
            pairs = [(page["cluster"], page["label"]) for page in map(json.loads, lines)]
    scores = figures([agreement(*zip(*pairs, strict=True))])
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print_row(name, f"{len(pairs):,}", *scores, f"{seconds:.1f}", f"{megabytes:,.0f}")


def main():
    folder = argument_parser(__doc__).parse_args().data
    print_row("Corpus", "Pages", "Entropy", "Purity", "NMI", "CPU s", "Peak MB")
    for name in CORPORA:
        texts, truth = load(folder, name)
        measure(name, zip(texts, truth, strict=True), len(set(truth)))


if __name__ == "__main__":
    main()
