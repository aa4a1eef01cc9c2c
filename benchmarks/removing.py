"""The CPU time of `webmine remove` for one page, in collections of several sizes.

    python -m benchmarks.removing FOLDER [--categories] [SIZE...]

The stores are made in FOLDER and used again. Each page has a word of its own, which must leave with it.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
from more_itertools import chunked

from webmine import api
from webmine.pages.document import Document
from webmine.store.pages import save_pages
from webmine.store.prepared import prepare_page

WORDS, VOCABULARY, TOPICS = 200, 50_000, 8


def spelled(number: int) -> str:
    return "".join("bdfgklmnpt"[int(digit)] + "aou"[n % 3] for n, digit in enumerate(f"{number:05}"))


def fill(store: api.Store, size: int) -> None:
    random, words = np.random.default_rng(0), [spelled(n) for n in range(VOCABULARY)]
    for numbers in chunked(range(size), 500):
        pages = []
        for n in numbers:
            drawn = (random.zipf(1.2, WORDS) + n % TOPICS * 1000) % VOCABULARY
            text = " ".join(words[word] for word in drawn) + f" quux{spelled(n)}."
            pages.append(prepare_page(Document(text, f"Page {n}"), f"https://site.test/{n}"))
        with store.write() as connection:
            save_pages(connection, "pages", pages)


def seconds_to_remove(folder: Path, number: int) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "webmine", "remove", f"https://site.test/{number}", "--yes"]
    subprocess.run(command, env=os.environ | {"WEBMINE_DIR": str(folder)}, check=True, capture_output=True)
    word = f"quux{spelled(number)}".encode()
    assert not any(word in file.read_bytes() for file in folder.rglob("*") if file.is_file())
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--categories", action="store_true", help="with categories and a report")
    parser.add_argument("sizes", nargs="*", type=int, default=[3000, 30000])
    given = parser.parse_intermixed_args()
    for size in given.sizes:
        with api.Store(given.folder / str(size)) as store:
            if not api.list_collections(store):
                fill(store, size)
            if given.categories and not api.load_taxonomy(store, "pages"):
                api.cluster_collection(store, "pages", api.Recipe(k=TOPICS))
                api.write_report(store, "pages")
            removed = size - api.list_collections(store)[0].pages
        seconds = [seconds_to_remove(store.directory, removed + n) for n in range(3)]
        print(f"{size:,} pages: {statistics.median(seconds):.2f} CPU seconds, the median of 3")


if __name__ == "__main__":
    main()
