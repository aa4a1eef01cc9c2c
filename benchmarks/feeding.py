"""The time of a mirror and of an export of passages: the first run, and the next after ten pages change.

    python -m benchmarks.feeding FOLDER [--pages 30000]
    python -m benchmarks.feeding FOLDER --manual /usr/share/doc/postgresql-doc-15/html

The store is made in FOLDER and used again. With --manual, those pages are mirrored and each link is followed.
"""

import argparse
import re
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from markdown_it import MarkdownIt
from more_itertools import chunked

from benchmarks.removing import spelled
from webmine import api
from webmine.features.transfer.mirror.syncing import mirror_collection
from webmine.pages.document import Document
from webmine.store.database import Collection
from webmine.store.pages import save_pages
from webmine.store.prepared import prepare_page
from webmine.text.blocks import Block, BlockKind, Inline

WORDS = [spelled(number) for number in range(20_000)]
SECTIONS, SECTION_WORDS, LINKS, CHANGED = 2, 120, 4, 10


def address(number: int) -> str:
    return f"https://site.test/{number // 100}/{number}.html"


def save(store: api.Store, numbers: Iterable[int], size: int, edition: str) -> None:
    """Each page has two sections, each with four links. An edition changes its title and its last words."""
    for some in chunked(numbers, 500):
        pages = []
        for number in some:
            random, blocks = np.random.default_rng(number), []
            for section in range(SECTIONS):
                text = " ".join(WORDS[word % len(WORDS)] for word in random.zipf(1.2, SECTION_WORDS))
                targets = enumerate(random.integers(size, size=LINKS))
                links = tuple(Inline(11 * n, 11 * n + 10, href=address(target)) for n, target in targets)
                blocks.append(Block(BlockKind.HEADING, f"Part {section}", "\n" * section, 2, f"p{section}"))
                blocks.append(Block(BlockKind.PARAGRAPH, f"{text} {edition * section}.", inlines=links))
            pages.append(prepare_page(Document.of(blocks, title=f"Page {number} {edition}"), address(number)))
        with store.write() as connection:
            save_pages(connection, "pages", pages)


def timed(work: Callable[[], object]) -> tuple[float, float, object]:
    cpu, clock = time.process_time(), time.perf_counter()
    outcome = work()
    return time.process_time() - cpu, time.perf_counter() - clock, outcome


def measure(folder: Path, size: int) -> None:
    shutil.rmtree(mirror := folder / "mirror", ignore_errors=True)
    with api.Store(folder / str(size)) as store:
        if not api.list_collections(store):
            save(store, range(size), size, "first")
        since = None
        jobs = {
            "mirror": lambda: mirror_collection(Collection(store, "pages"), mirror),
            "passages": lambda: (
                api.export_table(store, "pages", "passages", folder / "a.jsonl", since=since).rows
            ),
        }
        first = {name: timed(job) for name, job in jobs.items()}
        since = datetime.now(UTC)
        save(store, range(0, size, size // CHANGED), size, f"{since:%H%M%S}")
        for name, job in jobs.items():
            again = timed(job)
            for label, (cpu, clock, outcome) in (("first", first[name]), ("again", again)):
                print(f"{name}, {label}: {cpu:.2f} s of CPU, {clock:.2f} s of the clock ({outcome})")
            print(f"{name}: 1/{first[name][0] / again[0]:.0f} of the CPU time")


def follow_links(folder: Path, manual: Path) -> None:
    """As a CommonMark parser reads the files, with the anchors that GitHub gives to headings."""
    with api.Store(folder / "manual") as store:
        if not api.list_collections(store):
            api.import_paths(store, "manual", [manual])
        print(mirror_collection(Collection(store, "manual"), mirror := folder / "manual-mirror"))

    @cache
    def read(path: Path) -> tuple[set[str], list[str]]:
        tokens = MarkdownIt("js-default").parse(re.sub(r"(?s)\A---\n.*?\n---\n", "", path.read_text()))
        anchors, seen = {""}, Counter[str]()
        for opening, heading in pairwise(tokens):
            if opening.type == "heading_open":
                words = "".join(child.content for child in heading.children or ())
                seen[slug := re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")] += 1
                anchors.add(slug if seen[slug] == 1 else f"{slug}-{seen[slug] - 1}")
        children = (child for token in tokens for child in token.children or ())
        return anchors, [str(child.attrs["href"]) for child in children if child.type == "link_open"]

    counts: Counter[str] = Counter()
    for path in [mirror / "llms.txt", *mirror.rglob("*.md")]:
        for link in read(path)[1]:
            name, _, anchor = map(unquote, link.partition("#"))
            if ":" in name:
                counts["to the web"] += 1
            elif (target := (path.parent / name).resolve() if name else path).is_file() and anchor in read(
                target
            )[0]:
                counts["to a heading" if anchor else "to a file"] += 1
            else:
                counts["broken"] += 1
                print(f"{path.name}: {link}")
    print({"broken": 0} | counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=30_000)
    parser.add_argument("--manual", type=Path)
    given = parser.parse_args()
    follow_links(given.folder, given.manual) if given.manual else measure(given.folder, given.pages)


if __name__ == "__main__":
    main()
